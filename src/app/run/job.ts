import { devNull } from 'node:os';
import * as z from 'zod/mini';
import { type ClientSession, withFeedback } from '../../clients/with-feedback.js';
import { decideRunOrWait } from '../../domain/admission/decide-waiting.js';
import { hasCode, messageOf } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import type { ProcessEnd } from '../../domain/run/run-ending.js';
import { decideRun, type RecordCommand } from '../../domain/tasks/decide-attempt.js';
import type { Task } from '../../domain/tasks/task.js';
import { isExpectedArtifact } from '../../domain/tasks/task-files.js';
import { identifyProcess } from '../../system/processes/process.js';
import { runWorker } from '../../system/processes/worker.js';
import { unfinishedRuns } from '../../system/workspace/run-records.js';
import { AFTER_THE_LIMIT, paragraphs, rewriteNotice } from '../../views/feedback.js';
import type { Context } from '../context.js';
import { notRecorded } from '../tasks/best-effort.js';
import { dispatch } from '../tasks/dispatch.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { IdleLimit } from './idle-limit.js';
import { limitFields, type RunLimits } from './limits.js';
import { recordsOf } from './living-workers.js';
import { OwnRecord } from './own-record.js';
import type { RunOptions } from './run-options.js';
import { Supervision } from './supervision.js';
import { waitForAdmission } from './waiting.js';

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
  readonly limits: RunLimits;
  readonly feedback?: string;
  /** The session in which an agent client is to hear the feedback. */
  readonly session?: ClientSession;
  readonly options: RunOptions & { readonly best_effort?: boolean };
}

const MOST_RESUMPTIONS = 3;
/** As for a worker that SIGTERM has ended. */
const EXIT_STOPPED_WAITING = 143;

const limitsSchema = z.object(limitFields);

/** Records the dispatch, waits for the breakers if it is to, and sees the worker to its end. */
export async function runJob(context: Context, job: Job): Promise<RunReport> {
  const { command, cwd, limits, session, options } = job;
  const what = { command, cwd, limits, session, isDetached: options.detached };
  const record = new OwnRecord(recordsOf(context, job.dispatch.task_id), what);
  const { stop, end } = context.lifetimes.begin(options.signal);
  try {
    return await new Runner(context, job, record, AbortSignal.any([stop, record.cancelled])).run();
  } finally {
    end();
    record.close();
  }
}

class Runner {
  readonly #context: Context;
  readonly #job: Job;
  readonly #limits: z.infer<typeof limitsSchema>;
  readonly #record: OwnRecord;
  readonly #stop: AbortSignal;

  constructor(context: Context, job: Job, record: OwnRecord, stop: AbortSignal) {
    this.#context = context;
    this.#job = job;
    this.#limits = field.validate(limitsSchema, job.limits);
    this.#record = record;
    this.#stop = stop;
  }

  async run(): Promise<RunReport> {
    const { override, when_admitted, best_effort } = this.#job.options;
    const command = {
      ...this.#job.dispatch,
      ...this.#record.inLedger,
      despite_worker: override !== undefined,
    };
    const waits = when_admitted === true && override === undefined;
    let recorded: { events: LedgerEvent[]; task: Task };
    try {
      // Before the launch, so that no worker runs that the ledger has refused.
      const decide = waits ? decideRunOrWait : decideRun;
      recorded = await dispatch(this.#context, command, { decide, askBreakers: !waits, override });
    } catch (error) {
      if (!best_effort || hasCode(error, 'not_admitted')) throw error;
      const report = notRecorded(messageOf(error));
      return withEnding(report, await this.#runWorker(undefined, undefined, async () => report));
    }

    const report = await writeReport(this.#context, recorded.events, [recorded.task]);
    if (recorded.events.length > 0) return this.#runAttempts(recorded.task, recorded.events);
    const warnings = [...report.warnings, 'not run: its key has been used before'];
    return { ...report, warnings, exit_code: 0, cause: null };
  }

  /** One attempt, and with `when_admitted` a further one after each usage limit. */
  async #runAttempts(first: Task, dispatched: LedgerEvent[]): Promise<RunReport> {
    const [context, record, { options }] = [this.#context, this.#record, this.#job];
    let [task, events] = [first, dispatched];
    for (let resumptions = 0; ; resumptions++) {
      const feedback = paragraphs(this.#job.feedback, resumptions > 0 && AFTER_THE_LIMIT) || undefined;
      record.update({
        attempt: task.attempt,
        worker: undefined,
        stage: task.waiting ? 'waiting' : 'starting',
      });
      record.supersedeOthers();
      if (task.waiting) {
        record.keepFeedback(feedback);
        options.on_wait?.(await writeReport(context, events, [task]));
        const waited = await waitForAdmission(context, task, record, this.#stop);
        [task, events] = [waited.task, [...events, ...waited.events]];
        if (waited.gaveUp !== undefined) {
          const report = await writeReport(context, events, [task]);
          return { ...report, exit_code: EXIT_STOPPED_WAITING, cause: waited.gaveUp };
        }
      }

      const resumesAfterLimit = options.when_admitted === true && resumptions < MOST_RESUMPTIONS;
      const supervision = new Supervision(context, task, events, record, { resumesAfterLimit });
      const told = feedback && paragraphs(feedback, rewriteNotice(this.#leftArtifacts(task)));
      const ending = await this.#runWorker(supervision, told, () => supervision.report());
      const report = await supervision.report();
      if (!supervision.nextAttempt) return withEnding(report, ending);
      [task, events] = [supervision.nextAttempt, report.events];
    }
  }

  #runWorker(
    supervision: Supervision | undefined,
    feedback: string | undefined,
    report: () => Promise<WriteReport>,
  ): Promise<ProcessEnd> {
    const { command, cwd, dispatch, options } = this.#job;
    const record = this.#record;
    const { id, attempt, session } = record.current;
    const { timeout, idle_timeout, tty } = this.#limits;
    return runWorker({
      command: (feedback && withFeedback(command, feedback, session)) || command,
      cwd,
      env: {
        WATCHER_TASK_ID: dispatch.task_id,
        WATCHER_ATTEMPT: attempt?.toString(),
        WATCHER_WORKSPACE: this.#context.workspace.root,
        WATCHER_RESULT: supervision?.resultPath ?? devNull,
        WATCHER_TTY: tty ? dispatch.task_id : undefined,
        WATCHER_FEEDBACK: record.keepFeedback(feedback),
      },
      attach: options.attach === true,
      tty,
      timeoutMs: timeout,
      idle: idle_timeout ? new IdleLimit(this.#context, dispatch.task_id, idle_timeout) : undefined,
      run: { id, all: unfinishedRuns() },
      stop: this.#stop,
      onOutput: (chunk, stream) => supervision?.read(chunk, stream),
      async onSpawn(pid) {
        const worker = identifyProcess(pid);
        record.update({ worker, stage: 'running' });
        await supervision?.recordLaunch(worker);
        options.on_start?.(await report());
      },
      onEnd: async (ending, stopped) => supervision?.leaveMarkers(ending, stopped),
    });
  }

  #leftArtifacts({ assignment, leftovers }: Task): string[] {
    return assignment.expect
      .filter((path) => isExpectedArtifact(path) && leftovers.some((leftover) => leftover.path === path))
      .map((path) => this.#context.paths.absolute(path));
  }
}

function withEnding(report: WriteReport, ending: ProcessEnd): RunReport {
  return { ...report, exit_code: ending.exitCode, cause: 'cause' in ending ? ending.cause : null };
}
