import { devNull } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { hasCode, messageOf, WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { decideRun } from '../../domain/tasks/decide-attempt.js';
import { requireProcessGroups } from '../../system/platform.js';
import { identifyProcess } from '../../system/processes/process.js';
import { runWorker } from '../../system/processes/worker.js';
import type { Context } from '../context.js';
import { notRecorded } from '../tasks/best-effort.js';
import { dispatch } from '../tasks/dispatch.js';
import { type RecordRequest, recordCommand, recordFields } from '../tasks/record-request.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { Supervision } from './supervision.js';

export interface RunRequest extends Omit<RecordRequest, 'pid' | 'best_effort'> {
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  /** Makes the branch `task/ID` (or `branch`) and its worktree unless they exist, and runs there. */
  worktree?: boolean;
  /** A duration such as `45m`, after which the worker is ended and the task has crashed. */
  timeout?: string;
  /** Shares this process's input and output with the worker, and forwards its signals. */
  attach?: boolean;
  /** Why it is to run although a breaker may refuse it. It is stored if one does. */
  override?: string;
  /** Runs the command even if the task cannot be recorded, but not if a breaker refuses it. */
  best_effort?: boolean;
  /** Ends the worker. */
  signal?: AbortSignal;
  /** Called once the worker runs and the ledger has its process. */
  on_start?: (report: WriteReport) => void;
}

export interface RunReport extends WriteReport {
  /** The command's, 128 plus a signal's number, 124 for the timeout, or 126 or 127 if it could not start. */
  exit_code: number;
  /** Why the command did not start, or did not end by itself. */
  cause: string | null;
}

const requestSchema = z.strictObject(
  {
    ...recordFields,
    command: field.commandLine,
    timeout: z.optional(field.positiveDuration),
    worktree: field.flag,
    attach: field.flag,
    override: field.note,
    signal: field.abortSignal,
    on_start: field.listener<WriteReport>(),
  },
  field.expecting('an object with a task_id and a command'),
);

export async function run(context: Context, request: RunRequest): Promise<RunReport> {
  const {
    command,
    timeout,
    attach = false,
    signal,
    on_start,
    override,
    best_effort,
    worktree,
    ...asked
  } = field.validate(requestSchema, request);
  requireProcessGroups('run');
  if (asked.host !== undefined && !context.env.host.is(asked.host)) {
    throw new WatcherError(
      'other_host',
      `the worker would run here, on ${context.env.host.name()}, and not on ${asked.host}: run it there, or set WATCHER_HOST`,
    );
  }
  const fields = worktree
    ? await (await import('./in-worktree.js')).inWorktree(context, asked, { override, best_effort })
    : asked;
  const cwd = resolve(context.options.cwd, fields.dir ?? '.');
  const record = {
    ...(await recordCommand(context, fields)),
    supervisor: identifyProcess(process.pid),
    ran_in: fields.dir === undefined ? context.paths.stored(cwd) : undefined,
  };
  let supervision: Supervision | undefined;
  let recorded: WriteReport;
  try {
    // Before the launch, so that no worker runs that the ledger has refused.
    const { events, task } = await dispatch(context, record, {
      decide: decideRun,
      askBreakers: true,
      override,
    });
    recorded = await writeReport(context, events, [task]);
    if (events.length === 0) {
      return {
        ...recorded,
        warnings: [...recorded.warnings, 'not run: its key has been used before'],
        exit_code: 0,
        cause: null,
      };
    }
    supervision = new Supervision(context, task, events, cwd);
  } catch (error) {
    if (!best_effort || hasCode(error, 'not_admitted')) throw error;
    recorded = notRecorded(messageOf(error));
  }

  const report = async (): Promise<WriteReport> => (await supervision?.report()) ?? recorded;
  const { stop, end } = context.lifetimes.begin(signal);
  const ending = await runWorker({
    command,
    cwd,
    env: {
      WATCHER_TASK_ID: fields.task_id,
      WATCHER_WORKSPACE: context.workspace.root,
      WATCHER_RESULT: supervision?.resultPath ?? devNull,
    },
    attach,
    timeoutMs: timeout,
    stop,
    onOutput: (chunk, stream) => supervision?.read(chunk, stream),
    async onSpawn(pid) {
      await supervision?.recordLaunch(pid);
      on_start?.(await report());
    },
    onEnd: async (ending) => supervision?.leaveMarkers(ending),
  }).finally(end);
  return { ...(await report()), exit_code: ending.exitCode, cause: 'cause' in ending ? ending.cause : null };
}
