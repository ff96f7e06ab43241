import { devNull } from 'node:os';
import * as z from 'zod/mini';
import type { ClientSession } from '../../clients/command-line.js';
import { SessionNotes } from '../../clients/session-notes.js';
import { hasLostSession, withFeedback } from '../../clients/with-feedback.js';
import { decideRunOrWait } from '../../domain/admission/decide-waiting.js';
import { decideRun, type RecordCommand } from '../../domain/attempts/decide-attempt.js';
import { hasCode, messageOf } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { Waiting } from '../../domain/ledger/events.js';
import type { ProcessEnd } from '../../domain/run/run-ending.js';
import type { Task } from '../../domain/tasks/task.js';
import { isExpectedArtifact } from '../../domain/tasks/task-files.js';
import { identifyProcess } from '../../system/processes/process.js';
import { runWorker } from '../../system/processes/worker.js';
import { unfinishedRuns } from '../../system/workspace/run-records.js';
import { AFTER_THE_LIMIT, paragraphs, rewriteNotice } from '../../views/feedback.js';
import type { Context } from '../context.js';
import { folderEnv } from '../folder/environment.js';
import type { StartedSetup } from '../folder/site.js';
import { type DispatchOptions, dispatch } from '../tasks/dispatch.js';
import { recordsOf, refuseSecondWorker } from '../tasks/living-workers.js';
import { writeMarker } from '../tasks/markers.js';
import { notRecorded } from '../tasks/record.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { IdleLimit } from './idle-limit.js';
import type { RunWorktree } from './in-worktree.js';
import { limitFields, type RunLimits, type RunOptions } from './options.js';
import { OwnRecord } from './own-record.js';
import { Supervision } from './supervision.js';
import { type Progress, STOPPED_WAITING, waitingRoomOf } from './waiting.js';

export interface RunReport extends WriteReport {
  /** The command's, 128 plus a signal's number, 124 for the timeout, or 126 or 127 if it could not start. */
  exit_code: number;
  /** Why the command did not start, or did not end by itself. */
  cause: string | null;
}

/** What `run` or `retry` has made of its request. */
export interface Job {
  readonly dispatch: RecordCommand;
  readonly command: readonly string[];
  readonly cwd: string;
  /** The worktree around `cwd`, if it is ours to prepare. */
  readonly worktree?: RunWorktree;
  readonly limits: RunLimits;
  /** Its line's, if it came in a list. */
  readonly prompt?: string;
  readonly interruptions?: number;
  readonly feedback?: string;
  /** The session in which an agent client is to hear the feedback. */
  readonly session?: ClientSession;
  readonly options: RunOptions & { readonly best_effort?: boolean };
  /** Hears what it waits for, each time that the breakers have been asked. */
  readonly whileWaiting?: (waiting: Waiting) => void;
}

/** A job that is under way. It has no process of its own, so one process can hold many. */
export interface Run {
  readonly context: Context;
  readonly job: Job;
  readonly limits: z.infer<typeof limitsSchema>;
  readonly record: OwnRecord;
  readonly stop: AbortSignal;
  end(): void;
}

const MOST_RESUMPTIONS = 3;
/** As for a worker that SIGTERM has ended. */
const EXIT_STOPPED_WAITING = 143;

const limitsSchema = z.object(limitFields);

/** Records the dispatch, waits for the breakers if it is to, and sees the worker to its end. */
export async function runJob(context: Context, job: Job): Promise<RunReport> {
  const run = beginRun(context, job, 'starting');
  try {
    return await dispatchAndRun(run);
  } finally {
    run.end();
  }
}

/** Leaves in the host's record all that `resume` needs, before the ledger hears of the run. */
export function beginRun(context: Context, job: Job, stage: 'starting' | 'waiting'): Run {
  const { command, cwd, prompt, session, interruptions, worktree, options } = job;
  const limits = field.validate(limitsSchema, job.limits);
  const what = { command, cwd, prompt, session, interruptions, stage, limits: job.limits };
  const record = new OwnRecord(recordsOf(context, job.dispatch.task_id), {
    ...what,
    unmade: worktree?.unmade,
    isDetached: options.detached,
  });
  record.keepFeedback(job.feedback);
  const lifetime = context.lifetimes.begin(options.signal);
  const end = (): void => {
    lifetime.end();
    record.close();
    waitingRoomOf(context).ring();
  };
  return { context, job, limits, record, stop: AbortSignal.any([lifetime.stop, record.cancelled]), end };
}

/** The dispatch comes before the launch, so that no worker runs that the ledger has refused. */
async function dispatchAndRun(run: Run): Promise<RunReport> {
  const { context, job, record } = run;
  const { override, when_admitted, best_effort } = job.options;
  const command = { ...job.dispatch, ...record.inLedger, despite_worker: override !== undefined };
  const waits = when_admitted === true && override === undefined;
  const decide: DispatchOptions['decide'] = (state, ...rest) => {
    const drafts = (waits ? decideRunOrWait : decideRun)(state, ...rest);
    // Again, because another may have started while the worktree was made or the delivery judged.
    if (drafts.length > 0 && override === undefined)
      refuseSecondWorker(context, state.task(command.task_id) ?? { id: command.task_id });
    return drafts;
  };
  let recorded: Progress;
  try {
    recorded = await dispatch(context, command, { decide, askBreakers: !waits, override });
  } catch (error) {
    if (!best_effort || hasCode(error, 'not_admitted') || hasCode(error, 'already_running')) throw error;
    const report = notRecorded(messageOf(error));
    return withEnding(withWarningsOf(job, report), await launch(run, async () => report));
  }

  const report = await writeReport(context, recorded.events, [recorded.task]);
  if (recorded.events.length > 0) return runAttempt(run, recorded, 0);
  const warnings = [...report.warnings, 'not run: its key has been used before'];
  return { ...report, warnings, exit_code: 0, cause: null };
}

/** With `when_admitted`, a usage limit leads to a further attempt. */
export async function runAttempt(
  run: Run,
  { task, events }: Progress,
  resumptions: number,
): Promise<RunReport> {
  const { context, job, record } = run;
  const feedback = paragraphs(job.feedback, resumptions > 0 && AFTER_THE_LIMIT) || undefined;
  record.update({
    attempt: task.attempt.number,
    worker: undefined,
    hasSucceeded: undefined,
    stage: task.worker.waiting ? 'waiting' : 'starting',
  });
  record.supersedeOthers();
  record.keepFeedback(feedback);
  if (task.worker.waiting) {
    if (events.length > 0) job.options.on_wait?.(await writeReport(context, events, [task]));
    const waited = await waitingRoomOf(context).wait(task, { ...run, whileWaiting: job.whileWaiting });
    [task, events] = [waited.task, [...events, ...waited.events]];
    if (waited.gaveUp === STOPPED_WAITING) {
      record.update({ stage: 'interrupted' });
      writeMarker(context, task, 'crash', { reason: waited.gaveUp, cause: 'interrupted' });
    }
    if (waited.gaveUp !== undefined) {
      const report = await writeReport(context, events, [task]);
      return { ...report, exit_code: EXIT_STOPPED_WAITING, cause: waited.gaveUp };
    }
    record.update({ stage: 'starting' });
  }

  const resumesAfterLimit = job.options.when_admitted === true && resumptions < MOST_RESUMPTIONS;
  const supervision = new Supervision(context, task, events, record, { resumesAfterLimit });
  const told = feedback && paragraphs(feedback, rewriteNotice(leftArtifacts(context, task)));
  const ending = await launch(run, () => supervision.report(), supervision, told);
  if ('by' in ending && ending.by === 'interrupted') record.update({ stage: 'interrupted' });
  const report = await supervision.report();
  const next = supervision.nextAttempt;
  return next
    ? runAttempt(run, { task: next, events: report.events }, resumptions + 1)
    : withEnding(withWarningsOf(job, report), ending);
}

/** Under `best_effort` a worker may have no task in the ledger, and so no supervision. */
async function launch(
  run: Run,
  report: () => Promise<WriteReport>,
  supervision?: Supervision,
  feedback?: string,
): Promise<ProcessEnd> {
  const { context, job, limits, record, stop } = run;
  const { command, cwd, worktree, dispatch, options } = job;
  const onSetUp = async (started: StartedSetup): Promise<void> => {
    // So that `cancel` finds it if this process is killed.
    record.noteLeft([identifyProcess(started.pid)]);
    await supervision?.recordSetup(started);
  };
  const onCheckOut = async (): Promise<void> => {
    await supervision?.recordCheckOut();
    record.update({ unmade: undefined });
  };
  const unready =
    worktree &&
    (await (
      await import('./in-worktree.js')
    ).setUpWorktree(context, worktree, {
      ...options,
      signal: stop,
      onSetUp,
      onCheckOut: record.current.unmade && onCheckOut,
    }));
  if (unready) {
    await supervision?.finish({ end: unready, stdout: '', stderr: '' }, stop);
    return unready;
  }
  await supervision?.recordPrepared();

  const { id, attempt } = record.current;
  const session = new SessionNotes(dispatch.task_id, record.current).resumed;
  const { timeout, idle_timeout, tty } = limits;
  let startsAfresh = false;
  const end = await runWorker({
    command: (feedback && withFeedback(command, feedback, session)) || command,
    cwd,
    env: {
      ...(await folderEnv(cwd)),
      WATCHER_TASK_ID: dispatch.task_id,
      WATCHER_ATTEMPT: attempt?.toString(),
      WATCHER_WORKSPACE: context.workspace.root,
      WATCHER_RESULT: supervision?.resultPath ?? devNull,
      WATCHER_PROMPT: job.prompt,
      WATCHER_TTY: tty ? dispatch.task_id : undefined,
      WATCHER_FEEDBACK: record.keepFeedback(feedback),
    },
    attach: options.attach === true,
    tty,
    timeoutMs: timeout,
    idle: idle_timeout ? new IdleLimit(context, dispatch.task_id, idle_timeout) : undefined,
    run: {
      id,
      all: unfinishedRuns(),
      onLeft: (left) => record.noteLeft(left),
      onSuccess: () => record.update({ hasSucceeded: true }),
    },
    stop,
    onOutput: (chunk, stream) => supervision?.read(chunk, stream),
    async onSpawn(pid) {
      const worker = identifyProcess(pid);
      record.update({ worker, stage: 'running' });
      await supervision?.recordLaunch(worker);
      options.on_start?.(withWarningsOf(job, await report()));
    },
    async onEnd(ending, stopped) {
      startsAfresh = session !== undefined && !stopped.aborted && hasLostSession(command, ending);
      if (!startsAfresh) await supervision?.finish(ending, stopped);
    },
  });
  if (!startsAfresh) return end;
  record.update({ session: undefined, worker: undefined, stage: 'starting' });
  return launch(run, report, supervision, feedback);
}

function leftArtifacts({ paths }: Context, { assignment, attempt: { leftovers } }: Task): string[] {
  return assignment.expect
    .filter((path) => isExpectedArtifact(path) && leftovers.some((leftover) => leftover.path === path))
    .map((path) => paths.absolute(path));
}

function withWarningsOf<Report extends WriteReport>({ worktree }: Job, report: Report): Report {
  return { ...report, warnings: [...(worktree?.warnings ?? []), ...report.warnings] };
}

function withEnding(report: WriteReport, ending: ProcessEnd): RunReport {
  return { ...report, exit_code: ending.exitCode, cause: 'cause' in ending ? ending.cause : null };
}
