import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { hasCode } from '../../domain/errors.js';
import type { BranchFinding } from '../../domain/gate/findings.js';
import { attemptStartMs } from '../../domain/gate/rules/file-rules.js';
import type { Work } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { isExpectedArtifact } from '../../domain/tasks/task-files.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { despiteFailure } from '../../system/debug.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { findCheckout, unfinishedIn } from '../../system/git/checkout.js';
import {
  changesBetween,
  changesOnlyWhitespace,
  linksLeaving,
  pathMatcher,
  uncommittedPaths,
  unsettledFiles,
} from '../../system/git/contents.js';
import { Git } from '../../system/git/git.js';
import { currentBranch } from '../../system/git/refs.js';
import type { Repository } from '../../system/git/repository.js';
import { readCacheFile, writeCacheFile } from '../../system/workspace/cache-file.js';
import type { Context } from '../context.js';
import { requireBranch } from './branches.js';

/** Asks git all that the gate needs of a task's branch. Throws `git_unavailable` if it cannot be asked. */
export function inspectBranch(context: Context, task: Task): BranchFinding {
  const { repository, name } = requireBranch(context.branches, task);
  const { git } = repository;
  const state = repository.stateOf(task, name);
  const { work } = state;
  const committed = work?.files ? changesBetween(git, work.fork, work.tip) : [];
  const folder = work?.merged ? undefined : checkoutOf(context, task);
  const uncommitted = work?.merged ? [] : (uncommittedOf(context, task) ?? []);

  const { protect = [], only = [] } = task.assignment;
  const changed = [...new Set([...committed.map(({ path }) => path), ...uncommitted])];
  const isAllowed = pathMatcher(only);
  return {
    ...state,
    name,
    newCommits: countNewCommits(repository, task, name, work),
    uncommitted,
    protectedPaths: changed.filter(
      pathMatcher([...context.branches.settingsOf(task).gate.protect, ...protect]),
    ),
    strayPaths: only.length === 0 ? [] : changed.filter((path) => !isAllowed(path)),
    linksLeaving: linksLeaving(git, committed),
    isOnlyWhitespace: work && changesOnlyWhitespace(git, work, committed),
    unfinished: folder && unfinishedIn(folder),
    unsettled: work?.files && !work.merged ? unsettledFiles(git, work) : [],
    strayedTo: folder && work && !work.files ? commitsElsewhere(new Git(folder), work) : undefined,
  };
}

/** The branch or the commit that a worktree has gone to, if that has more than the task's branch. */
function commitsElsewhere(git: Git, { tip }: Work): string | undefined {
  const head = git.commitOf('HEAD');
  return head && !git.isAncestor(head, tip) ? (currentBranch(git) ?? head) : undefined;
}

/** Those of this attempt. A branch with no base, such as a trunk, has only their dates and its earlier tip to go by. */
function countNewCommits(
  { git, refs }: Repository,
  task: Task,
  name: string,
  work: Work | undefined,
): number {
  const tip = work?.tip ?? refs.copiesOf(name)[0]?.commit;
  if (tip === undefined) return 0;
  const earlier = [work?.fork, task.attempt.branchTip].flatMap((commit) => (commit ? `^${commit}` : []));
  const since = `--max-age=${Math.floor(Date.parse(task.attempt.dispatchedAt) / 1000)}`;
  return Number(git.text('rev-list', '--count', '--ignore-missing', since, tip, ...earlier, '--'));
}

/** The checkout that has the task's branch. For a worker that has left its branch, the worktree that it was given. */
export function checkoutOf(context: Context, task: Task): string | undefined {
  const { repository, name } = requireBranch(context.branches, task);
  const { dir } = task.assignment;
  const given = dir === undefined ? undefined : findCheckout(context.paths.absolute(dir));
  return repository.worktreeOf(name) ?? (given?.linked && isBranchTask(task) ? given.root : undefined);
}

/** Null if it has no worktree, or git cannot tell. */
export function countUncommitted(context: Context, task: Task): number | null {
  try {
    return uncommittedOf(context, task)?.length ?? null;
  } catch (error) {
    if (!hasCode(error, 'git_unavailable')) throw error;
    return null;
  }
}

/** The changes that would go with the task's worktree. Undefined if it has none. */
function uncommittedOf(context: Context, task: Task): string[] | undefined {
  const folder = checkoutOf(context, task);
  if (folder === undefined) return undefined;
  // Only a branch task owes the commit of an expected file.
  const isMarker = (path: string): boolean => !isBranchTask(task) || !isExpectedArtifact(path);
  const expected = context.env.pathsOf(task).filter(isMarker).map(realPathOf);
  const leftByChecks = new Map(readCacheFile(context.workspace, litterFile(task), litterSchema));
  // The main checkout is the owner's too, and so are the untracked files that it had before.
  const ownSinceMs = findCheckout(folder)?.linked ? 0 : attemptStartMs({ task });
  return uncommittedPaths(folder).flatMap(({ path, isTracked }) => {
    const absolute = join(realPathOf(folder), path);
    const mtimeMs = mtimeOf(absolute);
    const isExpected = expected.some((place) => isWithin(absolute, place));
    const isOwners = !isTracked && mtimeMs < ownSinceMs;
    return isExpected || isOwners || leftByChecks.get(path) === mtimeMs ? [] : path;
  });
}

const litterSchema = z.array(z.tuple([z.string(), z.number()]));

function litterFile({ id }: Task): string {
  return join('left-by-checks', `${id}.json`);
}

/** Remembers what a check has left in the worktree, or judging twice would blame the worker for it. */
export function noteLitter(
  context: Context,
  task: Task,
  folder: string,
  leftByWorker: readonly string[],
): void {
  const own = new Set(leftByWorker);
  despiteFailure('remembering what a check left', () => {
    const litter = uncommittedPaths(folder)
      .filter(({ path }) => !own.has(path))
      .map(({ path }) => [path, mtimeOf(join(folder, path))]);
    if (litter.length > 0) writeCacheFile(context.workspace, litterFile(task), litter);
  });
}

function mtimeOf(path: string): number {
  return lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
