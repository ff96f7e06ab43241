import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Live, Problem } from './live.js';
import { Link } from './navigation.js';
import { Icon } from './parts/icon.js';
import { printable, sentence, Text } from './parts/text.js';
import { exactly } from './parts/time.js';

interface FrameProps {
  readonly title: string;
  /** A worker's, which must be seen however far the reader has scrolled. */
  readonly question?: string | null;
  readonly live: Live<{ workspace: string; warnings: string[] }>;
  readonly children: ComponentChildren;
}

/** What every page has: whose ledger it is, whether what is shown is current, and the warnings. */
export function Frame({ title, question, live: { data, problem }, children }: FrameProps): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const headline = problem && headlineOf(problem);
  useEffect(() => {
    document.title = [headline ?? (question && 'Question'), !headline && title, 'watcher']
      .filter(Boolean)
      .join(' · ');
  }, [headline, question, title]);
  // The link that had the focus went with the last page.
  useEffect(() => main.current?.focus({ preventScroll: true }), []);

  return (
    <>
      <header class="top">
        <div class="bar">
          <Link href="/" class="brand">
            <img src="/icon.svg" alt="" width={22} height={22} />
            watcher
          </Link>
          <span class="workspace" title={data?.workspace}>
            {data?.workspace.split(/[/\\]/).at(-1)}
          </span>
          {question && (
            <Link href="#question" class="asks" data-tone="needs_answer">
              <Icon name="needs_answer" />
              <bdi>{printable(question)}</bdi>
            </Link>
          )}
          <span
            class="connection"
            role="status"
            data-tone={problem ? 'failed' : data ? 'succeeded' : 'other'}
          >
            {problem ? <Icon name="warning" /> : <span class="dot" />}
            {problem ? 'Not live' : data ? 'Live' : 'Connecting'}
          </span>
        </div>
        {problem && (
          <p class="outage" role="alert" data-tone="failed">
            <strong>{headline}.</strong> {sentence(problem.message)}{' '}
            {data &&
              problem.sinceMs !== undefined &&
              `This is how things stood on ${exactly(problem.sinceMs)}. `}
            The page keeps trying.
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1} class={problem && 'stale'}>
        {data?.warnings.map((warning) => (
          <p class="notice" data-tone="stalled" key={warning}>
            <Icon name="warning" />
            <span>
              <strong>Warning:</strong> <Text>{warning}</Text>
            </span>
          </p>
        ))}
        {children}
      </main>
    </>
  );
}

function headlineOf({ code }: Problem): string {
  if (code === 'unreachable') return 'Connection lost';
  return code === 'refused' ? 'Access refused' : 'The ledger cannot be read';
}
