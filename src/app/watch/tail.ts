import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { ReadableLog } from '../../clients/output/readable-log.js';
import { WatcherError } from '../../domain/errors.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import { mayStillBeAtWork } from '../../domain/tasks/phase.js';
import type { Task } from '../../domain/tasks/task.js';
import { LogReader } from '../../system/files/log-reader.js';
import { stateOfProcesses } from '../../system/processes/process.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { Alarm, Outage } from '../loop.js';

export interface TailOptions {
  /** How many of the lines so far. The default is 100. */
  last?: number;
  /** Goes on until the worker has ended. */
  follow?: boolean;
  /** Leaves an agent client's JSON as it is. */
  raw?: boolean;
  signal?: AbortSignal;
  /** Told when the database goes away. The output goes on. */
  on_warning?: (message: string) => void;
}

export interface TailLine {
  /** Without colours and other controls. */
  text: string;
}

const LAST_LINES = 100;
const POLL_MS = 200;

const optionsSchema = z.strictObject({
  last: z.optional(field.wholeNumber(0)),
  follow: field.flag,
  raw: field.flag,
  signal: field.abortSignal,
  on_warning: field.listener<string>(),
});

export async function* tail(
  context: Context,
  id: string,
  options: TailOptions = {},
): AsyncGenerator<TailLine> {
  const taskId = field.validate(field.taskId, id);
  const { last = LAST_LINES, follow, raw, signal, on_warning } = field.validate(optionsSchema, options);
  const lookUp = (): Promise<Task> => context.view((state) => requireTask(state, taskId));
  let task = await lookUp();
  const log = new LogReader(logOf(context, task));
  const readable = raw ? undefined : new ReadableLog();
  const [alarm, outage] = [new Alarm(), new Outage(context.store, on_warning)];
  const { stop, end } = context.lifetimes.begin(signal);
  try {
    for (let wanted = last; !stop.aborted; wanted = Number.POSITIVE_INFINITY) {
      // Before the log is read, so that a worker's last words are not missed.
      const isLast = !follow || !mayPrintMore(context, task);
      const logged = log.newLines(isLast);
      const lines = readable?.read(logged, isLast) ?? logged;
      for (const line of lines.slice(Math.max(lines.length - wanted, 0))) yield { text: printable(line) };
      if (isLast) return;
      await alarm.sleep(POLL_MS, stop);
      if (!stop.aborted) task = (await outage.tolerate(lookUp())) ?? task;
    }
  } finally {
    end();
  }
}

/** By the task's id and not by the path in the ledger, which must not choose a file to be shown. */
function logOf(context: Context, task: Task): string {
  const host = otherHostOf(task, context.env.host);
  if (host)
    throw new WatcherError('other_host', `the output of "${task.id}" is on ${host}: ask for it there`);
  const path = logPathsOf(context.workspace, task.id).worker;
  if (existsSync(path) || mayPrintMore(context, task)) return path;
  throw new WatcherError(
    'bad_input',
    task.attempt.logPath === undefined
      ? `"${task.id}" has no output: only that of a worker under \`watcher run\` is kept`
      : `the output of "${task.id}" is gone: ${path} was removed`,
  );
}

function mayPrintMore(context: Context, task: Task): boolean {
  if (!task.worker.supervisor) return false;
  if (stateOfProcesses(task.worker.process) === 'alive') return true;
  // Its `run` logs the last of the output before it leaves a marker.
  const { seen } = context.env.classify(task);
  return !seen.crash && mayStillBeAtWork(task, seen, stateOfProcesses(task.worker.supervisor));
}

/** Of a line that was drawn over, as a progress bar is, the last state. */
function printable(line: string): string {
  const drawn = stripVTControlCharacters(line).trimEnd();
  return drawn.slice(drawn.lastIndexOf('\r') + 1).replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, '');
}
