import { isStrike } from '../../domain/admission/endings.js';
import { advance, type EndedAttempt } from '../../domain/ledger/advance.js';
import type { Task } from '../../domain/tasks/task.js';
import type { CloseStatus, LedgerEvent } from '../../index.js';
import type { Described } from './matching.js';

/** How an attempt ended. `other` is an empty source, a hand-over, a cancellation or a retry with no result. */
export const RESULTS = ['succeeded', 'failed', 'other'] as const;
export type Result = (typeof RESULTS)[number];

export interface RecentAttempt extends Described {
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
  /** The attempts that began and ended within these events. */
  readonly attempts: readonly RecentAttempt[];
  readonly headSeq: number;
  /** The extent of these events. Null if they are the whole ledger. */
  readonly window: { readonly events: number; readonly sinceMs: number } | null;
}

export function recentAttempts(events: readonly LedgerEvent[]): Recent {
  const tasks = new Map<string, Task>();
  // By the `seq` at which each began, so that an amended close replaces the first.
  const endings = new Map<number, { ended: EndedAttempt; at: string }>();
  for (const event of events) {
    if (!('task_id' in event)) continue;
    // Without its start, an attempt has no agent and no length.
    if (!tasks.has(event.task_id) && event.type !== 'dispatch' && event.type !== 'reopen') continue;
    const { task, ended } = advance({ task: (id) => tasks.get(id) }, event);
    tasks.set(task.id, task);
    if (ended)
      endings.set(ended.task.startSeq, { ended, at: endings.get(ended.task.startSeq)?.at ?? event.at });
  }

  const [first] = events;
  return {
    attempts: [...endings.values()].map(({ ended, at }) => summarised(ended, at, tasks.get(ended.task.id))),
    headSeq: events.at(-1)?.seq ?? 0,
    window: first && first.seq > 1 ? { events: events.length, sinceMs: Date.parse(first.at) } : null,
  };
}

function summarised(
  { task, status, ending }: EndedAttempt,
  at: string,
  latest: Task | undefined,
): RecentAttempt {
  const { agent = null, title = null, team = null, branch = null, host = null } = task.assignment;
  const outcome = ending?.outcome;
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
    status,
    result: outcome === 'success' ? 'succeeded' : isStrike(outcome) ? 'failed' : 'other',
    isLatest: latest?.attempt === task.attempt,
    startMs,
    finishMs: Math.max(startMs, Math.min(endMs, Date.parse(task.seen?.marker_at ?? at))),
    endMs,
  };
}
