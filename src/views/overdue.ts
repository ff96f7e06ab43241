import type { OverdueRoutine } from '../domain/attempts/routines.js';
import { age, wordOrQuote } from './text.js';

const NAMED_IN_A_BRIEFING = 5;
const NAME_CHARS = 80;

export function lateness({ due_at, last_dispatched_at }: OverdueRoutine, nowMs: number): string {
  if (due_at === null || last_dispatched_at === null) return 'never dispatched';
  return `due ${age(due_at, nowMs)} ago, last dispatched ${age(last_dispatched_at, nowMs)} ago`;
}

/** For the briefing. Routines that would take more than `maxBytes` are only counted. */
export function overdueLines(overdue: readonly OverdueRoutine[], nowMs: number, maxBytes: number): string[] {
  if (overdue.length === 0) return [];
  const lineNaming = (count: number): string => {
    const named = overdue
      .slice(0, count)
      .map((routine) => `${wordOrQuote(routine.series, NAME_CHARS)} (${lateness(routine, nowMs)})`);
    const rest = overdue.length - named.length;
    const all = rest > 0 ? [...named, `${rest} not shown`] : named;
    return `Overdue routines (find out why each was not dispatched): ${all.join('; ')}.`;
  };
  let count = NAMED_IN_A_BRIEFING;
  while (count > 0 && Buffer.byteLength(lineNaming(count)) > maxBytes) count -= 1;
  return [lineNaming(count)];
}

/** A fingerprint that changes when a session should be told of the routine again. */
export function overdueState({ series, due_at }: OverdueRoutine): string {
  return JSON.stringify(['overdue', series, due_at]);
}
