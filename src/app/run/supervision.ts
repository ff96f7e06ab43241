import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { ClientSession } from '../../clients/command-line.js';
import { ClientOutput } from '../../clients/output/client-output.js';
import { SessionNotes } from '../../clients/session-notes.js';
import { decideCheckOut, decideResumption, isWaitingFor } from '../../domain/admission/decide-waiting.js';
import { decideLateEnd, decideWorkerEnd } from '../../domain/attempts/decide-observe.js';
import { classify } from '../../domain/detection/classify.js';
import { readSignals } from '../../domain/detection/file-signals.js';
import { failureDetails } from '../../domain/detection/read-marker.js';
import { causeOf, messageOf } from '../../domain/errors.js';
import type {
  Draft,
  LedgerEvent,
  Observation,
  RecordedProcess,
  WorkerRun,
} from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import { type MarkerToWrite, markersFor, type WorkerEnding } from '../../domain/run/run-ending.js';
import type { LedgerState } from '../../domain/state/state.js';
import { inPhase, reportsFailure } from '../../domain/tasks/phase.js';
import type { Task } from '../../domain/tasks/task.js';
import { ofAttempt } from '../../domain/tasks/task.js';
import { hasNewCommits, isBranchTask } from '../../domain/tasks/work.js';
import { localClock } from '../../system/clock.js';
import { BoundedLog } from '../../system/files/bounded-log.js';
import { inspectFile } from '../../system/files/task-file.js';
import { makeFolder } from '../../system/workspace/anchor.js';
import { shortPath } from '../../system/workspace/find-workspace.js';
import { prepareIgnoredFolder } from '../../system/workspace/ignored-folder.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import type { StartedSetup } from '../folder/site.js';
import { whyFoldersDiffer } from '../folder/worktree-plan.js';
import { heldBackPath, markerPath, maskMarker, writeMarker } from '../tasks/markers.js';
import { type WriteReport, writeReport } from '../tasks/write-report.js';
import { questionAtClose } from './closing-question.js';
import { CANCELLED, type OwnRecord } from './own-record.js';

/** Keeps the log, the process id and the markers of one `run`. A failure here is a warning, and the worker goes on. */
export class Supervision {
  readonly resultPath: string;
  /** The task, if its worker has met a usage limit and it now waits for the reset. */
  nextAttempt: Task | undefined;
  readonly #resumesAfterLimit: boolean;
  readonly #log: BoundedLog;
  readonly #output: ClientOutput;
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
    this.#output = new ClientOutput(new SessionNotes(task.id, record.current), (session) =>
      this.#recordSession(session),
    );
    this.#context = context;
    this.#task = task;
    this.#events = [...events];
    this.resultPath = markerPath(context, task, 'result');
    this.#logPath = logPathsOf(context.workspace, task.id).worker;
    this.#log = new BoundedLog(this.#logPath);
    try {
      prepareIgnoredFolder(context.workspace.logsDir);
      makeFolder(dirname(this.resultPath));
    } catch (error) {
      this.#warnings.push(`cannot create a folder for the worker's files: ${messageOf(error)}`);
    }
    this.#log.write(`[watcher: attempt ${task.attempt.number} started at ${context.env.now()}]\n`);
  }

  read(chunk: Buffer, stream: 'stdout' | 'stderr'): void {
    this.#log.write(chunk);
    this.#output.push(chunk, stream);
  }

  recordCheckOut(): Promise<void> {
    return this.#append('the checkout', () => decideCheckOut(this.#task, this.#context.env));
  }

  async recordSetup({ command, log, timeoutMs }: StartedSetup): Promise<void> {
    const { env, paths } = this.#context;
    this.#log.write(`[watcher: its worktree is being set up; that output is in ${log}]\n`);
    const setup = { command, log: paths.stored(log), timeout_ms: timeoutMs };
    await this.#append('the set-up', () => [
      { type: 'setup', ...ofAttempt(this.#task, env.now()), ...setup },
    ]);
  }

  async recordPrepared(): Promise<void> {
    if (this.#task.worker.setupUntilMs === undefined) return;
    const prepared = ofAttempt(this.#task, this.#context.env.now());
    await this.#append("the set-up's end", () => [{ type: 'prepared', ...prepared }]);
  }

  async recordLaunch(process: RecordedProcess): Promise<void> {
    const { env, paths } = this.#context;
    const { id: task_id, attempt } = this.#task;
    const launch = { task_id, attempt: attempt.number, process, log: paths.stored(this.#logPath) };
    await this.#append("the worker's process", () => [{ type: 'launch', at: env.now(), ...launch }]);
    const mismatch = whyFoldersDiffer(this.#context, this.#task, this.#record.current.cwd);
    if (mismatch) this.#warnings.push(mismatch);
  }

  /** At once, because a restart leaves no time for it at the end. */
  #recordSession({ client, id }: ClientSession): void {
    this.#record.update({ session: { client, id } });
    const session = {
      ...ofAttempt(this.#task, this.#context.env.now()),
      client,
      id: id.slice(0, LIMITS.nameChars),
    };
    void this.#append("the worker's session", () => [{ type: 'session', ...session }]);
  }

  /** The end of a run, in order: what the worker did, its markers, and with `--verify` the verdict. */
  async finish(ending: WorkerEnding, stopped: AbortSignal): Promise<void> {
    const { env } = this.#context;
    const loss = this.#context.anchor.loss();
    if (loss) this.#log.write(`[watcher: ${loss.cause}]\n`);
    this.#log.end(this.#whereNow(this.#logPath));
    if (await this.#hasMovedOn()) return;
    const task = this.#task;
    const { outcome, worker } = this.#output.finish(ending, localClock(env.now()));
    // Before the markers, so that whoever waits for those never judges without it.
    this.#keepSession(worker, ending);
    if (worker || isBranchTask(task))
      await this.#recordEnd((latest) =>
        latest.attempt.number === task.attempt.number ? decideWorkerEnd(latest, worker, env) : [],
      );
    if ((task.closure || loss) && this.#record.isCancelled()) return;

    // The worker is gone, so a result that does not parse is not being written any more.
    const facts = { ...env.factsOf(task), nowMs: Number.POSITIVE_INFINITY };
    if (loss) facts.files = facts.files.map((file) => inspectFile(file, this.#whereNow(file.path)));
    const { signals, missingArtifacts } = readSignals(task, facts);
    const envelope = signals.get('failure');
    if (envelope) maskMarker(this.#context, task, envelope.path);
    const markers = markersFor(ending, outcome, {
      signals: new Set(signals.keys()),
      missingArtifacts,
      hasCommits: hasNewCommits(task, facts.branch?.work),
      question: outcome?.stream?.hasWritten
        ? undefined
        : await questionAtClose(this.#context, task, outcome?.message),
    });
    if (this.#resumesAfterLimit && !loss && ending.end.kind === 'exited') {
      const ours = markers.find(({ marker }) => marker === 'failure')?.content;
      await this.#waitIfLimited(envelope ? failureDetails(envelope) : ours);
      if (this.nextAttempt) return;
    }

    const done = markers.find(({ marker }) => marker === 'done');
    const getsVerdict = task.worker.verifies && !loss && (done !== undefined || signals.has('done'));
    for (const marker of markers) if (!getsVerdict || marker !== done) this.#write(marker);
    if (getsVerdict) await this.#judgeBefore(done, stopped);
  }

  /**
   * The done marker wakes whoever waits, so it must come after the verdict. But a newer marker outdates a verdict. So
   * it is written under another name, judged there, and then renamed, which keeps its date.
   */
  async #judgeBefore(done: MarkerToWrite | undefined, signal: AbortSignal): Promise<void> {
    const context = this.#context;
    const path = markerPath(context, this.#task, 'done');
    const heldBack = heldBackPath(context, this.#task);
    if (done) this.#write(done, heldBack);
    try {
      await this.#refresh();
      const task = this.#task;
      const now = context.env.factsOf(task);
      const files = now.files.map((file) =>
        done && file.role === 'done' ? inspectFile(file, heldBack) : file,
      );
      const facts = { ...now, files, process: 'gone' } as const;
      const { seen } = classify(task, facts, context.env.stallAfterMs);
      if (task.closure || inPhase(task, seen).judge === 'no' || reportsFailure(seen)) return;
      const { hashedArtifacts, investigate } = await import('../gate/investigate.js');
      const { decideVerdict } = await import('../../domain/gate/decide-adjudicate.js');
      const onTurn = (waits: boolean): Promise<void> =>
        this.#append('its check', () => [{ type: 'submit', ...ofAttempt(task, context.env.now()), waits }]);
      const judgement = await investigate(context, task, { facts, signal, onTurn });
      const artifacts = await hashedArtifacts(context, judgement);
      await this.#append('the verdict', (state) => decideVerdict(state, judgement, artifacts, context.env));
    } catch (error) {
      this.#warnings.push(`no verdict was stored: ${messageOf(error)}`);
    } finally {
      const held = this.#whereNow(heldBack);
      if (signal.reason === CANCELLED) rmSync(held, { force: true });
      else if (existsSync(held)) renameSync(held, this.#whereNow(path));
      // The check has cleaned it away.
      else if (done) this.#write(done);
    }
  }

  /** Whether a later attempt has begun, which this worker must not finish. The ledger is then told of its end. */
  async #hasMovedOn(): Promise<boolean> {
    const { number: attempt, dispatchedAt } = this.#task.attempt;
    await this.#refresh();
    const task = this.#task;
    // A restore can give the same attempt another number.
    if (task.attempt.number === attempt || task.attempt.dispatchedAt === dispatchedAt) return false;
    this.#warnings.push(`no marker was written: "${task.id}" has moved on to attempt ${task.attempt.number}`);
    await this.#recordEnd((latest) => decideLateEnd(latest, attempt, this.#context.env));
    return true;
  }

  #write({ marker, content }: MarkerToWrite, path = markerPath(this.#context, this.#task, marker)): void {
    const cause = this.#context.anchor.loss()?.cause;
    const reason = cause && 'reason' in content ? { reason: `${cause}; ${content.reason}` } : {};
    try {
      writeMarker(this.#context, this.#task, marker, { ...content, ...reason }, this.#whereNow(path));
    } catch (error) {
      this.#warnings.push(`cannot write ${path}: ${causeOf(error)}`);
    }
  }

  /** Files follow a workspace that is renamed under its worker. */
  #whereNow(path: string): string {
    const { anchor, workspace } = this.#context;
    const { root } = workspace;
    return resolve(anchor.loss()?.movedTo ?? root, shortPath(root, resolve(root, path)));
  }

  /** A client that exits without naming a session may have failed to find the old one, so that is not tried again. */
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
    if (isWaitingFor(this.#task, run)) this.nextAttempt = this.#task;
  }

  #recordEnd(decide: (task: Task, state: LedgerState) => Draft[]): Promise<void> {
    return this.#append('what the worker did', (state) => {
      const task = state.task(this.#task.id);
      return task ? decide(task, state) : [];
    });
  }

  async #append(what: string, decide: (state: LedgerState) => Draft[]): Promise<void> {
    try {
      this.#events.push(...(await this.#context.ledger.update(decide)).events);
    } catch (error) {
      this.#warnings.push(`${what} was not recorded: ${messageOf(error)}`);
    }
    await this.#refresh();
  }

  async report(): Promise<WriteReport> {
    const report = await writeReport(this.#context, [...this.#events], [this.#task]);
    return {
      ...report,
      warnings: [
        ...report.warnings,
        ...this.#warnings,
        ...[this.#context.anchor.loss()?.cause, this.#log.problem, this.#record.problem].flatMap(
          (problem) => problem ?? [],
        ),
      ],
    };
  }

  /** If the ledger cannot be read just now, the task as we last knew it will do. */
  async #refresh(): Promise<void> {
    const known = this.#task;
    const found = await this.#context.ledger.view((state) => state.task(known.id)).catch(() => undefined);
    // A ledger that began afresh knows the task only from its launch, without its expected paths.
    this.#task =
      found &&
      (found.worker.supervisor ||
        found.attempt.number > known.attempt.number ||
        found.review ||
        found.closure)
        ? found
        : known;
  }
}
