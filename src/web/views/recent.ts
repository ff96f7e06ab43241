import { advance, type EndedAttempt } from '../../domain/ledger/advance.js';
import { NOTHING_SEEN } from '../../domain/ledger/events.js';
import { causeOfEnding } from '../../domain/run/causes.js';
import type { Task } from '../../domain/tasks/task.js';
import type { CloseStatus, LedgerEvent } from '../../index.js';
import { type Result, resultOf } from '../../views/attempt-summary.js';
import type { Described } from './matching.js';

export interface RecentAttempt extends Described, Pick<Task, 'work' | 'usage' | 'verdict'> {
  readonly attempt: number;
  readonly status: CloseStatus | 'superseded';
  readonly result: Result;
  readonly summary: string | undefined;
  /** All that the ledger has of what went wrong. */
  readonly why: string[];
  /** No later attempt has begun. */
  readonly isLatest: boolean;
  /** When it was closed, or the next attempt began. */
  readonly endMs: number;
}

/** What the latest events of a ledger tell. */
export interface Recent {
  /** The attempts that began and ended within these events. */
  readonly attempts: readonly RecentAttempt[];
  readonly headSeq: number;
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

  return {
    attempts: [...endings.values()].map(({ ended, at }) => summarised(ended, at, tasks.get(ended.task.id))),
    headSeq: events.at(-1)?.seq ?? 0,
  };
}

function summarised(ended: EndedAttempt, at: string, latest: Task | undefined): RecentAttempt {
  const { task, status } = ended;
  const {
    agent = null,
    title = null,
    team = null,
    branch = null,
    host = null,
    repo = null,
  } = task.assignment;
  const result = resultOf(ended);
  return {
    task_id: task.id,
    attempt: task.attempt,
    agent,
    title,
    team,
    branch,
    host,
    repo,
    status,
    result,
    work: task.work,
    usage: task.usage,
    verdict: task.verdict,
    summary: task.worker?.summary,
    why: result === 'succeeded' ? [] : troublesOf(task),
    isLatest: latest?.attempt === task.attempt,
    endMs: Date.parse(at),
  };
}

function troublesOf(task: Task): string[] {
  const { seen = NOTHING_SEEN, verdict, closure } = task;
  const exitCode = seen.failure?.exit_code;
  const reasons = verdict?.reasons ?? [];
  const { cause } = causeOfEnding(task, seen);
  const ending = [
    seen.crash && 'crashed',
    seen.stalled && 'stalled',
    !reasons.some(({ code }) => code === cause) && cause,
    seen.failure?.reason,
    exitCode !== undefined && `exit code ${exitCode}`,
  ];
  return [
    ending.filter(Boolean).join(', '),
    ...reasons.map(({ code, message }) => `${code}: ${message}`),
    closure?.note ?? '',
  ].filter(Boolean);
}
