import { JSONL } from '../domain/config/names.js';
import { horizonOf } from '../domain/state/hold-horizon.js';
import type { LedgerState } from '../domain/state/state.js';
import { StateCache } from '../store/cache/state-cache.js';
import type { Store } from '../store/store.js';
import { Anchor } from '../system/workspace/anchor.js';
import { prepareIgnoredFolder } from '../system/workspace/ignored-folder.js';
import { prepareWorkspace } from '../system/workspace/prepare-workspace.js';
import { assertWorkspaceExists, type Workspace } from '../system/workspace/workspace.js';
import { Branches } from './branch/branches.js';
import { Ledger, type LedgerOptions } from './ledger/ledger.js';
import { Outbox } from './ledger/outbox.js';
import { LocalEnv } from './local-env.js';
import { Lifetimes } from './loop.js';
import { PathResolver } from './path-resolver.js';
import { WorkspaceSecrets } from './workspace-secrets.js';

/** How far one step of some long work has come. Its last report has a `share` of 1. */
export interface Progress {
  step: string;
  share: number;
  /** A line for a person, that stays. */
  notice?: string;
}

export interface ContextOptions {
  /** What the caller's relative paths are relative to. */
  readonly cwd: string;
  /** How the commands that are offered begin. */
  readonly program: string;
  readonly runsChecks: boolean;
  readonly onProgress?: (progress: Progress) => void;
  /** When a read that has to rebuild the cache gives up. */
  readonly untilMs?: number;
}

/** The clock can be set back this far before the cache has to be rebuilt. */
const CLOCK_SETBACK_MS = 3_600_000;

/** An open workspace: the parts that the use cases share, wired together. */
export class Context {
  readonly workspace: Workspace;
  readonly anchor: Anchor;
  readonly store: Store;
  readonly options: ContextOptions;
  readonly branches: Branches;
  readonly paths: PathResolver;
  readonly secrets: WorkspaceSecrets;
  readonly env: LocalEnv;
  readonly ledger: Ledger;
  readonly outbox: Outbox;
  readonly lifetimes = new Lifetimes();
  /** The ledger as any of its readers last saw it. For offers, which cannot wait for a read and decide nothing. */
  lastRead: LedgerState | undefined;
  readonly #cache: StateCache;

  constructor(workspace: Workspace, store: Store, options: ContextOptions) {
    this.workspace = workspace;
    this.anchor = new Anchor(workspace.root);
    this.store = store;
    this.options = options;
    this.branches = new Branches(workspace, () =>
      this.lastRead ? [...this.lastRead.openTasks(), ...this.lastRead.awaitingMerge()] : [],
    );
    this.paths = new PathResolver(workspace.root, options.cwd, this.branches);
    this.secrets = new WorkspaceSecrets(workspace.root, options.cwd);
    this.env = new LocalEnv(workspace, this.paths, this.branches, this.secrets, store.shared !== undefined);
    this.#cache = new StateCache({
      cacheDir: workspace.cacheDir,
      location: store.location,
      prepare: () => prepareIgnoredFolder(workspace.cacheDir),
      horizon: () => horizonOf(workspace.config, Date.now() - CLOCK_SETBACK_MS),
    });
    this.ledger = this.newLedger({ untilMs: options.untilMs });
    this.outbox = new Outbox(workspace, store.shared?.name ?? JSONL, this.ledger, this.env);
  }

  /** A second reader of the same store, for a listener of its own. Close it after use. */
  newLedger(options: LedgerOptions): Ledger {
    const beforeWrite = (startMs: number): void => {
      prepareWorkspace(this.workspace, startMs);
      if (this.env.host.signsTasks) this.env.host.rememberName();
    };
    const onProgress = (share: number): void =>
      this.options.onProgress?.({ step: 'reading the ledger', share });
    const onRead = (state: LedgerState): void => {
      this.lastRead = state;
    };
    return new Ledger(this.store, beforeWrite, {
      cache: this.#cache,
      secrets: this.secrets,
      onProgress,
      onRead,
      ...options,
    });
  }

  /** Reads the ledger. Unlike a write, it fails in a workspace that does not exist. */
  view<Result>(look: (state: LedgerState) => Result): Promise<Result> {
    assertWorkspaceExists(this.workspace);
    return this.ledger.view(look);
  }

  dispose(): void {
    this.lifetimes.endAll();
    this.anchor.release();
    this.ledger.close();
    this.store.dispose?.();
  }
}
