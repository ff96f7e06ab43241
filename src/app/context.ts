import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { horizonOf } from '../domain/admission/hold-horizon.js';
import type { Policy } from '../domain/admission/policy.js';
import { policyOf } from '../domain/config/config.js';
import type { DecisionEnv } from '../domain/decision-env.js';
import { type Classification, classify, classifyClosed } from '../domain/detection/classify.js';
import type { Facts } from '../domain/detection/facts.js';
import { factsElsewhere, isTraceOf, otherHostOf } from '../domain/hosts/hosts.js';
import { damageWarnings } from '../domain/ledger/damage.js';
import type { EmptyScope } from '../domain/ledger/events.js';
import type { LedgerState, OpenState } from '../domain/ledger/state.js';
import type { Task } from '../domain/tasks/task.js';
import { filesOf } from '../domain/tasks/task-files.js';
import { isoTime } from '../domain/time.js';
import { StateCache } from '../store/cache/state-cache.js';
import type { Store } from '../store/store.js';
import { findArrival } from '../system/files/arrival.js';
import { birthOf, inspectFile } from '../system/files/task-file.js';
import { forAMoment } from '../system/for-a-moment.js';
import { branchTip, findCheckout, worktreesByBranch } from '../system/git/checkout.js';
import { LocalHost } from '../system/host.js';
import { mayBeOfThisBoot, stateOfProcesses } from '../system/processes/process.js';
import { cleanedAtMs, prepareCopyFolder } from '../system/workspace/copy-folder.js';
import { prepareIgnoredFolder } from '../system/workspace/ignored-folder.js';
import { prepareWorkspace } from '../system/workspace/prepare-workspace.js';
import { assertWorkspaceExists, shortPath, type Workspace } from '../system/workspace/workspace.js';
import { type Places, type TaskStatus, taskStatus } from '../views/task-status.js';
import { Ledger, type LedgerOptions } from './ledger/ledger.js';
import { lossesOf, lossWarnings } from './ledger/losses.js';
import type { LedgerListener } from './ledger/replica.js';
import { Outbox } from './outbox/outbox.js';

/** How far one step of some long work has come. Its last report has a `share` of 1. */
export interface Progress {
  step: string;
  share: number;
}

export interface ContextOptions {
  readonly cwd: string;
  readonly onProgress?: (progress: Progress) => void;
  readonly runsChecks?: boolean;
  readonly program?: string;
  /** When a read that has to rebuild the cache gives up. */
  readonly untilMs?: number;
}

/** The clock can be set back this far before the cache has to be rebuilt. */
const CLOCK_SETBACK_MS = 3_600_000;

/** What the use cases share: one workspace, its store, and the real world that decisions look at. */
export class Context implements DecisionEnv {
  readonly workspace: Workspace;
  readonly store: Store;
  /** What the caller's relative paths are relative to. */
  readonly cwd: string;
  readonly ledger: Ledger;
  readonly outbox: Outbox;
  readonly host: LocalHost;
  readonly eventsDir: string;
  readonly stallAfterMs: number;
  readonly onProgress: ContextOptions['onProgress'];
  readonly runsChecks: boolean;
  /** How the commands that are offered begin. */
  readonly program: string;
  readonly #cache: StateCache;
  readonly #cleanedAtMs = forAMoment(() => cleanedAtMs(this.workspace));
  /** Made late, because the first one costs a process 3 ms. */
  #disposal: AbortController | undefined;
  #isDisposed = false;

  constructor(
    workspace: Workspace,
    store: Store,
    { cwd, onProgress, runsChecks = true, program = 'watcher', untilMs }: ContextOptions,
  ) {
    this.workspace = workspace;
    this.store = store;
    this.cwd = cwd;
    this.host = new LocalHost(workspace, store.shared !== undefined);
    this.onProgress = onProgress;
    this.runsChecks = runsChecks;
    this.program = program;
    this.#cache = new StateCache({
      cacheDir: workspace.cacheDir,
      location: store.location,
      prepare: () => prepareIgnoredFolder(workspace.cacheDir),
      horizon: () => horizonOf(workspace.config, Date.now() - CLOCK_SETBACK_MS),
    });
    this.ledger = this.newLedger({ untilMs });
    this.outbox = new Outbox(this);
    this.eventsDir = this.stored(workspace.eventsDir);
    this.stallAfterMs = workspace.config.stall_after;
  }

  get policy(): Policy {
    return policyOf(this.workspace);
  }

  /** One apart from the shared one. Close it after use. */
  newLedger(options: LedgerOptions): Ledger {
    const beforeWrite = (startMs: number): void => {
      prepareWorkspace(this.workspace);
      prepareCopyFolder(this.workspace, startMs);
      if (this.host.signsTasks) this.host.rememberName();
    };
    return new Ledger(this.store, beforeWrite, {
      cache: this.#cache,
      onProgress: (share) => this.onProgress?.({ step: 'reading the ledger', share }),
      ...options,
    });
  }

  /** Lends a ledger that tells the listener of every event, from the first. */
  async withWholeLedger<Result>(
    listener: LedgerListener,
    use: (ledger: Ledger) => Promise<Result>,
  ): Promise<Result> {
    const ledger = this.newLedger({ listener, fromStart: true });
    try {
      return await use(ledger);
    } finally {
      ledger.close();
    }
  }

  /** Tells the listener of every event. Returns the open tasks and the warnings. */
  readWhole(listener: LedgerListener): Promise<{ state: OpenState; warnings: string[] }> {
    return this.withWholeLedger(listener, async (ledger) => ({
      state: await ledger.read(),
      warnings: this.warnings(ledger),
    }));
  }

  read(): Promise<OpenState> {
    return this.view((state) => state);
  }

  view<Result>(look: (state: LedgerState) => Result): Promise<Result> {
    assertWorkspaceExists(this.workspace);
    return this.ledger.view(look);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#disposal?.abort();
    this.ledger.close();
    this.store.dispose?.();
  }

  /** The life of a call that waits: over with `end`, with the caller's signal, or with the watcher itself. */
  lifetime(signal: AbortSignal | undefined): { stop: AbortSignal; end(): void } {
    this.#disposal ??= new AbortController();
    if (this.#isDisposed) this.#disposal.abort();
    const own = new AbortController();
    const stop = AbortSignal.any([own.signal, this.#disposal.signal, ...(signal ? [signal] : [])]);
    return { stop, end: () => own.abort() };
  }

  warnings(ledger = this.ledger): string[] {
    const { configWarnings, policyError } = this.workspace;
    return [
      ...(policyError ? [policyError.message] : []),
      ...configWarnings,
      ...this.outbox.warnings,
      ...this.ledgerWarnings(this.program, ledger),
    ];
  }

  /** Of what may have cost tasks. */
  ledgerWarnings(program: string, ledger = this.ledger): string[] {
    return [...lossWarnings(lossesOf(this.workspace), program), ...damageWarnings(ledger.damage(), program)];
  }

  now(): string {
    return isoTime(Date.now());
  }

  /** A path from the caller, in the ledger's form. */
  stored(path: string): string {
    return shortPath(this.workspace.root, resolve(this.cwd, path));
  }

  /** The inverse. It runs for each marker of each task, and the ledger's paths need no normalising. */
  absolute(storedPath: string): string {
    const { root } = this.workspace;
    if (isAbsolute(storedPath)) return storedPath;
    if (storedPath === '.') return root;
    return sep === '/' && root !== '/' ? `${root}/${storedPath}` : resolve(root, storedPath);
  }

  /** Those that are on this machine. */
  pathsOf(task: Task): string[] {
    if (otherHostOf(task, this.host)) return [];
    return filesOf(task, this.eventsDir).map(({ path }) => this.absolute(path));
  }

  factsOf(task: Task): Facts {
    if (otherHostOf(task, this.host)) return factsElsewhere(task, this.eventsDir, Date.now());
    // The process first: a worker that delivers and exits in between must not look crashed.
    const process = stateOfProcesses(task.supervisor, task.process);
    const files = filesOf(task, this.eventsDir).map((file) => inspectFile(file, this.absolute(file.path)));
    // Only left-overs need it.
    const folderBornMs = task.leftovers.length > 0 ? birthOf(dirname(this.workspace.localDir)) : undefined;
    // A task that came to a database without a host is on the machine that has a trace of it.
    const elsewhere =
      this.store.shared &&
      task.assignment.host === undefined &&
      !files.some((file) => isTraceOf(task, file)) &&
      ![task.supervisor, task.process].some(mayBeOfThisBoot);
    const markersLost =
      !isAbsolute(this.eventsDir) && (this.#cleanedAtMs() ?? 0) > Date.parse(task.workingSince);
    return { process, files, nowMs: Date.now(), elsewhere, markersLost, folderBornMs };
  }

  arrivalIn({ scope, pattern }: EmptyScope, afterMs: number, untilMs: number): string | undefined {
    const source = { scope: scope.map((path) => this.absolute(path)), pattern };
    const foundMs = findArrival(this.workspace, source, (mtimeMs) => mtimeMs > afterMs && mtimeMs <= untilMs);
    return foundMs === undefined ? undefined : isoTime(foundMs);
  }

  workDirOf(task: Task): string {
    return this.#places().workDirOf(task);
  }

  branchTipOf(task: Task): string | undefined {
    const { branch } = task.assignment;
    const checkout = branch && !otherHostOf(task, this.host) && findCheckout(this.workDirOf(task));
    return checkout ? branchTip(checkout, branch) : undefined;
  }

  classify(task: Task): Classification {
    return task.closure ? classifyClosed(task) : classify(task, this.factsOf(task), this.stallAfterMs);
  }

  statusOf(tasks: readonly Task[], classified?: ReadonlyMap<Task, Classification>): TaskStatus[] {
    const places = this.#places();
    return tasks.map((task) => taskStatus(task, classified?.get(task) ?? this.classify(task), places));
  }

  statusOfOne(task: Task, classification: Classification): TaskStatus {
    return taskStatus(task, classification, this.#places());
  }

  /** Worktrees come and go, so they are looked up for each report, and only if a task has a branch. */
  #places(): Places {
    const { root } = this.workspace;
    let worktrees: Map<string, string> | undefined;
    const worktreeOf = (branch: string): string | undefined => {
      if (!worktrees) {
        const checkout = findCheckout(root);
        worktrees = checkout ? worktreesByBranch(checkout) : new Map();
      }
      return worktrees.get(branch);
    };
    return {
      eventsDir: this.eventsDir,
      host: this.host,
      gateRequired: this.workspace.config.gate.required,
      program: this.program,
      absolute: (path) => this.absolute(path),
      workDirOf: ({ assignment: { dir, branch, worktree } }) =>
        this.absolute(dir ?? (branch && worktreeOf(branch)) ?? worktree ?? '.'),
    };
  }
}
