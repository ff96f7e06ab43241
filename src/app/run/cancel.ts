import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { isStoresFault, WatcherError } from '../../domain/errors.js';
import { decideClose } from '../../domain/gate/decide-close.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import type { Draft, EventOf } from '../../domain/ledger/events.js';
import { requireTask } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { despiteFailure } from '../../system/debug.js';
import { requireProcessGroups } from '../../system/platform.js';
import { GRACE_MS } from '../../system/processes/process-tree.js';
import {
  hasProcesses,
  isAtWork,
  isSupervised,
  processesOf,
  type RunRecord,
  RunRecords,
} from '../../system/workspace/run-records.js';
import type { Context } from '../context.js';
import { stillRunningWarnings } from '../tasks/living-workers.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';

export interface CancelOptions {
  note?: string;
}

export interface CancelReport extends WriteReport {
  /** The ids of the tasks that had a process to end. */
  ended: string[];
}

/** A supervisor that takes longer has been stopped, or is stuck. */
const SUPERVISOR_MS = GRACE_MS + 3000;
const POLL_MS = 50;

const optionsSchema = z.strictObject({ note: field.note });

export async function cancel(
  context: Context,
  ids: string | readonly string[],
  options: CancelOptions = {},
): Promise<CancelReport> {
  const taskIds = field.validate(field.taskIds, ids);
  const { note } = field.validate(optionsSchema, options);
  requireProcessGroups('cancel');
  const endAll = (): Promise<Ending[]> => Promise.all(taskIds.map((id) => endRuns(runsOf(context, id))));

  // Before the close, at which a waiter leaves by itself.
  const wereSupervised = taskIds.map((id) => runsOf(context, id).some(({ record }) => isSupervised(record)));
  // The close comes first, or for a moment the task would have crashed.
  const { events } = await context.ledger
    .update((state) => {
      const lost = taskIds.flatMap((id) => (state.task(id) ? [] : closeOfLostTask(context, id, note)));
      const tasks = taskIds.flatMap((id) =>
        lost.some(({ task_id }) => task_id === id) ? [] : requireTask(state, id),
      );
      for (const task of tasks) assertWorkerIsHere(context, task);
      const task_ids = tasks.flatMap(({ id, closure }) => (closure ? [] : id));
      return [...lost, ...decideClose(state, { task_ids, status: 'cancelled', note }, context.env)];
    })
    .catch(async (error: unknown) => {
      // A store that fails is no refusal, and must not keep a worker alive.
      if (isStoresFault(error)) await endAll();
      throw error;
    });
  const endings = await endAll();

  const tasks = await context.view((state) => taskIds.map((id) => requireTask(state, id)));
  const report = await writeReport(context, events, tasks);
  const survivors = endings.flatMap((ending) => ending.survivors);
  report.warnings.push(
    ...survivors.map((pid) => `process ${pid} could not be ended; it may belong to another user`),
    ...(survivors.length > 0 ? [] : tasks.flatMap((task) => stillRunningWarnings(context, task))),
  );
  return {
    ...report,
    ended: taskIds.filter((_, index) => wereSupervised[index] || endings[index]?.hadProcess),
  };
}

interface HostRun {
  readonly records: RunRecords;
  readonly record: RunRecord;
}

interface Ending {
  readonly hadProcess: boolean;
  readonly survivors: readonly number[];
}

function assertWorkerIsHere({ env }: Context, task: Task): void {
  const host = otherHostOf(task, env.host);
  if (host === undefined || !(task.worker.supervisor ?? task.worker.process)) return;
  throw new WatcherError(
    'other_host',
    `the worker of "${task.id}" is on ${host}, and only there can it be ended: cancel it there${task.closure ? '' : ', or leave it running with `close --status cancelled`'}`,
  );
}

function runsOf({ workspace }: Context, taskId: string): HostRun[] {
  return RunRecords.underAnyName(workspace.root, taskId).flatMap((records) =>
    records.all().map((record) => ({ records, record })),
  );
}

/** `git clean` takes the ledger and leaves the worker. The close names its attempt, so that a restore puts it there. */
function closeOfLostTask(
  context: Context,
  task_id: string,
  note: string | undefined,
): Draft<EventOf<'close'>>[] {
  const attempts = runsOf(context, task_id).flatMap(({ record }) =>
    hasProcesses(record) ? (record.attempt ?? 1) : [],
  );
  if (attempts.length === 0) return [];
  return [
    {
      type: 'close',
      at: context.env.now(),
      task_id,
      attempt: Math.max(...attempts),
      status: 'cancelled',
      note,
    },
  ];
}

async function endRuns(runs: readonly HostRun[]): Promise<Ending> {
  const endings = await Promise.all(runs.map(endRun));
  return {
    hadProcess: endings.some(({ hadProcess }) => hadProcess),
    survivors: endings.flatMap(({ survivors }) => survivors),
  };
}

/** The supervisor is asked first, because it knows descendants that have since lost their parents. */
async function endRun({ records, record }: HostRun): Promise<Ending> {
  const wasAtWork = isAtWork(record);
  const latest = (): RunRecord => records.find(record.id) ?? { ...record, stage: 'over' };
  if (record.stage !== 'over') despiteFailure('asking a run to end', () => records.askToCancel(record));
  const untilMs = performance.now() + SUPERVISOR_MS;
  while (records.isCancelled(record) && isSupervised(latest()) && performance.now() < untilMs)
    await sleep(POLL_MS);
  const { found, survivors } = await processesOf(latest()).end();
  return { hadProcess: wasAtWork || found > 0, survivors };
}
