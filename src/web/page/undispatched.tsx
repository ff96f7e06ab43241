import type { JSX } from 'preact';
import { lateness } from '../../views/overdue.js';
import type { Range } from '../views/filters.js';
import type { Overview } from '../views/overview.js';
import type { RefusalRow } from '../views/refusal-row.js';
import { Link, taskHref } from './navigation.js';
import { Card } from './parts/card.js';
import { Icon } from './parts/icon.js';
import { ShortList } from './parts/short-list.js';
import { numeral, printable, sentence } from './parts/text.js';
import { Ago, useNow } from './parts/time.js';

// Work that never started has no task to stand for it.

export function Overdue({ overdue }: Pick<Overview, 'overdue'>): JSX.Element | null {
  const nowMs = useNow();
  if (overdue.total === 0) return null;
  return (
    <Card title="Overdue routines" id="overdue">
      <ShortList list={overdue} command="watcher status">
        {(routine) => (
          <li key={routine.series} class="entry" data-tone="stalled">
            <Icon name="stalled" />
            <bdi class="name">{printable(routine.series)}</bdi>
            <p class="why">{sentence(lateness(routine, nowMs))}</p>
          </li>
        )}
      </ShortList>
    </Card>
  );
}

export function Refused({
  refused,
  range,
}: Pick<Overview, 'refused'> & { range: Range }): JSX.Element | null {
  if (refused.total === 0) return null;
  return (
    <Card title="Refused dispatches" id="refused" aside={<span class="muted">In the last {range}</span>}>
      <ShortList list={refused} command={`watcher status --since ${range} --all`}>
        {(row) => <Refusal key={JSON.stringify([row.id, row.agent, row.rules])} row={row} />}
      </ShortList>
    </Card>
  );
}

function Refusal({ row }: { row: RefusalRow }): JSX.Element {
  const { id, title, times, wasAdmittedLater } = row;
  const details = [title && printable(id), row.agent, row.repo && `in ${row.repo}`].filter(Boolean);
  return (
    <li class="entry" data-tone={wasAdmittedLater ? 'other' : 'failed'}>
      <Icon name="refused" />
      <bdi class="name">{title || printable(id)}</bdi>
      {wasAdmittedLater ? <Link href={taskHref(id)}>admitted since</Link> : <strong>not started</strong>}
      <p class="why" title={row.message}>
        <code>{row.rules}</code> {times > 1 && `${numeral(times)} times, last `}
        <Ago ms={row.atMs} />
        {details.map((detail) => [' · ', <bdi key={detail}>{detail}</bdi>])}
      </p>
    </li>
  );
}
