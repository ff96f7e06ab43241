import type { JSX } from 'preact';
import type { Result } from '../../../views/attempt-summary.js';
import type { Activity, Column } from '../../views/activity.js';
import { numeral } from '../parts/text.js';
import { dayAndClock } from '../parts/time.js';
import { Axis } from './axis.js';

/** From the bottom up. Failures stand on the baseline, where their heights are easiest to compare. */
const STACK: readonly Result[] = ['failed', 'succeeded', 'other'];

export function Outcomes({ activity }: { activity: Activity }): JSX.Element {
  const { outcomes } = activity;
  const heightOf = (column: Column): number => STACK.reduce((sum, result) => sum + column[result], 0);
  const totalOf = (result: Result): number => outcomes.reduce((sum, column) => sum + column[result], 0);
  const highest = Math.max(...outcomes.map(heightOf));
  if (highest === 0) return <p class="quiet">No attempt in this period.</p>;
  return (
    <div class="chart answer">
      <div class="plot outcomes">
        <Axis activity={activity} />
        <p class="scale" aria-hidden="true">
          <span>{numeral(highest)}</span>
          <span>0</span>
        </p>
        <div class="stacks">
          {outcomes.map((column) => (
            <div key={column.startMs} role="img" title={describe(column)}>
              {STACK.filter((result) => column[result] > 0).map((result) => (
                <span
                  key={result}
                  class="mark"
                  data-kind={result}
                  style={{ height: `${(column[result] / highest) * 100}%` }}
                />
              ))}
            </div>
          ))}
        </div>
      </div>
      <ul class="legend">
        {STACK.map((result) => (
          <li key={result}>
            <span class="mark" data-kind={result} /> <strong>{numeral(totalOf(result))}</strong> {result}
          </li>
        ))}
      </ul>
    </div>
  );
}

function describe(column: Column): string {
  return `From ${dayAndClock(column.startMs)}: ${STACK.map((result) => `${column[result]} ${result}`).join(', ')}`;
}
