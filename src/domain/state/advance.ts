import type { TaskEvent } from '../ledger/events.js';
import type { CloseStatus } from '../ledger/vocabulary.js';
import { seenAs } from '../tasks/evolve.js';
import type { Task } from '../tasks/task.js';
import { endingOf } from './endings.js';
import type { AttemptResult } from './state.js';
import { type LedgerState, taskAfter } from './state.js';

/** How a task's current attempt stands, by its `seen`. A to-do that nobody has been given is no attempt yet. */
export function currentResult(task: Task): AttemptResult | undefined {
  if (task.worker.vacancy === 'to_do' && !task.closure) return undefined;
  return { task, status: task.closure?.status ?? 'open', ending: endingOf(task) };
}

export type EndedAttempt = AttemptResult<CloseStatus | 'superseded'>;

/**
 * Applies one event. Gives the task afterwards, and the attempt that the event has ended or whose close it has
 * amended.
 */
export function advance(
  state: Pick<LedgerState, 'task'>,
  event: TaskEvent,
  before = state.task(event.task_id),
): { task: Task; ended?: EndedAttempt } {
  const task = taskAfter(state, event, before);
  if (event.type === 'close' && task !== before)
    return { task, ended: { task, status: event.status, ending: endingOf(task) } };
  if (!before || before.closure || task.attempt.number === before.attempt.number) return { task };

  const last = seenAs(before, ('previous_outcome' in event && event.previous_outcome) || before.worker.seen);
  const ending = endingOf(last);
  // A result that nobody accepted is no success. But a routine that is recorded again after its `.done` has succeeded.
  const isSentBack = event.type === 'reopen' || before.worker.isDeclined;
  const counts =
    ending?.outcome !== 'success' || (!isSentBack && last.worker.seen?.status_detected === 'done');
  return { task, ended: { task: last, status: 'superseded', ending: counts ? ending : undefined } };
}
