import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isSuccess } from '../../domain/ledger/vocabulary.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { commitsOnlyIn, submoduleWithOwnCommits } from '../../system/git/belongings.js';
import { findCheckout } from '../../system/git/checkout.js';
import { pathMatcher } from '../../system/git/contents.js';
import { Git } from '../../system/git/git.js';
import { currentBranch, worktreesByBranch } from '../../system/git/refs.js';
import { isBeingRemoved } from '../../system/git/remove-worktree.js';
import type { Repository } from '../../system/git/repository.js';
import { listedWorktrees, type MadeWorktree } from '../../system/git/worktrees.js';
import { isSupervised } from '../../system/workspace/run-records.js';
import { shellWord } from '../../views/text.js';
import type { Context } from '../context.js';
import { reportOf } from '../gate/investigate.js';
import { livingWorkers, recordsOf } from '../tasks/living-workers.js';

/** A worktree that `clean` might remove. */
export interface Candidate extends MadeWorktree {
  /** The artifacts that its task's verdicts have named, in any attempt. */
  readonly judgedArtifacts: readonly string[];
}

/** Undefined if the worktree and its branch are done with. `isUnfinished` if its preparing was cut short. */
export function whyInUse(
  context: Context,
  state: LedgerState,
  repository: Repository,
  candidate: Candidate,
  isUnfinished: boolean,
): string | undefined {
  const { task_id, folder, branch } = candidate;
  const user = [...state.openTasks()].find((task) => uses(context, task, candidate));
  if (user) return user.id === task_id ? 'its task is open' : `the task ${user.id} is open`;
  const { git, refs } = repository;
  const holder = worktreesByBranch(git, git.folder).find(([name, at]) => name === branch && at !== folder);
  if (holder && candidate.owns_branch) return `${branch} is checked out in ${holder[1]}`;

  const task = state.task(task_id);
  const hasWorker = livingWorkers(context, task ?? { id: task_id }).length > 0;
  if (hasWorker || recordsOf(context, task_id).all().some(isSupervised)) return 'its worker is still running';
  // A worktree is made before its task is recorded, or given its branch.
  if (task?.assignment.branch !== branch) {
    const tips = refs.copiesOf(branch).map(({ commit }) => commit);
    const isUnused = (isUnfinished || !existsSync(folder)) && commitsOnlyIn(git, tips, branch).length === 0;
    return isUnused ? undefined : 'its task is no longer on that branch';
  }
  const { work, exists } = repository.stateOf(task, branch);
  // Commits count, not files: a branch whose commits undo each other still has them.
  if (exists && (!work || (work.commits > 0 && !work.merged)))
    return `${branch} is not merged${howToDrop(task, git, candidate)}`;
  const artifact = !isUnfinished && existsSync(folder) && artifactOutsideGit(context, task, candidate);
  return artifact ? `the artifact ${artifact} is not in git` : undefined;
}

/** Undefined if the folder is still the worktree that we made, and all that git does not show in it can be saved. */
export function whyFolderStays(git: Git, { folder, branch }: MadeWorktree): string | undefined {
  const listed = listedWorktrees(git);
  if (!existsSync(folder)) {
    // Git's folder has its index, its submodules and its reflog, and we cannot tell whether it was moved.
    const isLost = listed.includes(folder) && !isBeingRemoved(folder);
    return isLost
      ? `${folder} is gone; if it was moved, run \`git worktree repair\` in it, and otherwise \`git worktree prune\``
      : undefined;
  }
  const checkout = findCheckout(folder);
  if (
    !listed.includes(folder) ||
    realPathOf(folder) !== folder ||
    checkout?.root !== folder ||
    !checkout.linked
  )
    return 'it is no longer the worktree that was made there';
  if (existsSync(join(checkout.gitDir, 'locked'))) return 'it is locked';
  if (currentBranch(new Git(folder)) !== branch) return `it no longer has ${branch} checked out`;
  const inner = listed.find((other) => other !== folder && isWithin(other, folder) && existsSync(other));
  if (inner) return `it holds another worktree, ${relative(folder, inner)}`;
  const submodule = submoduleWithOwnCommits(checkout);
  return submodule && `its submodule ${submodule} has commits that were not pushed`;
}

/** Work that was turned down will never be merged, and nothing else would tell its owner how to be rid of it. */
function howToDrop({ closure }: Task, git: Git, { folder, branch, owns_branch }: Candidate): string {
  if (!closure || isSuccess(closure.status) || !owns_branch || !existsSync(folder)) return '';
  const inRepo = `git -C ${shellWord(git.folder)}`;
  return `; to drop it: ${inRepo} worktree remove ${shellWord(folder)} && ${inRepo} branch -D ${shellWord(branch)}`;
}

function uses(
  context: Context,
  { id, assignment, attempt: { ranIn } }: Task,
  { task_id, branch, folder }: Candidate,
): boolean {
  if (id === task_id || assignment.branch === branch || assignment.base === branch) return true;
  return [assignment.dir, assignment.worktree, ranIn, ...assignment.expect].some(
    (path) => path !== undefined && isWithin(realPathOf(context.paths.absolute(path)), folder),
  );
}

/** The first file in the worktree that is untracked or ignored, and that was expected or reported. */
function artifactOutsideGit(
  context: Context,
  task: Task,
  { folder, judgedArtifacts }: Candidate,
): string | undefined {
  const { report } = reportOf(context, task);
  const reported =
    'problem' in report ? [] : report.artifacts.flatMap(({ path, spellings }) => [path, ...spellings]);
  const places = [
    ...[...task.assignment.expect, ...judgedArtifacts].map((path) => context.paths.absolute(path)),
    ...reported.map((path) => resolve(folder, path)),
  ]
    .map(realPathOf)
    .filter((place) => isWithin(place, folder));
  if (places.length === 0) return undefined;

  // A report may name its files by a pattern, and a real name may only look like one.
  const matchesPattern = pathMatcher(places.map((place) => `./${relative(folder, place)}`));
  const isInPlace = (path: string): boolean => places.some((place) => isWithin(join(folder, path), place));
  return new Git(folder)
    .names('ls-files', '--others', '-z')
    .find((path) => matchesPattern(path) || isInPlace(path));
}
