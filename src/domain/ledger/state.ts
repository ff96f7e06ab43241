import type { HoldHorizon } from '../admission/hold-horizon.js';
import type { OutcomeHistory, Subject } from '../admission/outcome-history.js';
import { WatcherError } from '../errors.js';
import { evolve, type Task } from '../tasks/task.js';
import type { Draft, TaskEvent } from './events.js';

/** The part of a ledger's state that is always at hand. */
export interface OpenState {
  readonly headSeq: number;
  openTask(id: string): Task | undefined;
  openTasks(): Iterable<Task>;
  /** The open tasks that have this as their id or as an expected path, in any letter case. */
  openTasksKnownBy(name: string): Task[];
}

/** The questions that commands ask of a ledger's events. Those about the past may throw `StaleCache`. */
export interface LedgerState extends OpenState {
  task(id: string): Task | undefined;
  /** The latest tasks, open or closed, that have this one as their parent. */
  childrenOf(id: string): Task[];
  /** The task that was recorded with this idempotency key. */
  taskWithKey(key: string): Task | undefined;
  /** How the attempts of an agent or a series have ended, apart from the open ones. */
  outcomesOf(subject: Subject): OutcomeHistory;
  /** Among them is every subject that its outcomes alone may hold. */
  mayBeHeld(horizon: HoldHorizon): Subject[];
}

/** The task as the event leaves it. */
export function taskAfter(
  state: LedgerState,
  event: Draft<TaskEvent>,
  before = state.task(event.task_id),
): Task {
  const parent =
    event.type === 'dispatch' && event.parent !== undefined ? state.task(event.parent) : undefined;
  return evolve(before, event, parent);
}

export function requireTask(state: LedgerState, id: string): Task {
  const task = state.task(id);
  if (!task) throw unknownTask(id);
  return task;
}

function unknownTask(id: string): WatcherError {
  return new WatcherError(
    'unknown_task',
    `unknown task "${id}": \`watcher status --all\` lists the tasks, and \`watcher record\` adds one`,
  );
}
