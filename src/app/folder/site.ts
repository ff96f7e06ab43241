import { setTimeout as sleep } from 'node:timers/promises';
import { type RepoSettings, settingsOf } from '../../domain/config/repo-settings.js';
import { failingLines } from '../../domain/gate/failing-lines.js';
import type { ProcessEnd } from '../../domain/run/run-ending.js';
import { BoundedLog } from '../../system/files/bounded-log.js';
import { isHeld, type UnfinishedFolder, UnfinishedFolders } from '../../system/folder/unfinished.js';
import { Git } from '../../system/git/git.js';
import { randomId } from '../../system/ids.js';
import { identifyProcess } from '../../system/processes/process.js';
import { ProcessTree, SITE_VARIABLE } from '../../system/processes/process-tree.js';
import { runWorker } from '../../system/processes/worker.js';
import { secretsOf } from '../../system/secrets/secrets-of.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { withWorktreesLock } from './worktree-plan.js';

/** A folder of ours, and whose it is. */
export interface Place {
  /** The main checkout. */
  readonly repo: string;
  readonly folder: string;
  readonly task_id: string;
}

interface StepOptions extends Pick<SiteOptions, 'env'> {
  readonly cwd: string;
  readonly timeoutMs?: number;
  onSpawn?(pid: number): Promise<void>;
}

export interface SiteOptions {
  /** Ends what is running. The call then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Further variables for the set-up and the teardown. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Hears what is being done, in a line for a person. */
  readonly say?: (line: string) => void;
  /** Hears that the set-up has started. */
  readonly onSetUp?: (started: StartedSetup) => Promise<void>;
}

export interface StartedSetup {
  readonly command: string;
  readonly pid: number;
  readonly log: string;
  readonly timeoutMs: number;
}

export interface StepFailure {
  readonly end: ProcessEnd;
  /** How it ended, and the lines that tell why. */
  readonly detail: string;
}

const TICK_MS = 200;

/** A folder that is being worked on. It keeps the note of how far that has come, and runs each step into one log. */
export class Site {
  readonly context: Context;
  readonly place: Place;
  readonly options: SiteOptions;
  readonly git: Git;
  readonly settings: RepoSettings['worktree'];
  readonly logPath: string;
  readonly warnings: string[] = [];
  readonly #mark = randomId();
  /** For each program that is started in the folder. */
  readonly env = { [SITE_VARIABLE]: this.#mark };
  readonly #notes: UnfinishedFolders;
  #note: UnfinishedFolder | undefined;

  constructor(context: Context, place: Place, options: SiteOptions) {
    this.context = context;
    this.place = place;
    this.options = options;
    this.git = new Git(place.repo);
    this.settings = settingsOf(context.workspace.config, place.repo).worktree;
    this.logPath = logPathsOf(context.workspace, place.task_id).setup;
    this.#notes = new UnfinishedFolders(this.git);
  }

  /** Undefined for a worktree that is ready. */
  get stage(): UnfinishedFolder['stage'] | undefined {
    return this.#note?.stage;
  }

  /** Waits until no other process works on the folder, and takes over what one has left. */
  async take(look: (left: UnfinishedFolder | undefined) => void = () => {}): Promise<void> {
    const { repo, folder } = this.place;
    const isFree = (note = this.#notes.of(folder)): boolean => !note || !isHeld(note);
    const tryToTake = async (): Promise<boolean> => {
      const left = this.#notes.of(folder);
      if (!isFree(left)) return false;
      if (left?.holder) await new ProcessTree({ id: left.mark, worker: left.child }).end();
      if (left) this.#save({ ...left, holder: identifyProcess(process.pid), child: undefined });
      look(left);
      return true;
    };
    if (!isFree()) this.options.say?.(`waiting for the process that is preparing ${folder}`);
    while (!isFree() || !(await withWorktreesLock(repo, tryToTake))) {
      await sleep(TICK_MS);
      this.options.signal?.throwIfAborted();
    }
  }

  enter(stage: UnfinishedFolder['stage'], is_for_check = this.#note?.is_for_check ?? false): void {
    const { folder, task_id } = this.place;
    this.#save({ folder, task_id, stage, is_for_check, holder: identifyProcess(process.pid) });
  }

  noteChild(pid: number): void {
    if (this.#note) this.#save({ ...this.#note, child: identifyProcess(pid) });
  }

  /** The folder is ready, or gone. */
  finish(): void {
    this.#notes.forget(this.place.folder);
    this.#note = undefined;
  }

  /** Leaves whatever is unfinished to whoever comes next. */
  release(): void {
    if (this.#note) this.#save({ ...this.#note, holder: undefined, child: undefined });
    this.#note = undefined;
  }

  /** Runs one program to its end. `step` is what the log and the progress line call it. */
  async run(
    step: string,
    command: readonly string[],
    { cwd, env = {}, timeoutMs, onSpawn }: StepOptions,
  ): Promise<StepFailure | undefined> {
    const { context } = this;
    this.options.signal?.throwIfAborted();
    const log = new BoundedLog(this.logPath);
    const title = secretsOf({ cwd, command, workspace: context.workspace.root }).mask(step);
    log.write(`[watcher: ${title}, started at ${context.env.now()} for ${this.place.folder}]\n`);
    log.end();
    const { stop, end: release } = context.lifetimes.begin(this.options.signal);
    const ticker = setInterval(() => context.options.onProgress?.({ step, share: 0 }), TICK_MS);
    let output = '';
    try {
      const end = await runWorker({
        command,
        cwd,
        env: { ...env, ...this.env },
        workspace: context.workspace.root,
        attach: false,
        timeoutMs,
        stop,
        onOutput: (chunk) => log.write(chunk),
        onSpawn: async (pid) => {
          this.noteChild(pid);
          await onSpawn?.(pid);
        },
        onEnd: async ({ stdout, stderr }) => {
          output = `${stdout}\n${stderr}`;
        },
      });
      stop.throwIfAborted();
      if (end.kind === 'exited' && end.exitCode === 0) return undefined;
      const how = end.kind === 'exited' ? `gave exit ${end.exitCode}` : end.cause;
      return { end, detail: [how, failingLines(output)].filter(Boolean).join(': ') };
    } finally {
      clearInterval(ticker);
      context.options.onProgress?.({ step, share: 1 });
      log.end();
      release();
    }
  }

  #save(note: UnfinishedFolder): void {
    this.#notes.save({ ...note, mark: this.#mark });
    this.#note = note;
  }
}
