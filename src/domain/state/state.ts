import { WatcherError } from '../errors.js';
import type { Draft, TaskEvent } from '../ledger/events.js';
import { isHandOut } from '../ledger/events.js';
import type { CloseStatus } from '../ledger/vocabulary.js';
import { evolve } from '../tasks/evolve.js';
import type { Task } from '../tasks/task.js';
import type { Ending } from './endings.js';
import type { HoldHorizon } from './hold-horizon.js';
import type { OutcomeHistory, Subject } from './outcome-history.js';
import type { Cost } from './recent-costs.js';

/** How an attempt stands or has ended. `superseded` is one that the next attempt ended, with no close. */
export interface AttemptResult<Status = CloseStatus | 'superseded' | 'open'> {
  /** As it was in that attempt. */
  readonly task: Task;
  readonly status: Status;
  /** How the circuit breakers count it, if at all. */
  readonly ending: Ending | undefined;
}

/** The part of a ledger's state that is always in memory. */
export interface OpenState {
  readonly headSeq: number;
  /** The first repository from which a task was dispatched. */
  readonly firstRepo: string | undefined;
  openTask(id: string): Task | undefined;
  openTasks(): Iterable<Task>;
  /** The accepted branch tasks that the ledger has not yet seen merged or abandoned, the oldest first. */
  awaitingMerge(): Task[];
  /** The open tasks that have this as their id or as an expected path, in any letter case. */
  openTasksKnownBy(name: string): Task[];
}

/** The questions that commands ask of a ledger's events. Those about the past may throw `StaleCache`. */
export interface LedgerState extends OpenState {
  task(id: string): Task | undefined;
  /** The segments of the ledger in which the task has events, of any attempt. */
  segmentsOf(id: string): readonly number[];
  /** The segments that have an event dated then or later. */
  segmentsSince(time: string): number[];
  /** How an attempt ended that is not the task's current one. */
  earlierAttempt(id: string, attempt: number): AttemptResult | undefined;
  /** When a worker was last given a task of the series. */
  lastDispatchOf(series: string): string | undefined;
  /** The latest tasks, open or closed, that have this one as their parent. */
  childrenOf(id: string): Task[];
  /** The task that was recorded with this idempotency key. */
  taskWithKey(key: string): Task | undefined;
  /** How the attempts of an agent or a series have ended, apart from the open ones. */
  outcomesOf(subject: Subject): OutcomeHistory;
  /** What the work of the 24 hours up to then has cost, the oldest first. */
  costsOfDayBefore(nowMs: number): Cost[];
  /** A superset of the agents and series that their ended attempts alone can hold. */
  mayBeHeld(horizon: HoldHorizon): Subject[];
}

/** The task as the event leaves it. */
export function taskAfter(
  state: Pick<LedgerState, 'task'>,
  event: Draft<TaskEvent>,
  before = state.task(event.task_id),
): Task {
  const parent = isHandOut(event) && event.parent !== undefined ? state.task(event.parent) : undefined;
  return evolve(before, event, parent);
}

export function requireTask(state: LedgerState, id: string): Task {
  const task = state.task(id);
  if (task) return task;
  throw new WatcherError(
    'unknown_task',
    `unknown task "${id}": \`watcher status --all\` lists the tasks, and \`watcher record\` adds one`,
  );
}

/** Judging takes time and holds no lock, so the task may have moved on meanwhile. */
export function assertAsJudged(state: LedgerState, judged: Task): Task {
  const task = requireTask(state, judged.id);
  const judgedPart = ({ attempt, worker, closure, assignment }: Task): string =>
    JSON.stringify([
      attempt.number,
      worker.since,
      closure,
      attempt.receipts,
      assignment.expect,
      assignment.check,
      assignment.branch,
      assignment.base,
      assignment.protect,
      assignment.only,
    ]);
  if (judgedPart(task) === judgedPart(judged)) return task;
  throw new WatcherError('task_changed', `"${task.id}" changed while it was being judged; try again`);
}
