import { devNull } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { hasCode, messageOf, WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { decideRun, ownerOfKey } from '../../domain/tasks/decide-attempt.js';
import { requireProcessGroups } from '../../system/platform.js';
import { identifyProcess } from '../../system/processes/process.js';
import { runWorker } from '../../system/processes/worker.js';
import { unfinishedRuns } from '../../system/workspace/run-records.js';
import type { Context } from '../context.js';
import { notRecorded } from '../tasks/best-effort.js';
import { dispatch } from '../tasks/dispatch.js';
import { type RecordRequest, recordCommand, recordFields } from '../tasks/record-request.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { IdleLimit } from './idle-limit.js';
import { limitFields, limitsIn, type RunLimits } from './limits.js';
import { assertNoWorker, recordsOf } from './living-workers.js';
import { OwnRecord } from './own-record.js';
import { Supervision } from './supervision.js';

export interface RunRequest extends Omit<RecordRequest, 'pid' | 'best_effort'>, RunLimits {
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  /** Makes the branch `task/ID` (or `branch`) and its worktree unless they exist, and runs there. */
  worktree?: boolean;
  /** Shares this process's input and output with the worker, and forwards its signals. */
  attach?: boolean;
  /** Why it is to run although a breaker may refuse it, or an earlier worker lives. It is stored if a breaker does. */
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
    ...limitFields,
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
    tty,
    idle_timeout,
    verify,
    attach = false,
    signal,
    on_start,
    override,
    best_effort,
    worktree,
    ...asked
  } = field.validate(requestSchema, request);
  requireProcessGroups('run');
  if (tty && idle_timeout)
    throw new WatcherError(
      'bad_input',
      '--idle-timeout cannot see the output of a worker under --tty: give --timeout instead',
    );
  if (tty && !process.stdin.isTTY)
    throw new WatcherError(
      'bad_input',
      '--tty needs a terminal: run it in one, such as a tmux window, and without --detach',
    );
  if (asked.host !== undefined && !context.env.host.is(asked.host)) {
    throw new WatcherError(
      'other_host',
      `the worker would run here, on ${context.env.host.name()}, and not on ${asked.host}: run it there, or set WATCHER_HOST`,
    );
  }
  const known = await context.ledger
    .view((state) =>
      ownerOfKey(state, { task_id: asked.task_id, key: asked.key }) ? undefined : state.task(asked.task_id),
    )
    .catch((error: unknown) => {
      if (!best_effort) throw error;
    });
  if (known && override === undefined) await assertNoWorker(context, known);
  const fields = worktree
    ? await (await import('./in-worktree.js')).inWorktree(context, asked, { override, best_effort })
    : asked;
  const cwd = resolve(context.options.cwd, fields.dir ?? '.');
  const toRecord = await recordCommand(context, fields);
  const own = new OwnRecord(recordsOf(context, fields.task_id), { command, cwd, limits: limitsIn(request) });
  const record = {
    ...toRecord,
    supervisor: own.current.supervisor,
    verify: verify || undefined,
    run_id: own.current.id,
    ran_in: fields.dir === undefined ? context.paths.stored(cwd) : undefined,
    despite_worker: override !== undefined,
  };
  const { stop, end } = context.lifetimes.begin(signal);
  try {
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
      own.update({ attempt: task.attempt });
      own.supersedeOthers();
      supervision = new Supervision(context, task, events, own);
    } catch (error) {
      if (!best_effort || hasCode(error, 'not_admitted')) throw error;
      recorded = notRecorded(messageOf(error));
    }

    const report = async (): Promise<WriteReport> => (await supervision?.report()) ?? recorded;
    const idle = idle_timeout ? new IdleLimit(context, fields.task_id, idle_timeout) : undefined;
    const ending = await runWorker({
      command,
      cwd,
      env: {
        WATCHER_TASK_ID: fields.task_id,
        WATCHER_ATTEMPT: own.current.attempt?.toString(),
        WATCHER_WORKSPACE: context.workspace.root,
        WATCHER_RESULT: supervision?.resultPath ?? devNull,
        WATCHER_TTY: tty ? fields.task_id : undefined,
        WATCHER_FEEDBACK: undefined,
      },
      attach,
      tty,
      timeoutMs: timeout,
      idle,
      run: { id: own.current.id, all: unfinishedRuns() },
      stop: AbortSignal.any([stop, own.cancelled]),
      onOutput: (chunk, stream) => supervision?.read(chunk, stream),
      async onSpawn(pid) {
        const worker = identifyProcess(pid);
        own.update({ worker, stage: 'running' });
        await supervision?.recordLaunch(worker);
        on_start?.(await report());
      },
      onEnd: async (ending, stopped) => supervision?.leaveMarkers(ending, stopped),
    });
    return {
      ...(await report()),
      exit_code: ending.exitCode,
      cause: 'cause' in ending ? ending.cause : null,
    };
  } finally {
    end();
    own.close();
  }
}
