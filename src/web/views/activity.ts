import type { StatusReport } from '../../index.js';
import { type Filters, RANGES, type Range } from './filters.js';
import { matcher } from './matching.js';
import { namesIn } from './overview.js';
import type { Recent, RecentAttempt, Result } from './recent.js';
import { type Period, type Timeline, timeline } from './timeline.js';

export interface ActivityQuery extends Filters {
  readonly nowMs: number;
  /** How far the reader's clock is ahead of UTC, so that columns begin at the reader's midnight. */
  readonly zoneOffsetMs: number;
}

export interface Column extends Record<Result, number> {
  readonly startMs: number;
}

/** The charts of the front page. */
export interface Activity extends Period {
  readonly range: Range;
  readonly timeline: Timeline;
  readonly outcomes: Column[];
  readonly agents: string[];
  readonly window: Recent['window'];
}

export function activity(status: StatusReport, recent: Recent, query: ActivityQuery): Activity {
  const period = periodOf(query);
  const matches = matcher(query);
  const ended = recent.attempts.filter(matches);
  return {
    ...period,
    range: query.range,
    timeline: timeline(status.tasks.filter(matches), ended, period),
    outcomes: outcomes(ended, period, query.range),
    agents: namesIn(recent.attempts, ({ agent }) => agent),
    window: recent.window,
  };
}

/** It ends with the column that holds the present, so the answer stays the same until something happens. */
function periodOf({ range, nowMs, zoneOffsetMs }: ActivityQuery): Period {
  const { columns, columnMs } = RANGES[range];
  const toMs = (Math.floor((nowMs + zoneOffsetMs) / columnMs) + 1) * columnMs - zoneOffsetMs;
  return { fromMs: toMs - columns * columnMs, toMs };
}

function outcomes(attempts: readonly RecentAttempt[], { fromMs }: Period, range: Range): Column[] {
  const { columns: length, columnMs } = RANGES[range];
  const columns = Array.from({ length }, (_, index) => ({
    startMs: fromMs + index * columnMs,
    succeeded: 0,
    failed: 0,
    other: 0,
  }));
  for (const { endMs, result } of attempts) {
    const column = columns[Math.floor((endMs - fromMs) / columnMs)];
    if (column) column[result] += 1;
  }
  return columns;
}
