import { isStrike } from '../domain/state/endings.js';
import type { AttemptResult } from '../domain/state/state.js';
import type { Statistics } from './stats/tally.js';

/** How an attempt counts. `other` is neither: one that goes on, an empty source, a hand-over or a cancellation. */
export const RESULTS = ['succeeded', 'failed', 'other'] as const;
export type Result = (typeof RESULTS)[number];

/** As much of an attempt as a chart needs. */
export interface AttemptSummary {
  readonly id: string;
  readonly attempt: number;
  readonly agent: string | null;
  readonly title: string | null;
  readonly status: AttemptResult['status'];
  readonly result: Result;
  readonly startMs: number;
  /** When its worker finished, as far as is known. Null while it goes on. */
  readonly finishMs: number | null;
}

/** What `stats --since` says, and the attempts that it counted. */
export interface PeriodReport extends Pick<Statistics, 'total' | 'agents'> {
  readonly attempts: readonly AttemptSummary[];
}

export function resultOf({ ending }: AttemptResult): Result {
  if (ending?.outcome === 'success') return 'succeeded';
  return isStrike(ending?.outcome) ? 'failed' : 'other';
}

export function attemptSummary(attempt: AttemptResult): AttemptSummary {
  const { task, status, ending } = attempt;
  const goesOn = status === 'open' && !ending;
  const finishedAt = ending?.at ?? task.closure?.at ?? task.attempt.dispatchedAt;
  return {
    id: task.id,
    attempt: task.attempt.number,
    agent: task.assignment.agent ?? null,
    title: task.assignment.title ?? null,
    status,
    result: resultOf(attempt),
    startMs: Date.parse(task.attempt.dispatchedAt),
    finishMs: goesOn ? null : Date.parse(finishedAt),
  };
}
