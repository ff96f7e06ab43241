import { isAbsolute, resolve, sep } from 'node:path';
import type { Policy } from '../domain/admission/policy.js';
import { type Classification, classify, classifyClosed } from '../domain/classify.js';
import { damageWarnings } from '../domain/damage.js';
import type { EmptyScope } from '../domain/events.js';
import type { Facts } from '../domain/facts.js';
import type { LedgerState } from '../domain/state.js';
import type { Task } from '../domain/task.js';
import { filesOf } from '../domain/task-files.js';
import { isoTime } from '../domain/time.js';
import type { World } from '../domain/world.js';
import { findArrival } from '../probe/arrival.js';
import { branchTip, findCheckout, worktreesByBranch } from '../probe/git.js';
import { prepareWorkspace } from '../probe/prepare-workspace.js';
import { probeProcesses } from '../probe/process.js';
import { probeFile } from '../probe/task-file.js';
import { assertWorkspaceExists, shortPath, type Workspace } from '../probe/workspace.js';
import type { Store } from '../store/store.js';
import { type Places, type TaskStatus, taskStatus } from '../views/task-status.js';
import { Ledger, type LedgerListener } from './ledger.js';

/** What the use cases share: one workspace, its store, and the real world that decisions look at. */
export class Context implements World {
  readonly workspace: Workspace;
  readonly store: Store;
  /** What the caller's relative paths are relative to. */
  readonly cwd: string;
  readonly ledger: Ledger;
  readonly eventsDir: string;
  readonly stallAfterMs: number;
  readonly policy: Policy;
  readonly #disposed: AbortSignal;

  constructor(workspace: Workspace, store: Store, cwd: string, disposed: AbortSignal) {
    this.workspace = workspace;
    this.store = store;
    this.cwd = cwd;
    this.#disposed = disposed;
    this.ledger = this.newLedger();
    this.eventsDir = this.stored(workspace.eventsDir);
    this.stallAfterMs = workspace.config.stall_after;
    this.policy = workspace.config;
  }

  /** One that reads from the first event, apart from the shared one. */
  newLedger(listener?: LedgerListener): Ledger {
    return new Ledger(this.store, () => prepareWorkspace(this.workspace), listener);
  }

  read(): Promise<LedgerState> {
    assertWorkspaceExists(this.workspace);
    return this.ledger.read();
  }

  /** The life of a call that waits: over with `end`, with the caller's signal, or with the watcher itself. */
  lifetime(signal: AbortSignal | undefined): { stop: AbortSignal; end(): void } {
    const own = new AbortController();
    const stop = AbortSignal.any([own.signal, this.#disposed, ...(signal ? [signal] : [])]);
    return { stop, end: () => own.abort() };
  }

  warnings(ledger = this.ledger): string[] {
    return [...this.workspace.configWarnings, ...damageWarnings(ledger.damage())];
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
    return sep === '/' && storedPath !== '.' && root !== '/'
      ? `${root}/${storedPath}`
      : resolve(root, storedPath);
  }

  pathsOf(task: Task): string[] {
    return filesOf(task, this.eventsDir).map(({ path }) => this.absolute(path));
  }

  factsOf(task: Task): Facts {
    // The process first: a worker that delivers and exits in between must not look crashed.
    const process = probeProcesses(task.supervisor, task.process);
    const files = filesOf(task, this.eventsDir).map((file) => probeFile(file, this.absolute(file.path)));
    return { process, files, nowMs: Date.now() };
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
    const checkout = branch && findCheckout(this.workDirOf(task));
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
      gateRequired: this.workspace.config.gate.required,
      absolute: (path) => this.absolute(path),
      workDirOf: ({ assignment: { dir, branch, worktree } }) =>
        this.absolute(dir ?? (branch && worktreeOf(branch)) ?? worktree ?? '.'),
    };
  }
}
