import type { ComponentChild, JSX } from 'preact';
import { factSheet, type Piece } from '../../../views/fact-sheet.js';
import type { TaskPage } from '../../views/task-page.js';
import { Link, taskHref } from '../navigation.js';
import { Card } from '../parts/card.js';
import { printable, Text } from '../parts/text.js';
import { Ago, exactly } from '../parts/time.js';

/** A list of labelled facts. Those without a value are left out. */
export function FactList({ facts }: { facts: Record<string, ComponentChild> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{typeof value === 'string' ? <Text>{value}</Text> : value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Several values of one fact. */
export function lines(texts: readonly string[] = []): ComponentChild {
  if (texts.length === 0) return null;
  return texts.map((text, index) => (
    <p key={index}>
      <Text>{text}</Text>
    </p>
  ));
}

/** The page has these in its heading and its other cards. */
const SHOWN_ELSEWHERE = [
  'title',
  'question',
  'log',
  'expects',
  'left over',
  'delivered',
  'crashed',
  'summary',
  'failure',
  'cause',
  'retry at',
  'PR',
  'check',
  'verdict',
  'read',
  'not landed',
];

export function Facts({ task }: Pick<TaskPage, 'task'>): JSX.Element {
  const facts = factSheet(task)
    .filter(([label, lines]) => lines.length > 0 && !SHOWN_ELSEWHERE.includes(label))
    .map(([label, lines]) => [label, lines.map((line, index) => <div key={index}>{line.map(shown)}</div>)]);
  return (
    <Card title="Details">
      <FactList facts={Object.fromEntries(facts)} />
    </Card>
  );
}

function shown(piece: Piece): ComponentChild {
  // `Text` drops a space at the end, which here parts the piece from the next.
  if (typeof piece === 'string') return [<Text key="text">{piece}</Text>, piece.endsWith(' ') && ' '];
  if ('task' in piece) return <Link href={taskHref(piece.task)}>{piece.task}</Link>;
  if ('path' in piece) return <code>{printable(piece.path)}</code>;
  const ms = Date.parse(piece.time);
  return (
    <>
      {exactly(ms)}{' '}
      <span class="muted">
        (<Ago ms={ms} />)
      </span>
    </>
  );
}
