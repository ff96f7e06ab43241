import { endingOf, isStrike } from '../../domain/admission/endings.js';
import { attemptEndedBy } from '../../domain/admission/outcome-histories.js';
import { evolve, type Task } from '../../domain/tasks/task.js';
import type { CloseStatus, LedgerEvent } from '../../index.js';
import type { Described } from './matching.js';

/** As the breakers count it. `other` is an empty source, a hand-over, a cancellation or a retry with no result. */
export const RESULTS = ['succeeded', 'failed', 'other'] as const;
export type Result = (typeof RESULTS)[number];

export interface EndedAttempt extends Described {
  readonly attempt: number;
  readonly status: CloseStatus | 'superseded';
  readonly result: Result;
  /** No later attempt has begun. */
  readonly isLatest: boolean;
  readonly startMs: number;
  /** When its worker finished, as far as is known. */
  readonly finishMs: number;
  /** When it was closed, or the next attempt began. */
  readonly endMs: number;
}

/** What the latest events of a ledger tell. */
export interface Recent {
  /** Those that began and ended within these events. */
  readonly attempts: readonly EndedAttempt[];
  readonly headSeq: number;
  /** Null if they are all of the ledger. */
  readonly window: { readonly events: number; readonly sinceMs: number } | null;
}

export function recentAttempts(events: readonly LedgerEvent[]): Recent {
  const tasks = new Map<string, Task>();
  // By the `seq` at which each began, so that an amended close replaces the first.
  const endings = new Map<number, { task: Task; at: string }>();
  for (const event of events) {
    if (!('task_id' in event)) continue;
    const before = tasks.get(event.task_id);
    // Without its start, an attempt has no agent and no length.
    if (!before && event.type !== 'dispatch' && event.type !== 'reopen') continue;
    const after = evolve(before, event);
    tasks.set(after.id, after);
    const task = attemptEndedBy(event, before, after);
    if (task) endings.set(task.startSeq, { task, at: endings.get(task.startSeq)?.at ?? event.at });
  }

  const [first] = events;
  return {
    attempts: [...endings.values()].map(({ task, at }) =>
      ended(task, at, tasks.get(task.id)?.attempt === task.attempt),
    ),
    headSeq: events.at(-1)?.seq ?? 0,
    window: first && first.seq > 1 ? { events: events.length, sinceMs: Date.parse(first.at) } : null,
  };
}

function ended(task: Task, at: string, isLatest: boolean): EndedAttempt {
  const { agent = null, title = null, team = null, branch = null, host = null } = task.assignment;
  const outcome = endingOf(task)?.outcome;
  const startMs = Date.parse(task.dispatchedAt);
  const endMs = Date.parse(at);
  return {
    task_id: task.id,
    attempt: task.attempt,
    agent,
    title,
    team,
    branch,
    host,
    status: task.closure?.status ?? 'superseded',
    result: outcome === 'success' ? 'succeeded' : isStrike(outcome) ? 'failed' : 'other',
    isLatest,
    startMs,
    finishMs: Math.max(startMs, Math.min(endMs, Date.parse(task.seen?.marker_at ?? at))),
    endMs,
  };
}
