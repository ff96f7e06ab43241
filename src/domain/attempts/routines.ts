import type { Config } from '../config/config.js';
import type { LedgerState } from '../state/state.js';
import { keyOfTitle } from '../tasks/series.js';
import { isoTime } from '../time.js';
import { keyByFirstRule } from '../titles/first-title-rule.js';

/** A routine of the config that has not been dispatched in its time. */
export interface OverdueRoutine {
  /** As the config names it. */
  series: string;
  /** Both are null if it has never been dispatched. */
  due_at: string | null;
  last_dispatched_at: string | null;
}

type Dispatches = Pick<LedgerState, 'lastDispatchOf'>;

/** The longest overdue first. */
export function overdueRoutines(
  routines: Config['routines'],
  state: Dispatches,
  nowMs: number,
): OverdueRoutine[] {
  const overdue = Object.entries(routines).flatMap(([series, { every }]): OverdueRoutine[] => {
    const last = lastDispatch(series, state, nowMs - every);
    if (!last) return [{ series, due_at: null, last_dispatched_at: null }];
    const dueMs = Date.parse(last) + every;
    return nowMs <= dueMs ? [] : [{ series, due_at: isoTime(dueMs), last_dispatched_at: last }];
  });
  return overdue.sort((a, b) => Date.parse(a.due_at ?? isoTime(0)) - Date.parse(b.due_at ?? isoTime(0)));
}

/** A routine can become overdue only at one of these times. */
export function routinesDueMs(routines: Config['routines'], state: Dispatches, nowMs: number): number[] {
  return Object.entries(routines).flatMap(([series, { every }]) => {
    const last = lastDispatch(series, state, nowMs - every);
    return last ? Date.parse(last) + every : [];
  });
}

/** A routine is named by its series, or by a title of that. Any dispatch from `inTimeMs` on will do for the last. */
function lastDispatch(name: string, state: Dispatches, inTimeMs: number): string | undefined {
  const named = state.lastDispatchOf(name);
  // This spares the hook the loading of the rules for titles.
  if (named && Date.parse(named) >= inTimeMs) return named;
  const titled = [keyOfTitle(name), keyByFirstRule(name)].map((key) => state.lastDispatchOf(key));
  return [named, ...titled].filter(Boolean).sort().at(-1);
}
