import { NOTHING_SEEN } from '../../domain/ledger/events.js';
import { causeOfEnding } from '../../domain/tasks/causes.js';
import type { Task } from '../../domain/tasks/task.js';
import type { PastAttempt } from './recent.js';
import { costOf, name } from './task-row.js';

export interface EarlierAttemptView extends Pick<PastAttempt, 'result'> {
  readonly attempt: number;
  readonly agent: string;
  readonly state: string;
  readonly cost: string;
  readonly startMs: number;
  /** When its worker finished, if that is known. */
  readonly finishMs: number | null;
  /** All that the ledger has of what went wrong. */
  readonly why: string[];
}

export function earlierAttemptView({ task, status, result, ending }: PastAttempt): EarlierAttemptView {
  const finishedAt = task.worker.seen?.marker_at ?? ending?.at ?? task.closure?.at;
  return {
    attempt: task.attempt.number,
    agent: name(task.assignment.agent),
    state: status === 'superseded' && result !== 'other' ? result : status,
    result,
    startMs: Date.parse(task.attempt.dispatchedAt),
    finishMs: finishedAt === undefined ? null : Date.parse(finishedAt),
    cost: costOf(task.attempt.usage),
    why: result === 'succeeded' ? [] : troublesOf(task),
  };
}

function troublesOf(task: Task): string[] {
  const {
    worker: { seen = NOTHING_SEEN },
    review,
    closure,
  } = task;
  const exitCode = seen.failure?.exit_code;
  const reasons = review?.reasons ?? [];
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
