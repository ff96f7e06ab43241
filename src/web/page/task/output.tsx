import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Excerpt } from '../../../views/dossier.js';
import { Card } from '../parts/card.js';
import { printable } from '../parts/text.js';

/** How near the end still counts as there. */
const SLACK_PX = 24;

export function Output({
  title,
  excerpt,
}: {
  title: string;
  excerpt: Excerpt | undefined;
}): JSX.Element | null {
  if (!excerpt) return null;
  if ('problem' in excerpt) {
    return (
      <Card title={title}>
        <p class="quiet">The file {excerpt.problem}.</p>
      </Card>
    );
  }
  return (
    <Card title={title} aside={excerpt.isCut && <span class="muted">Only its end</span>}>
      <Tail text={excerpt.text} />
    </Card>
  );
}

/** It follows the end as that grows, unless the reader has scrolled away from it. */
function Tail({ text }: { text: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  return (
    <pre
      class="output"
      ref={box}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        follows.current = scrollTop + clientHeight + SLACK_PX >= scrollHeight;
      }}
    >
      {printable(text)}
    </pre>
  );
}
