import type { TaskStatus } from '../../index.js';
import { ABOUT_GROUP } from '../../views/groups.js';
import { stateOf } from '../../views/wording.js';
import { groupedByName } from './matching.js';
import type { RecentAttempt, Result } from './recent.js';
import { line, name } from './task-row.js';

export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

/** One attempt, from its dispatch until its worker finished. */
export interface Bar {
  readonly id: string;
  readonly attempt: number;
  readonly title: string;
  readonly state: string;
  readonly kind: Result | 'attention' | 'pending';
  readonly startMs: number;
  /** Null while it goes on. */
  readonly finishMs: number | null;
}

export interface Lane {
  /** Empty for the attempts whose agent is not known. */
  readonly agent: string;
  readonly total: number;
  /** The earliest first. No two with the same `row` overlap. */
  readonly bars: (Bar & { readonly row: number })[];
}

export interface Timeline {
  readonly lanes: Lane[];
  /** The attempts that found no room, in a lane or for want of one. */
  readonly omitted: number;
}

const MOST_LANES = 8;
const MOST_ROWS = 6;
/** The page draws no bar narrower than this share of the period, which also bounds the bars of a row. */
export const NARROWEST_BAR = 1 / 100;

export function timeline(
  open: readonly TaskStatus[],
  ended: readonly RecentAttempt[],
  period: Period,
): Timeline {
  // In the order in which they get room: what is most urgent, then what is latest.
  const attempts = [
    ...open
      .filter(({ group }) => group !== 'not_started')
      .map((task) => ({ agent: task.agent, bar: openBar(task) })),
    ...ended
      .toSorted((a, b) => b.startMs - a.startMs)
      .map((attempt) => ({ agent: attempt.agent, bar: endedBar(attempt) })),
  ].filter(({ bar }) => bar.startMs < period.toMs && (bar.finishMs ?? period.toMs) >= period.fromMs);

  const lanes = groupedByName(attempts, ({ agent }) => agent)
    .slice(0, MOST_LANES)
    .map((group) => ({
      agent: name(group.name),
      total: group.items.length,
      bars: inRows(
        group.items.map(({ bar }) => bar),
        period,
      ),
    }))
    .sort((a, b) => a.agent.localeCompare(b.agent));
  return { lanes, omitted: attempts.length - lanes.reduce((drawn, { bars }) => drawn + bars.length, 0) };
}

function openBar(task: TaskStatus): Bar {
  const startMs = Date.parse(task.dispatched_at);
  return {
    id: task.task_id,
    attempt: task.attempt,
    title: task.title ?? '',
    state: stateOf(task),
    kind: ABOUT_GROUP[task.group].needsAttention ? 'attention' : 'pending',
    startMs,
    finishMs: task.marker_at === null ? null : Math.max(startMs, Date.parse(task.marker_at)),
  };
}

function endedBar({ task_id, attempt, title, status, result, startMs, finishMs }: RecentAttempt): Bar {
  return { id: task_id, attempt, title: title ?? '', state: status, kind: result, startMs, finishMs };
}

/** Gives each bar the first row in which it fits, and leaves out those that fit in none. */
function inRows(bars: readonly Bar[], { fromMs, toMs }: Period): Lane['bars'] {
  const rows: Period[][] = Array.from({ length: MOST_ROWS }, () => []);
  const placed = bars.flatMap((bar) => {
    const startMs = Math.max(bar.startMs, fromMs);
    const room = {
      fromMs: startMs,
      toMs: Math.max(bar.finishMs ?? toMs, startMs + (toMs - fromMs) * NARROWEST_BAR),
    };
    const row = rows.findIndex((taken) =>
      taken.every((other) => other.toMs <= room.fromMs || room.toMs <= other.fromMs),
    );
    rows[row]?.push(room);
    return row === -1 ? [] : { ...bar, title: line(bar.title), row };
  });
  return placed.sort((a, b) => a.startMs - b.startMs);
}
