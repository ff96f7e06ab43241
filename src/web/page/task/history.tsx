import type { JSX } from 'preact';
import { plural } from '../../../views/text.js';
import type { TaskPage } from '../../views/task-page.js';
import { Card } from '../parts/card.js';
import { Badge } from '../parts/icon.js';
import { Text } from '../parts/text.js';
import { exactly } from '../parts/time.js';
import { lines } from './facts.js';

export function History({ page: { history } }: { page: TaskPage }): JSX.Element {
  return (
    <Card title="History">
      <ol class="history">
        {history.items.toReversed().map(({ seq, atMs, type, text }) => (
          <li key={seq}>
            <time dateTime={new Date(atMs).toISOString()}>{exactly(atMs)}</time>
            <strong>{type}</strong>
            <Text>{text}</Text>
          </li>
        ))}
      </ol>
      <Earlier count={history.earlier} noun="event" />
    </Card>
  );
}

export function EarlierAttempts({ page: { earlierAttempts } }: { page: TaskPage }): JSX.Element | null {
  if (earlierAttempts.items.length === 0) return null;
  return (
    <Card title="Earlier attempts">
      <ol class="reasons">
        {earlierAttempts.items
          .toReversed()
          .map(({ attempt, agent, state, result, cost, why, startMs, finishMs }) => (
            <li key={attempt}>
              <p class="attempt">
                <strong>Attempt {attempt}</strong>
                <span class="muted">
                  {[agent, cost, during(startMs, finishMs)].filter(Boolean).join(' · ')}
                </span>
                <Badge tone={result}>{state}</Badge>
              </p>
              {lines(why)}
            </li>
          ))}
      </ol>
      <Earlier count={earlierAttempts.earlier} noun="attempt" />
    </Card>
  );
}

function during(startMs: number, finishMs: number | null): string {
  return finishMs === null ? `from ${exactly(startMs)}` : `${exactly(startMs)} to ${exactly(finishMs)}`;
}

/** Ends a card whose list leaves the oldest out. */
export function Earlier({ count, noun }: { count: number; noun: string }): JSX.Element | null {
  if (count === 0) return null;
  return (
    <footer>
      <span>
        And {plural(count, `earlier ${noun}`)}: see <code>watcher log</code>
      </span>
    </footer>
  );
}
