import * as z from 'zod/mini';
import type { Classification } from '../../domain/detection/classify.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { isAdverse } from '../../domain/ledger/vocabulary.js';
import { type LedgerState, requireTask } from '../../domain/state/state.js';
import { inPhase } from '../../domain/tasks/phase.js';
import { freshReview } from '../../domain/tasks/review.js';
import type { Task } from '../../domain/tasks/task.js';
import { type FileWakeups, watchFiles } from '../../system/files/file-wakeups.js';
import type { TaskStatus } from '../../views/task-status.js';
import { shellWord } from '../../views/text.js';
import type { VerdictReport } from '../../views/verdict-report.js';
import type { Context } from '../context.js';
import type { Acceptance, Acceptances } from '../gate/acceptance.js';
import { Alarm, eachOnce, Outage, SWEEP_MS } from '../loop.js';
import { silencesOf, statusesOf, statusOf } from '../tasks/statuses.js';
import { warningsOf } from '../warnings.js';

export interface WaitOptions {
  /** Returns with the first task that ends. With no ids, of all that are open or opened meanwhile. */
  any?: boolean;
  /** Waits until the gate can judge, and is `ok` only if it accepts. It stores nothing. */
  accepted?: boolean;
  /** A duration such as `10m`, after which the call rejects with the code `timed_out`. */
  timeout?: string;
  signal?: AbortSignal;
  /** Told when a task stalls, or the database goes away. The wait goes on. */
  on_warning?: (message: string) => void;
}

export interface WaitReport {
  /** False if a task has failed, was turned down by the gate, asks a question, was cancelled, or crashed with no deliverable. */
  ok: boolean;
  /** The tasks that are detected, crashed or closed. */
  tasks: TaskStatus[];
  /** With `any`, the ids of the others. */
  waiting: string[];
  /** With `accepted`, those of the tasks that had work to judge. */
  verdicts?: VerdictReport[];
  warnings: string[];
}

const optionsSchema = z.strictObject({
  any: field.flag,
  accepted: field.flag,
  timeout: z.optional(field.duration),
  signal: field.abortSignal,
  on_warning: field.listener<string>(),
});

export async function wait(
  context: Context,
  ids: string | readonly string[],
  options: WaitOptions = {},
): Promise<WaitReport> {
  const {
    any,
    accepted,
    timeout = Number.POSITIVE_INFINITY,
    signal,
    on_warning,
  } = field.validate(optionsSchema, options);
  const isOpenEnded = [ids ?? []].flat().length === 0;
  if (isOpenEnded && !any) throw new WatcherError('bad_input', 'give task ids, or --any for all open tasks');
  const taskIds = new Set(isOpenEnded ? [] : field.validate(field.taskIds, ids));
  const tasksIn = (state: LedgerState): Task[] => {
    for (const task of isOpenEnded ? state.openTasks() : [])
      if (task.worker.vacancy !== 'to_do') taskIds.add(task.id);
    return [...taskIds].map((id) => requireTask(state, id));
  };
  const endMs = performance.now() + timeout;
  const { stop, end } = context.lifetimes.begin(signal);
  const alarm = new Alarm();
  const outage = new Outage(context.store, on_warning);
  const warnOfStalls = eachOnce(on_warning);
  let tasks: Task[] = [];
  let files: FileWakeups | undefined;
  try {
    const gate = accepted
      ? new (await import('../gate/acceptance.js')).Acceptances(context, stop)
      : undefined;
    for (;;) {
      stop.throwIfAborted();
      tasks = (await outage.tolerate(context.view(tasksIn))) ?? tasks;
      if (taskIds.size === 0)
        throw (
          outage.error ?? new WatcherError('bad_input', 'no task is open, so there is nothing to wait for')
        );
      const { report, stalls } = await look(context, tasks, gate);
      const isOver = any ? report.tasks.length > 0 : report.waiting.length === 0;
      if (isOver && (await gotVerdict(context, tasks))) continue;
      if (isOver) return report;
      warnOfStalls(stalls);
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

async function look(
  context: Context,
  tasks: readonly Task[],
  gate: Acceptances | undefined,
): Promise<{ report: WaitReport; stalls: string[] }> {
  const report: WaitReport = {
    ok: true,
    tasks: [],
    waiting: [],
    ...(gate && { verdicts: [] }),
    warnings: warningsOf(context),
  };
  const stalls: string[] = [];
  for (const task of tasks) {
    const classification = context.env.classify(task);
    const { wait } = inPhase(task, classification.seen);
    const ending: Acceptance | false | undefined =
      wait !== 'goes_on' &&
      (gate ? await gate.of(task) : { accepted: wait === 'ok' && !isTurnedDown(task, classification) });
    if (classification.seen.stalled) stalls.push(stallWarning(task, context.options.program));
    if (!ending) {
      report.waiting.push(task.id);
      continue;
    }
    report.tasks.push(statusOf(context, task, classification));
    report.ok &&= ending.accepted;
    if (ending.verdict) report.verdicts?.push(ending.verdict);
  }
  return { report, stalls };
}

function isTurnedDown(task: Task, now: Classification): boolean {
  return isAdverse(freshReview(task, now)?.verdict);
}

/** `run --verify` stores its verdict and then its marker, perhaps both between our reading and our look at the files. */
async function gotVerdict(context: Context, tasks: readonly Task[]): Promise<boolean> {
  const verifying = tasks.filter(({ worker }) => worker.verifies);
  if (verifying.length === 0) return false;
  const hasNewVerdict = (state: LedgerState): boolean =>
    verifying.some(({ id, review }) => state.task(id)?.review?.at !== review?.at);
  // The loop deals with an outage.
  return context.view(hasNewVerdict).catch(() => false);
}

function stallWarning({ id, attempt: { logPath } }: Task, program: string): string {
  const command = `${program} ${logPath ? 'tail' : 'status'} ${shellWord(id)}`;
  return `"${id}" has stalled, and the wait goes on; look at it with \`${command}\``;
}

async function timedOut(
  context: Context,
  tasks: readonly Task[],
  timeout: string | undefined,
): Promise<WatcherError> {
  const statuses = statusesOf(context, tasks);
  const { warnings } = await silencesOf(context, statuses);
  const waiting = statuses.map(({ task_id, stalled }) => task_id + (stalled ? ' (stalled)' : ''));
  const names =
    waiting.slice(0, 10).join(', ') + (waiting.length > 10 ? ` and ${waiting.length - 10} more` : '');
  return new WatcherError(
    'timed_out',
    [`timed out after ${timeout}; still pending: ${names}`, ...warnings].join('; '),
  );
}
