import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Excerpt } from '../../../views/dossier.js';
import { Card } from '../parts/card.js';
import { printable } from '../parts/text.js';

/** How near the end still counts as there. */
const SLACK_PX = 24;

interface Props {
  readonly title: string;
  readonly excerpt: Excerpt | undefined;
  /** What the reader has to know before trusting it. */
  readonly remark?: string | false;
  readonly isGrowing?: boolean;
}

export function Output({ title, excerpt, remark, isGrowing }: Props): JSX.Element | null {
  if (!excerpt) return null;
  if ('problem' in excerpt) {
    return (
      <Card title={title}>
        <p class="quiet">The file {excerpt.problem}.</p>
      </Card>
    );
  }
  const aside = [remark, excerpt.isCut && 'Only its end'].filter(Boolean).join('. ');
  return (
    <Card title={title} aside={<span class="muted">{aside}</span>}>
      <Tail text={excerpt.text} isGrowing={isGrowing} />
    </Card>
  );
}

/** It follows the end as that grows. While the reader has scrolled away from the end, the text stays as it is. */
function Tail({ text, isGrowing }: { text: string; isGrowing?: boolean }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const [held, hold] = useState<string>();
  useLayoutEffect(() => {
    if (held === undefined) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  return (
    <pre
      class={isGrowing ? 'output growing' : 'output'}
      ref={box}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) =>
        hold(scrollTop + clientHeight + SLACK_PX >= scrollHeight ? undefined : (held ?? text))
      }
    >
      {printable(held ?? text)}
    </pre>
  );
}
