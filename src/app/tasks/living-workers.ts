import { setTimeout as sleep } from 'node:timers/promises';
import { WatcherError } from '../../domain/errors.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { inPhase } from '../../domain/tasks/phase.js';
import type { Task } from '../../domain/tasks/task.js';
import { isThisOrAncestor, stateOfProcess } from '../../system/processes/process.js';
import { isSupervised, RunRecords, workerOf } from '../../system/workspace/run-records.js';
import { shellWord } from '../../views/text.js';
import type { Context } from '../context.js';

/** A worker's last marker comes a moment before its exit, and `wait t && run t` must not fall in between. */
const WINDING_UP_MS = 2000;
const POLL_MS = 50;

interface LivingWorker {
  readonly pid: number;
  /** `run` started it on this host, so `cancel` can end it. */
  readonly isOurs: boolean;
}

export function recordsOf({ workspace }: Context, taskId: string): RunRecords {
  return RunRecords.ofTask(workspace.root, taskId);
}

/** The ledger may have lost a task, or be unreadable, while this host's records still know its worker. */
type MaybeLost = Pick<Task, 'id'> | Task;

/** The task's workers that live on this host, whichever attempt they were started for. */
export function livingWorkers(context: Context, task: MaybeLost): LivingWorker[] {
  // A waiter gives up by itself once its task is closed or has moved on.
  const isWaiting = isKnown(task) && task.worker.waiting && !task.closure;
  const ours = recordsOf(context, task.id)
    .all()
    .flatMap((record) => {
      const isWaiter = isWaiting && record.stage === 'waiting' && isSupervised(record);
      return isWaiter ? record.supervisor.pid : (workerOf(record) ?? []);
    });
  // A dispatcher that gave its own id as `--pid` is our ancestor, and no worker.
  const isWorker = (process: RecordedProcess): boolean =>
    !ours.includes(process.pid) && stateOfProcess(process) === 'alive' && !isThisOrAncestor(process.pid);
  const named =
    isKnown(task) && !otherHostOf(task, context.env.host)
      ? [task.worker.process, task.attempt.earlierWorker?.process]
      : [];
  return [
    ...ours.map((pid) => ({ pid, isOurs: true })),
    ...named.flatMap((process) => (process && isWorker(process) ? { pid: process.pid, isOurs: false } : [])),
  ];
}

/** For a command that has left them running. */
export function stillRunningWarnings(context: Context, task: Task): string[] {
  return livingWorkers(context, task).map(
    (worker) =>
      `a worker of "${task.id}" is still running (process ${worker.pid}); ${howToEnd(context, task, worker)}`,
  );
}

/** As `refuseSecondWorker`, but a worker that has delivered is given a moment to exit. */
export async function assertNoWorker(context: Context, task: MaybeLost): Promise<void> {
  const hasEnded = isKnown(task) && inPhase(task, context.env.classify(task).seen).wait !== 'goes_on';
  const isWindingUp = (): boolean =>
    livingWorkers(context, task).length > 0 ||
    recordsOf(context, task.id)
      .all()
      .some((record) => record.stage === 'running' && isSupervised(record));
  const untilMs = performance.now() + WINDING_UP_MS;
  while (hasEnded && isWindingUp() && performance.now() < untilMs) await sleep(POLL_MS);
  refuseSecondWorker(context, task);
}

export function refuseSecondWorker(context: Context, task: MaybeLost): void {
  const [worker] = livingWorkers(context, task);
  if (!worker) return;
  throw new WatcherError(
    'already_running',
    `"${task.id}" is ${isKnown(task) && task.worker.waiting ? 'waiting to be' : 'still being'} run (process ${worker.pid}), and gets no second worker; ${howToEnd(context, task, worker)}`,
  );
}

function isKnown(task: MaybeLost): task is Task {
  return 'attempt' in task;
}

function howToEnd({ options }: Context, { id }: MaybeLost, { isOurs }: LivingWorker): string {
  return isOurs
    ? `\`${options.program} cancel ${shellWord(id)}\` ends it`
    : '`run` has no record of starting it, so end it yourself';
}
