import type { JSX } from 'preact';
import { plural } from '../../views/text.js';
import type { Activity } from '../views/activity.js';
import { type Filters, isNarrowed, NO_FILTERS, readFilters, writeFilters } from '../views/filters.js';
import type { Overview } from '../views/overview.js';
import { Charts } from './charts/charts.js';
import { FilterBar } from './filter-bar.js';
import { FirstSteps } from './first-steps.js';
import { Frame } from './frame.js';
import { Holds } from './holds.js';
import { useLive } from './live.js';
import { numeral } from './parts/text.js';
import { TaskList } from './task-list.js';

export function FrontPage({ address }: { address: URL }): JSX.Element {
  const filters = readFilters(Object.fromEntries(address.searchParams));
  const live = useLive<Overview>(`/data/overview${writeFilters({ ...filters, range: NO_FILTERS.range })}`);
  const overview = live.data;
  return (
    <Frame title={overview && !overview.isEmpty ? headline(overview, filters) : ''} live={live}>
      {overview &&
        (overview.isEmpty ? (
          <FirstSteps workspace={overview.workspace} />
        ) : (
          <Board overview={overview} filters={filters} />
        ))}
    </Frame>
  );
}

/** It asks for the charts only once the tasks are there, which therefore never wait for them. */
function Board({ overview, filters }: { overview: Overview; filters: Filters }): JSX.Element {
  const { agent, host, q, range } = filters;
  const zone = String(-new Date().getTimezoneOffset());
  const activity = useLive<Activity>(
    `/data/activity?${new URLSearchParams({ agent, host, q, range, zone })}`,
  );
  const { counts, holds, holdCount } = overview;
  const agents = [...overview.agents, ...(activity.data?.agents ?? [])];
  return (
    <>
      <div class="headline">
        <h1 aria-live="polite">{headline(overview, filters)}</h1>
        <p class="muted">
          {numeral(counts.open)} open, {numeral(counts.pending)} of them pending
          {holdCount > 0 && (
            <>
              {' '}
              · <a href="#holds">{plural(holdCount, 'hold')}</a>
            </>
          )}
        </p>
      </div>
      <FilterBar filters={filters} counts={counts} agents={agents} hosts={overview.hosts} />
      <div class="columns">
        <TaskList overview={overview} filters={filters} />
        <div class="stack" id="holds">
          <Holds holds={holds} total={holdCount} />
          <Charts live={activity} filters={filters} />
        </div>
      </div>
    </>
  );
}

function headline({ counts: { attention } }: Overview, filters: Filters): string {
  const task = isNarrowed(filters) ? 'matching task' : 'task';
  if (attention === 0) return `No ${task} needs attention`;
  return attention === 1 ? `1 ${task} needs attention` : `${numeral(attention)} ${task}s need attention`;
}
