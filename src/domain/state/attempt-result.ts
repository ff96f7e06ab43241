import type { CloseStatus } from '../ledger/vocabulary.js';
import type { Task } from '../tasks/task.js';
import { type Ending, endingOf } from './endings.js';

/** How an attempt stands or has ended. `superseded` is one that the next attempt ended, with no close. */
export interface AttemptResult<Status = CloseStatus | 'superseded' | 'open'> {
  /** As it was in that attempt. */
  readonly task: Task;
  readonly status: Status;
  /** How the circuit breakers count it, if at all. */
  readonly ending: Ending | undefined;
}

/** How a task's current attempt stands, by its `seen`. A to-do that nobody has been given is no attempt yet. */
export function currentResult(task: Task): AttemptResult | undefined {
  if (task.worker.vacancy === 'to_do' && !task.closure) return undefined;
  return { task, status: task.closure?.status ?? 'open', ending: endingOf(task) };
}
