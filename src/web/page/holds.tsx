import type { JSX } from 'preact';
import { holdEnd, kindHeld, whyHeld } from '../../views/holds.js';
import { capitalised } from '../../views/text.js';
import type { HoldView } from '../views/holds.js';
import type { First } from '../views/overview.js';
import { Link, taskHref } from './navigation.js';
import { Card } from './parts/card.js';
import { Command } from './parts/command.js';
import { Icon } from './parts/icon.js';
import { ShortList } from './parts/short-list.js';
import { exactly, useNow } from './parts/time.js';

const TASKS_NAMED = 3;

export function Holds({ holds }: { holds: First<HoldView> }): JSX.Element {
  return (
    <Card title="Breakers and holds" id="holds">
      {holds.total === 0 && <p class="quiet">Nothing is held.</p>}
      <ShortList list={holds} command="watcher breakers">
        {(hold) => <HoldRow key={JSON.stringify([hold.rule, hold.agent, hold.series])} hold={hold} />}
      </ShortList>
    </Card>
  );
}

function HoldRow({ hold }: { hold: HoldView }): JSX.Element {
  const { rule, agent, series, title, task_ids, diagnosis_task_id: diagnosis } = hold;
  return (
    <li class="entry" data-tone="stalled">
      <Icon name="held" />
      <p>
        <span class="muted">{capitalised(kindHeld(hold))}</span>{' '}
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
      {rule === 'max_cost' && <p class="why">{capitalised(hold.message)}.</p>}
      <Command>{hold.command}</Command>
    </li>
  );
}
