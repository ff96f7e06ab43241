import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { holdEnd, whyHeld } from '../../views/holds.js';
import type { HoldView } from '../views/holds.js';
import { Link, taskHref } from './navigation.js';
import { Card } from './parts/card.js';
import { Command } from './parts/command.js';
import { Icon } from './parts/icon.js';
import { numeral } from './parts/text.js';
import { exactly, useNow } from './parts/time.js';

const SHOWN_AT_FIRST = 4;
const TASKS_NAMED = 3;

export function Holds({ holds, total = holds.length }: { holds: HoldView[]; total?: number }): JSX.Element {
  const [isExpanded, setExpanded] = useState(false);
  const shown = isExpanded ? holds : holds.slice(0, SHOWN_AT_FIRST);
  return (
    <Card title="Breakers and holds">
      {total === 0 && <p class="quiet">Nothing is held.</p>}
      <ul>
        {shown.map((hold) => (
          <HoldRow key={JSON.stringify([hold.rule, hold.agent, hold.series])} hold={hold} />
        ))}
      </ul>
      {holds.length > SHOWN_AT_FIRST && (
        <footer>
          <button
            type="button"
            class="link"
            aria-expanded={isExpanded}
            onClick={() => setExpanded(!isExpanded)}
          >
            {isExpanded ? 'Show fewer' : `Show ${holds.length - SHOWN_AT_FIRST} more`}
          </button>
          {total > holds.length && (
            <span>
              <code>watcher breakers</code> lists all {numeral(total)}
            </span>
          )}
        </footer>
      )}
    </Card>
  );
}

function HoldRow({ hold }: { hold: HoldView }): JSX.Element {
  const { rule, agent, series, title, task_ids, diagnosis_task_id: diagnosis } = hold;
  return (
    <li class="hold" data-tone="stalled">
      <Icon name="held" />
      <p>
        <span class="muted">{agent === null ? 'Series' : 'Agent'}</span>{' '}
        <bdi class="name">{agent ?? title ?? series}</bdi>
      </p>
      <strong title={`Ask again on ${exactly(Date.parse(hold.retry_at))}`}>{holdEnd(hold, useNow())}</strong>
      <p class="why">
        <code>{rule}</code> after {whyHeld(hold)}:{' '}
        {task_ids.slice(-TASKS_NAMED).map((id, index) => [
          index > 0 && ', ',
          <Link key={id} href={taskHref(id)}>
            {id}
          </Link>,
        ])}
        {diagnosis && (
          <>
            ; see <Link href={taskHref(diagnosis)}>{diagnosis}</Link>
          </>
        )}
      </p>
      <Command>{hold.command}</Command>
    </li>
  );
}
