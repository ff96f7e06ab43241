import type { JSX } from 'preact';
import { shellWord } from '../../../views/text.js';
import type { Activity } from '../../views/activity.js';
import { type Filters, RANGES, type Range } from '../../views/filters.js';
import type { Live } from '../live.js';
import { filtersHref, Link } from '../navigation.js';
import { Card } from '../parts/card.js';
import { Lanes } from './lanes.js';
import { Outcomes } from './outcomes.js';

/** `stats` has no filter by repository, but the digest has the same figures. */
function commandFor({ range, repo }: Filters): string {
  return repo === '' ? `stats --since ${range}` : `status --since ${range} --repo ${shellWord(repo)}`;
}

export function Charts({ live, filters }: { live: Live<Activity | null>; filters: Filters }): JSX.Element {
  const { problem, isOutdated } = live;
  const data = isOutdated && problem ? undefined : live.data;
  const ranges = (
    <nav class="tabs small" aria-label="Period of the charts">
      {(Object.keys(RANGES) as Range[]).map((range) => (
        <Link
          key={range}
          href={filtersHref(filters, { range, page: filters.page })}
          aria-current={range === filters.range && 'page'}
        >
          {range}
        </Link>
      ))}
    </nav>
  );
  const waiting = <p class="quiet">{problem ? 'Not available.' : 'Counting the attempts…'}</p>;
  return (
    <div class="stack" data-outdated={isOutdated || undefined}>
      <Card title="Attempts by agent" aside={ranges}>
        {data ? <Lanes activity={data} filters={filters} /> : waiting}
      </Card>
      <Card title="Outcomes by time of dispatch">{data ? <Outcomes activity={data} /> : waiting}</Card>
      {data && (
        <p class="coverage">
          {problem && 'The charts are not being updated. '}
          The figures are those of <code>watcher {commandFor(filters)}</code>, open tasks included. Of the
          filters, only the agent and the repository apply.
        </p>
      )}
    </div>
  );
}
