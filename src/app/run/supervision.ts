import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { ClientOutput } from '../../clients/output/client-output.js';
import { decideResumption, isWaitingFor } from '../../domain/admission/decide-waiting.js';
import { isBranchTask } from '../../domain/branch/work.js';
import { failureDetails } from '../../domain/detection/read-marker.js';
import { causeOf, messageOf } from '../../domain/errors.js';
import type {
  Draft,
  LedgerEvent,
  Observation,
  RecordedProcess,
  WorkerRun,
} from '../../domain/ledger/events.js';
import type { LedgerState } from '../../domain/ledger/state.js';
import { decideLateEnd, decideWorkerEnd } from '../../domain/run/decide-worker-end.js';
import { type MarkerToWrite, markersFor, type WorkerEnding } from '../../domain/run/run-ending.js';
import type { Task } from '../../domain/tasks/task.js';
import { localClock } from '../../system/clock.js';
import { BoundedLog } from '../../system/files/bounded-log.js';
import { maskInPlace } from '../../system/own-secrets.js';
import { prepareIgnoredFolder } from '../../system/workspace/ignored-folder.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import { whyFoldersDiffer } from '../branch/hand-out.js';
import type { Context } from '../context.js';
import { markerPath, writeMarker } from '../tasks/markers.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { leftBehind } from './left-behind.js';
import type { OwnRecord } from './own-record.js';

/** Keeps the log, the process id and the markers of one `run`. A failure here is a warning, and the worker goes on. */
export class Supervision {
  readonly resultPath: string;
  /** The task, if its worker has met a usage limit and it now waits for the reset. */
  nextAttempt: Task | undefined;
  readonly #resumesAfterLimit: boolean;
  readonly #log: BoundedLog;
  readonly #output = new ClientOutput();
  readonly #context: Context;
  readonly #record: OwnRecord;
  readonly #logPath: string;
  readonly #events: LedgerEvent[];
  readonly #warnings: string[] = [];
  #task: Task;

  constructor(
    context: Context,
    task: Task,
    events: readonly LedgerEvent[],
    record: OwnRecord,
    { resumesAfterLimit }: { resumesAfterLimit: boolean },
  ) {
    this.#resumesAfterLimit = resumesAfterLimit;
    this.#record = record;
    this.#context = context;
    this.#task = task;
    this.#events = [...events];
    this.resultPath = markerPath(context, task, 'result');
    this.#logPath = logPathsOf(context.workspace, task.id).worker;
    const mismatch = whyFoldersDiffer(context, task, record.current.cwd);
    if (mismatch) this.#warnings.push(mismatch);
    this.#log = new BoundedLog(this.#logPath);
    try {
      prepareIgnoredFolder(context.workspace.logsDir);
      mkdirSync(dirname(this.resultPath), { recursive: true });
    } catch (error) {
      this.#warnings.push(`cannot create a folder for the worker's files: ${messageOf(error)}`);
    }
    this.#log.write(`[watcher: attempt ${task.attempt} started at ${context.env.now()}]\n`);
  }

  read(chunk: Buffer, stream: 'stdout' | 'stderr'): void {
    this.#log.write(chunk);
    this.#output.push(chunk, stream);
  }

  async recordLaunch(process: RecordedProcess): Promise<void> {
    const { id: task_id, attempt } = this.#task;
    const launch = {
      task_id,
      attempt,
      process,
      log: this.#context.paths.stored(this.#logPath),
    };
    try {
      const { events } = await this.#context.ledger.update(() => [
        { type: 'launch', at: this.#context.env.now(), ...launch },
      ]);
      this.#events.push(...events);
      await this.#refresh();
    } catch (error) {
      this.#warnings.push(`the worker's process was not recorded: ${messageOf(error)}`);
    }
  }

  async leaveMarkers(ending: WorkerEnding, stopped: AbortSignal): Promise<void> {
    this.#log.end();
    if (await this.#hasMovedOn()) return;
    const task = this.#task;
    const { outcome, worker } = this.#output.finish(ending, localClock(this.#context.env.now()));
    // Before the markers, so that whoever waits for those never judges without it.
    this.#keepSession(worker, ending);
    if (worker || isBranchTask(task)) {
      await this.#recordEnd((latest) =>
        latest.attempt === task.attempt ? decideWorkerEnd(latest, worker, this.#context.env) : [],
      );
    }
    if (task.closure && this.#record.isCancelled()) return;

    const left = await leftBehind(this.#context, task, outcome);
    if (left.envelope) maskInPlace(this.#context.paths.absolute(left.envelope.path));
    const markers = markersFor(ending, outcome, left);
    if (this.#resumesAfterLimit && ending.end.kind === 'exited') {
      const ours = markers.find(({ marker }) => marker === 'failure')?.content;
      await this.#waitIfLimited(left.envelope ? failureDetails(left.envelope) : ours);
      if (this.nextAttempt) return;
    }
    const done = markers.find(({ marker }) => marker === 'done');
    const isJudged = task.runVerifies && (done !== undefined || left.signals.has('done'));
    for (const marker of markers) if (!isJudged || marker !== done) this.#write(marker);
    if (isJudged) await this.#judge(done?.content, stopped);
  }

  /** Whether a later attempt has begun, which this worker must not finish. The ledger is then told of its end. */
  async #hasMovedOn(): Promise<boolean> {
    const { attempt, dispatchedAt } = this.#task;
    await this.#refresh();
    const task = this.#task;
    // A restore can give the same attempt another number.
    if (task.attempt === attempt || task.dispatchedAt === dispatchedAt) return false;
    this.#warnings.push(`no marker was written: "${task.id}" has moved on to attempt ${task.attempt}`);
    await this.#recordEnd((latest) => decideLateEnd(latest, attempt, this.#context.env));
    return true;
  }

  #write({ marker, content }: MarkerToWrite): void {
    try {
      writeMarker(this.#context, this.#task, marker, content);
    } catch (error) {
      this.#warnings.push(`cannot write ${markerPath(this.#context, this.#task, marker)}: ${causeOf(error)}`);
    }
  }

  async #judge(done: object | undefined, stopped: AbortSignal): Promise<void> {
    try {
      const { judgeAtEnd } = await import('./judge-at-end.js');
      await this.#refresh();
      this.#events.push(...(await judgeAtEnd(this.#context, this.#task, done, stopped)));
      await this.#refresh();
    } catch (error) {
      this.#warnings.push(`no verdict was stored: ${messageOf(error)}`);
    }
  }

  /** A client that has ended by itself and named no session may have lost the one that it was to resume. */
  #keepSession(worker: WorkerRun | undefined, { end }: WorkerEnding): void {
    if (worker?.session) this.#record.update({ session: { client: worker.client, id: worker.session } });
    else if (end.kind === 'exited') this.#record.update({ session: undefined });
  }

  async #waitIfLimited({
    kind,
    kind_from_cause,
    reason,
    exit_code,
    cause,
    retry_at,
  }: Observation['failure'] = {}): Promise<void> {
    if (cause !== 'usage_limit') return;
    const failure = { kind, kind_from_cause, reason, exit_code, cause, retry_at };
    const run = this.#record.dispatchOf(this.#task);
    await this.#recordEnd((_, state) => decideResumption(state, run, failure, this.#context.env));
    await this.#refresh();
    if (isWaitingFor(this.#task, run)) this.nextAttempt = this.#task;
  }

  async #recordEnd(decide: (task: Task, state: LedgerState) => Draft[]): Promise<void> {
    try {
      const { events } = await this.#context.ledger.update((state) => {
        const task = state.task(this.#task.id);
        return task ? decide(task, state) : [];
      });
      this.#events.push(...events);
    } catch (error) {
      this.#warnings.push(`what the worker did was not recorded: ${messageOf(error)}`);
    }
  }

  async report(): Promise<WriteReport> {
    const report = await writeReport(this.#context, [...this.#events], [this.#task]);
    return {
      ...report,
      warnings: [
        ...report.warnings,
        ...this.#warnings,
        ...[this.#log.problem, this.#record.problem].flatMap((problem) => problem ?? []),
      ],
    };
  }

  /** If the ledger cannot be read just now, the task as we last knew it will do. */
  async #refresh(): Promise<void> {
    const known = this.#task;
    const found = await this.#context.ledger.view((state) => state.task(known.id)).catch(() => undefined);
    // A ledger that began afresh knows the task only from its launch, without its expected paths.
    this.#task =
      found && (found.supervisor || found.attempt > known.attempt || found.verdict) ? found : known;
  }
}
