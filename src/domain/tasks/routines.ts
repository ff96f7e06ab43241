import type { Config } from '../config/config.js';
import type { LedgerState } from '../ledger/state.js';
import { isoTime } from '../time.js';
import { keyByFirstRule } from './first-title-rule.js';
import { keyOfTitle } from './series.js';

/** A routine of the config that has not been dispatched in its time. */
export interface OverdueRoutine {
  /** As the config names it. */
  series: string;
  /** Both are null if it has never been dispatched. */
  due_at: string | null;
  last_dispatched_at: string | null;
}

/** The longest overdue first. A routine is named by its series, or by a title of that. */
export function overdueRoutines(
  routines: Config['routines'],
  state: Pick<LedgerState, 'lastDispatchOf'>,
  nowMs: number,
): OverdueRoutine[] {
  const overdue = Object.entries(routines).flatMap(([series, { every }]): OverdueRoutine[] => {
    const isInTime = (at: string): boolean => nowMs <= Date.parse(at) + every;
    const named = state.lastDispatchOf(series);
    // This spares the hook the loading of the rules for titles.
    if (named && isInTime(named)) return [];
    const titled = [keyOfTitle(series), keyByFirstRule(series)].map((key) => state.lastDispatchOf(key));
    const last = [named, ...titled].filter(Boolean).sort().at(-1);
    if (!last) return [{ series, due_at: null, last_dispatched_at: null }];
    return isInTime(last)
      ? []
      : [{ series, due_at: isoTime(Date.parse(last) + every), last_dispatched_at: last }];
  });
  return overdue.sort((a, b) => Date.parse(a.due_at ?? isoTime(0)) - Date.parse(b.due_at ?? isoTime(0)));
}
