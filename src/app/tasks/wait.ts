import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/ledger/state.js';
import { inPhase } from '../../domain/tasks/phase.js';
import type { Task } from '../../domain/tasks/task.js';
import { type FileWakeups, watchFiles } from '../../system/files/file-wakeups.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { Outage } from '../ledger/outage.js';
import { warningsOf } from '../warnings.js';
import { Alarm, SWEEP_MS } from '../watch/loop.js';
import { silencesOf, statusesOf, statusOf } from './statuses.js';

export interface WaitOptions {
  /** Returns with the first task that ends. */
  any?: boolean;
  /** A duration such as `10m`, after which the call rejects with the code `timed_out`. */
  timeout?: string;
  signal?: AbortSignal;
  /** Told when the database goes away. The wait goes on. */
  on_warning?: (message: string) => void;
}

export interface WaitReport {
  /** False if a task has failed, asks a question, was cancelled, or crashed with no deliverable. */
  ok: boolean;
  /** The tasks that are detected, crashed or closed. */
  tasks: TaskStatus[];
  /** With `any`, the ids of the others. */
  waiting: string[];
  warnings: string[];
}

const optionsSchema = z.strictObject({
  any: field.flag,
  timeout: z.optional(field.duration),
  signal: field.abortSignal,
  on_warning: field.listener<string>(),
});

export async function wait(
  context: Context,
  ids: string | readonly string[],
  options: WaitOptions = {},
): Promise<WaitReport> {
  const taskIds = field.validate(field.taskIds, ids);
  const {
    any,
    timeout = Number.POSITIVE_INFINITY,
    signal,
    on_warning,
  } = field.validate(optionsSchema, options);
  const endMs = performance.now() + timeout;
  const { stop, end } = context.lifetimes.begin(signal);
  const alarm = new Alarm();
  const outage = new Outage(context.store, on_warning);
  let tasks: Task[] = [];
  let files: FileWakeups | undefined;
  try {
    for (;;) {
      stop.throwIfAborted();
      tasks =
        (await outage.tolerate(context.view((state) => taskIds.map((id) => requireTask(state, id))))) ??
        tasks;
      const report = look(context, tasks);
      if (any ? report.tasks.length > 0 : report.waiting.length === 0) return report;
      if (performance.now() >= endMs) {
        const waiting = tasks.filter(({ id }) => report.waiting.includes(id));
        throw outage.error ?? (await timedOut(context, waiting, options.timeout));
      }

      const paths = tasks.flatMap((task) => context.env.pathsOf(task));
      if (files) {
        files.follow(paths);
        await alarm.sleep(Math.min(SWEEP_MS, endMs - performance.now()), stop);
      } else {
        // No sleep yet: a write while the watches were being set up would not wake us.
        files = await watchFiles(paths, alarm.ring, stop);
        await context.store.subscribe(alarm.ring, stop);
      }
    }
  } finally {
    end();
  }
}

function look(context: Context, tasks: readonly Task[]): WaitReport {
  const report: WaitReport = { ok: true, tasks: [], waiting: [], warnings: warningsOf(context) };
  for (const task of tasks) {
    const classification = context.env.classify(task);
    const { wait } = inPhase(task, classification.seen);
    if (wait === 'goes_on') report.waiting.push(task.id);
    else report.tasks.push(statusOf(context, task, classification));
    if (wait === 'failed') report.ok = false;
  }
  return report;
}

async function timedOut(
  context: Context,
  tasks: readonly Task[],
  timeout: string | undefined,
): Promise<WatcherError> {
  const { warnings } = await silencesOf(context, statusesOf(context, tasks));
  const waiting = tasks.map(({ id }) => id);
  const names =
    waiting.slice(0, 10).join(', ') + (waiting.length > 10 ? ` and ${waiting.length - 10} more` : '');
  return new WatcherError(
    'timed_out',
    [`timed out after ${timeout}; still pending: ${names}`, ...warnings].join('; '),
  );
}
