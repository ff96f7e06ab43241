import type { JSX } from 'preact';
import { plural } from '../../views/text.js';
import { describeTopics, needsOwner, TOPIC_LABELS, TOPICS } from '../../views/topics.js';
import type { Activity } from '../views/activity.js';
import { type Filters, isNarrowed, readFilters, writeFilters } from '../views/filters.js';
import type { Overview } from '../views/overview.js';
import { Charts } from './charts/charts.js';
import { FilterBar } from './filter-bar.js';
import { FirstSteps } from './first-steps.js';
import { Frame } from './frame.js';
import { Holds } from './holds.js';
import { type Live, useLive } from './live.js';
import { filtersHref, LISTS_ID, Link } from './navigation.js';
import { numeral } from './parts/text.js';
import { TaskList } from './task-list.js';
import { Overdue, Refused } from './undispatched.js';

export function FrontPage({ address }: { address: URL }): JSX.Element {
  const filters = readFilters(Object.fromEntries(address.searchParams));
  const live = useLive<Overview>(`/data/overview${writeFilters(filters)}`);
  const overview = live.data;
  return (
    <Frame title={overview && !overview.isEmpty ? headline(overview, filters) : ''} live={live}>
      {overview &&
        (overview.isEmpty ? (
          <>
            <Overdue overdue={overview.overdue} />
            <FirstSteps workspace={overview.workspace} />
          </>
        ) : (
          <Board overview={overview} live={live} filters={filters} />
        ))}
    </Frame>
  );
}

interface BoardProps {
  readonly overview: Overview;
  readonly live: Live<Overview>;
  readonly filters: Filters;
}

/** It asks for the charts only once the tasks are there, which therefore never wait for them. */
function Board({ overview, live, filters }: BoardProps): JSX.Element {
  const { agent, repo, range } = filters;
  const zone = String(-new Date().getTimezoneOffset());
  const activity = useLive<(Activity & Pick<Overview, 'repos'>) | null>(
    `/data/activity?${new URLSearchParams({ agent, repo, range, zone })}`,
  );
  const { counts, holds, overdue, refused } = overview;
  const agents = [...overview.agents, ...(activity.data?.agents ?? [])];
  const isUnknown = live.isOutdated && live.problem;
  return (
    <div class="stack" data-outdated={live.isOutdated || undefined}>
      <div class="headline answer">
        <h1 aria-live="polite">{isUnknown ? 'Tasks' : <Answer overview={overview} filters={filters} />}</h1>
        <p class="muted" hidden={Boolean(isUnknown)}>
          {numeral(counts.under_way)} under way
          <Mention card="overdue" count={overdue.total} noun="overdue routine" />
          <Mention card="holds" count={holds.total} noun="hold" />
          <Mention card="refused" count={refused.total} noun="refusal" />
        </p>
      </div>
      <FilterBar
        {...overview}
        repos={activity.data?.repos ?? overview.repos}
        filters={filters}
        counts={isUnknown ? undefined : counts}
        agents={agents}
      />
      <div class="columns">
        <section class="stack" id={LISTS_ID} tabIndex={-1} aria-label="Tasks">
          {isUnknown ? <NotKnown /> : <TaskList overview={overview} filters={filters} />}
        </section>
        <div class="stack">
          {!isUnknown && (
            <>
              <Overdue overdue={overdue} />
              <Holds holds={holds} />
              <Refused refused={refused} range={range} />
            </>
          )}
          <Charts live={activity} filters={filters} />
        </div>
      </div>
    </div>
  );
}

/** The headline, with each part leading to its list. */
function Answer({ overview, filters }: Omit<BoardProps, 'live'>): JSX.Element {
  const topics = TOPICS.filter((topic) => needsOwner(topic) && overview.topics[topic] > 0);
  const parts = topics.map((topic, index) => [
    index > 0 && ', ',
    <Link key={topic} href={filtersHref(filters, { show: topic })}>
      {overview.topics[topic]} {TOPIC_LABELS[topic]}
    </Link>,
  ]);
  return <>{parts.length > 0 ? parts : headline(overview, filters)}</>;
}

/** On a phone, the card is far below the tasks. */
function Mention({ card, count, noun }: { card: string; count: number; noun: string }): JSX.Element | null {
  if (count === 0) return null;
  return (
    <>
      {' · '}
      <Link href={`#${card}`}>{plural(count, noun)}</Link>
    </>
  );
}

function NotKnown(): JSX.Element {
  return (
    <div class="card nothing">
      <h2>Not known yet</h2>
      <p class="muted">The tasks for these filters will be here when the server answers.</p>
    </div>
  );
}

function headline({ topics }: Overview, filters: Filters): string {
  const urgent = describeTopics({ ...topics, under_way: 0 });
  return urgent || `No ${isNarrowed(filters) ? 'matching task' : 'task'} needs attention`;
}
