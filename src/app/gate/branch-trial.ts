import { cpSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { CONFIG_FILE } from '../../domain/config/names.js';
import type { BranchFinding } from '../../domain/gate/findings.js';
import { checkLabel, type NextRun, nextInTrial } from '../../domain/gate/trial.js';
import type { CheckCommand, CheckRun, Trial, Work } from '../../domain/ledger/events.js';
import type { CheckPlace } from '../../domain/ledger/vocabulary.js';
import type { Task } from '../../domain/tasks/task.js';
import { isExpectedArtifact } from '../../domain/tasks/task-files.js';
import { ownCodeEnv } from '../../system/folder/own-code.js';
import type { Ticket } from '../../system/folder/turns.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { LITTER } from '../../system/gate/written.js';
import {
  type ChangedTest,
  changedTests,
  disarmsCheck,
  withTestsPutBack,
} from '../../system/git/changed-tests.js';
import { Git } from '../../system/git/git.js';
import { mergeTrees, trialCommit } from '../../system/git/trial-commits.js';
import { requireBranch } from '../branch/branches.js';
import { testRulesOf } from '../branch/check-commands.js';
import { checkoutOf, noteLitter } from '../branch/inspect.js';
import type { Context } from '../context.js';
import { keepCounts, keptCounts } from './kept-counts.js';
import { type CheckOptions, type Outcome, runInFolder, runOnCommit, runsAt } from './run-check.js';
import { inQueue } from './turn.js';

const MOST_FILES = 200;
const IGNORED = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard'];

export interface BranchCase {
  readonly task: Task;
  readonly branch: BranchFinding;
  readonly work: Work;
  readonly commands: readonly CheckCommand[];
}

/** The base's commit as it is now. A local base that lacks what the branch started from gives way to a fetched one. */
export function baseCommitOf(context: Context, { task, branch, work }: BranchCase): string {
  if (branch.mergedInto) return branch.mergedInto.commit;
  const { repository, name } = requireBranch(context.branches, task);
  const bases = repository.basesOf(task, name).map(({ commit }) => commit);
  const withFork =
    bases.length > 1 ? bases.find((base) => repository.git.isAncestor(work.fork, base)) : undefined;
  return withFork ?? bases[0] ?? work.fork;
}

/** Runs a branch task's check wherever it takes to know what the result means. Its caller has the turn. */
export class BranchTrial {
  readonly #context: Context;
  readonly #case: BranchCase;
  readonly #options: CheckOptions;
  readonly #git: Git;
  readonly #base: string;
  /** The code that would land. */
  readonly #merge: string;
  /** The code without this work. */
  readonly #before: string;
  readonly #tests: readonly ChangedTest[];
  /** The worker's folder, if it has the tip. */
  readonly #worktree: string | undefined;

  constructor(context: Context, given: BranchCase, options: CheckOptions) {
    const { task, branch, work } = given;
    const { git } = requireBranch(context.branches, task).repository;
    this.#context = context;
    this.#case = given;
    this.#options = options;
    this.#git = git;
    this.#base = baseCommitOf(context, given);
    const merge = branch.mergedInto ? undefined : mergeOf(git, this.#base, work.tip);
    this.#merge = merge ?? branch.mergedInto?.commit ?? work.tip;
    this.#before = merge ? this.#base : work.fork;
    this.#tests = changedTests(git, this.#before, merge ?? work.tip, testRulesOf(context, task));
    const folder = branch.mergedInto ? undefined : checkoutOf(context, task);
    this.#worktree = folder && new Git(folder).commitOf('HEAD') === work.tip ? folder : undefined;
  }

  async run(ticket: Ticket): Promise<Trial> {
    const { work, commands } = this.#case;
    const tree = this.#treeOf(this.#merge);
    const circumstances = {
      commands,
      changesTests: this.#tests.some(({ isNew }) => !isNew),
      addsTests: this.#tests.some(({ isNew }) => isNew),
      changesCheck:
        this.#tests.some(({ path }) => basename(path) === CONFIG_FILE) ||
        disarmsCheck(this.#git, this.#tests),
      hasWorktree: this.#worktree !== undefined,
      hasBaseMoved: this.#merge !== work.tip && tree !== this.#treeOf(work.tip),
    };
    let runs: CheckRun[] = [];
    let next = nextInTrial(circumstances, runs);
    while (typeof next !== 'string') {
      const { place } = next;
      const outcomes = await this.#runAt(next, ticket);
      // This tree is the base of the next tasks, once it has landed.
      if (place === 'merge' && outcomes.every(({ result }) => result === 'passed'))
        keepCounts(this.#context, tree, outcomes);
      runs = [...runs.filter((run) => run.place !== place), ...runsAt(place, outcomes)];
      next = nextInTrial(circumstances, runs);
    }
    return {
      finding: next,
      commands: [...commands],
      code: { tip: work.tip, base: this.#base, tree },
      test_files: this.#tests.slice(0, MOST_FILES).map(({ path }) => path),
      ignored: next === 'passes_only_in_worktree' ? this.#onlyInWorktree() : undefined,
      runs,
    };
  }

  async #runAt({ place, commands, mayBeKept }: NextRun, ticket: Ticket): Promise<Outcome[]> {
    const context = this.#context;
    const { task, branch, work } = this.#case;
    const job = { repo: this.#git.folder, task_id: task.id, commands };
    const options = { ...this.#options, label: checkLabel(place) };
    if (place === 'base')
      return mayBeKept ? this.#baseCounts(commands, options) : this.#onBase(commands, options);
    const worktree = this.#worktree;
    if (place === 'worktree' && worktree) {
      const env = { ...options.env, ...ownCodeEnv(this.#git, work.tip)(worktree) };
      const inPlace = { ...options, env, onSpawn: (pid: number) => ticket.noteChild(pid) };
      return runInFolder(context, job, worktree, inPlace).finally(() =>
        noteLitter(context, task, worktree, branch.uncommitted),
      );
    }
    const furnish = (folder: string): void => copyIgnoredArtifacts(this.#context, this.#case.task, folder);
    return runOnCommit(context, { ...job, commit: this.#commitFor(place) }, { ...options, furnish });
  }

  #commitFor(place: CheckPlace): string {
    if (place === 'tip') return this.#case.work.tip;
    if (place === 'merge' || place === 'merge_again') return this.#merge;
    const putBack = this.#tests.filter(({ isNew }) => place === 'base_tests' || !isNew);
    return withTestsPutBack(this.#git, this.#merge, putBack);
  }

  async #onBase(commands: readonly CheckCommand[], options: CheckOptions): Promise<Outcome[]> {
    const job = { repo: this.#git.folder, task_id: this.#case.task.id, commit: this.#before, commands };
    const outcomes = await runOnCommit(this.#context, job, { ...options, goesOn: true });
    keepCounts(this.#context, this.#treeOf(this.#before), outcomes);
    return outcomes;
  }

  /** One at a time, so that checks which run side by side share one run of the base. */
  #baseCounts(commands: readonly CheckCommand[], options: CheckOptions): Promise<Outcome[]> {
    return inQueue(this.#context, { repo: this.#git.folder, name: 'base', width: 1 }, options, async () => {
      const { kept, missing } = keptCounts(this.#context, this.#treeOf(this.#before), commands);
      return missing.length === 0 ? kept : [...kept, ...(await this.#onBase(missing, options))];
    });
  }

  /** The ignored files, and those whose edits git has been told to overlook. */
  #onlyInWorktree(): string[] {
    const git = new Git(this.#worktree ?? this.#git.folder);
    const overlooked = git.names('ls-files', '-v', '-z').filter((entry) => /^[a-z]/.test(entry));
    const ignored = git.names(...IGNORED, '--directory', '--no-empty-directory');
    const paths = [...overlooked.map((entry) => entry.slice(2)), ...ignored];
    // Caches and installs are the least likely cause, and only the first few are named.
    return paths.toSorted((a, b) => Number(LITTER.test(a)) - Number(LITTER.test(b))).slice(0, MOST_FILES);
  }

  #treeOf(commit: string): string {
    return this.#git.text('rev-parse', `${commit}^{tree}`).trim();
  }
}

/** Undefined if they conflict. */
function mergeOf(git: Git, base: string, tip: string): string | undefined {
  if (git.isAncestor(base, tip)) return tip;
  const { tree, conflicts } = mergeTrees(git, base, tip);
  return conflicts.length > 0 ? undefined : trialCommit(git, tree, [base, tip]);
}

/** Those of the task's expected artifacts that git ignores, from its worktree into a check folder. */
export function copyIgnoredArtifacts(context: Context, task: Task, folder: string): void {
  const worktree = checkoutOf(context, task);
  if (worktree === undefined) return;
  const top = realPathOf(worktree);
  const expected = task.assignment.expect
    .filter(isExpectedArtifact)
    .map((path) => realPathOf(context.paths.absolute(path)))
    .flatMap((path) => (isWithin(path, top) ? relative(top, path) || '.' : []));
  if (expected.length === 0) return;
  for (const path of new Git(top).names(...IGNORED, '--', ...expected))
    cpSync(join(top, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
}
