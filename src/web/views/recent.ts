import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { upcast } from '../../domain/ledger/stored-events.js';
import { advance, type EndedAttempt } from '../../domain/state/advance.js';
import type { Task } from '../../domain/tasks/task.js';
import { type Result, resultOf } from '../../views/attempt-summary.js';
import type { InRepo } from '../../views/repos.js';
import type { Described } from './matching.js';

export interface PastAttempt extends EndedAttempt {
  readonly result: Result;
  /** No later attempt has begun. */
  readonly isLatest: boolean;
  /** When it was closed, or the next attempt began. */
  readonly endMs: number;
}

/** What the latest events of a ledger tell. */
export interface Recent {
  readonly endings: readonly Pick<PastAttempt, 'result' | 'endMs'>[];
  /** The latest close first. */
  readonly closed: readonly Described[];
  readonly headSeq: number;
}

export function recentIn(events: readonly StoredEvent[], repoOf: (task: Task) => InRepo): Recent {
  const attempts = pastAttempts(events);
  return {
    endings: attempts.map(({ result, endMs }) => ({ result, endMs })),
    closed: attempts
      .filter(({ isLatest }) => isLatest)
      .sort((a, b) => b.endMs - a.endMs)
      .map(({ task }) => {
        const { agent = null, title = null, team = null, branch = null, host = null } = task.assignment;
        return { task_id: task.id, agent, title, team, branch, host, ...repoOf(task) };
      }),
    headSeq: events.at(-1)?.seq ?? 0,
  };
}

/** The attempts that began and ended within these events. */
export function pastAttempts(events: readonly StoredEvent[]): PastAttempt[] {
  const tasks = new Map<string, Task>();
  // By the `seq` at which each began, so that an amended close replaces the first.
  const endings = new Map<number, { ended: EndedAttempt; at: string }>();
  for (const event of events.flatMap(upcast)) {
    if (!('task_id' in event)) continue;
    // Without its start, an attempt has no agent and no length.
    if (!tasks.has(event.task_id) && event.type !== 'dispatch' && event.type !== 'reopen') continue;
    const { task, ended } = advance({ task: (id) => tasks.get(id) }, event);
    tasks.set(task.id, task);
    if (ended)
      endings.set(ended.task.attempt.startSeq, {
        ended,
        at: endings.get(ended.task.attempt.startSeq)?.at ?? event.at,
      });
  }
  return [...endings.values()].map(({ ended, at }) => ({
    ...ended,
    result: resultOf(ended),
    isLatest: tasks.get(ended.task.id)?.attempt.number === ended.task.attempt.number,
    endMs: Date.parse(at),
  }));
}
