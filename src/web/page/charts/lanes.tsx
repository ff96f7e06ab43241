import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { costCell, spendingOf, tokensCell } from '../../../views/stats/spending.js';
import { plural } from '../../../views/text.js';
import type { Activity, Lane } from '../../views/activity.js';
import type { Filters } from '../../views/filters.js';
import { filtersHref, Link } from '../navigation.js';
import { numeral, printable } from '../parts/text.js';
import { Axis } from './axis.js';
import { Bars, KINDS } from './bars.js';

export function Lanes({ activity, filters }: { activity: Activity; filters: Filters }): JSX.Element {
  const { lanes, omittedLanes, total } = activity;
  const [pointedAt, pointAt] = useState<string | undefined>(undefined);
  if (lanes.length === 0) return <p class="quiet">No attempt in this period.</p>;
  return (
    <div class="chart answer">
      {total && <p class="spending">{spendingOf(total)}</p>}
      <div class="plot timeline">
        <Axis activity={activity} />
        {lanes.map((lane) => (
          <div class="lane" key={lane.agent}>
            <Figures lane={lane} filters={filters} />
            {lane.timeline && (
              <Bars agent={lane.agent} timeline={lane.timeline} period={activity} pointAt={pointAt} />
            )}
          </div>
        ))}
      </div>
      {omittedLanes > 0 && <p>And {plural(omittedLanes, 'agent')} with no more failures than these.</p>}
      <ul class="legend">
        {KINDS.map((kind) => (
          <li key={kind}>
            <span class="mark" data-kind={kind} /> {kind}
          </li>
        ))}
      </ul>
      <p class="readout">
        <bdi>{pointedAt ?? 'Each bar leads to its task, and the arrow keys move along a lane.'}</bdi>
      </p>
    </div>
  );
}

function Figures({ lane, filters }: { lane: Lane; filters: Filters }): JSX.Element {
  const { agent, attempts, successes, failures, failure_rate: rate, small_sample } = lane;
  const tokens = tokensCell(lane);
  const spent = [costCell(lane), tokens && `${tokens} tokens`].filter(Boolean);
  return (
    <p class="figures">
      {agent ? (
        <Link href={filtersHref(filters, { agent })} class="name">
          <bdi>{printable(agent)}</bdi>
        </Link>
      ) : (
        <bdi>no agent named</bdi>
      )}
      <span class="muted counts">
        <span data-tone={failures > 0 && 'failed'}>
          {numeral(failures)} failed{rate !== null && !small_sample && ` (${Math.round(rate * 100)}%)`}
        </span>{' '}
        · {numeral(successes)} succeeded · {plural(attempts, 'attempt')}
        {spent.map((amount) => ` · ${amount}`)}
      </span>
    </p>
  );
}
