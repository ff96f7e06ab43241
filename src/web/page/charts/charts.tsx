import type { JSX } from 'preact';
import type { Activity } from '../../views/activity.js';
import { type Filters, RANGES, type Range } from '../../views/filters.js';
import type { Live } from '../live.js';
import { filtersHref, Link } from '../navigation.js';
import { Card } from '../parts/card.js';
import { numeral } from '../parts/text.js';
import { dayAndClock } from '../parts/time.js';
import { Outcomes } from './outcomes.js';
import { Timeline } from './timeline.js';

export function Charts({ live, filters }: { live: Live<Activity>; filters: Filters }): JSX.Element {
  const { data, problem } = live;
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
  const waiting = <p class="quiet">{problem ? 'Not available.' : 'Reading the latest events…'}</p>;
  return (
    <>
      <Card title="Attempts by agent" aside={ranges}>
        {data ? <Timeline activity={data} /> : waiting}
      </Card>
      <Card title="Outcomes over time">{data ? <Outcomes activity={data} /> : waiting}</Card>
      {data && (
        <p class="coverage">
          {problem && 'The charts are not being updated. '}
          {coverage(data)}
        </p>
      )}
    </>
  );
}

function coverage({ fromMs, window }: Activity): string {
  if (!window) return `The charts cover every attempt since ${dayAndClock(fromMs)}.`;
  const source = `The charts cover the open tasks and the attempts that began within the last ${numeral(window.events)} events`;
  return `${source}, which go back to ${dayAndClock(window.sinceMs)}. For all of the history, run watcher stats.`;
}
