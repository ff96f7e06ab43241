import { join, resolve } from 'node:path';
import { WatcherError } from '../../domain/errors.js';
import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { withFolderLock } from '../../store/folder-lock.js';
import { realPathOf } from '../../system/gate/roots.js';
import { findCheckout, mainCheckoutOf, repositoryAround } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import { CHECKOUT_MS, notesFolderOf } from '../../system/git/worktrees.js';
import { lastingName } from '../branch/git-fields.js';
import type { WorktreePlan } from '../branch/made-worktree.js';
import type { Context } from '../context.js';
import type { RecordRequest } from '../tasks/record-request.js';

/** What `--worktree` would use: what was asked for, else what the task has, else the defaults. It makes nothing. */
export function planWorktree(
  context: Context,
  asked: Pick<RecordRequest, 'task_id' | 'branch' | 'base' | 'dir'>,
  known: Task | undefined,
): WorktreePlan {
  const from = resolve(context.options.cwd, asked.dir ?? '.');
  const knownRepo =
    asked.dir === undefined && known && isBranchTask(known) ? context.branches.folderOf(known) : undefined;
  const repo = knownRepo ?? repositoryAround(from);
  if (repo === undefined)
    throw new WatcherError(
      'bad_input',
      `--worktree needs a git repository, and ${from} is in none; name one with --dir`,
    );

  const repository = context.branches.patientRepository(repo);
  const branch = asked.branch ?? known?.assignment.branch ?? `task/${asked.task_id}`;
  if (!isBranchName(repository.git, branch))
    throw new WatcherError(
      'bad_input',
      `git does not take ${JSON.stringify(branch)} as a branch's name; give another with --branch`,
    );
  const base =
    lastingName(new Git(from), asked.base) ??
    known?.assignment.base ??
    repository.refs.defaultBaseFor(branch);
  if (base === undefined)
    throw new WatcherError(
      'bad_input',
      `${repo} is on no other branch that has a commit, and has no default branch; give --base for ${branch}`,
    );
  if (base === branch)
    throw new WatcherError('bad_input', `${branch} cannot be its own base; give another --branch or --base`);
  const isUnderWay = base === known?.assignment.base && repository.refs.hasLocal(branch);
  if (!isUnderWay && repository.refs.basesFor(base).length === 0)
    throw new WatcherError('bad_input', `the base ${base} is not in ${repo}; check --base, or fetch it`);
  assertOwnWorktree(repo, repository.worktreeOf(branch));

  return {
    repo,
    branch,
    base,
    folder:
      repository.worktreeOf(branch) ?? realPathOf(join(worktreesFolderOf(context, repo), asked.task_id)),
  };
}

/** Git is asked only about odd names, since a list may have a thousand. */
function isBranchName(git: Git, name: string): boolean {
  if (name.startsWith('-')) return false;
  return /^[\w-]+(\/[\w-]+)*$/.test(name) || git.find('check-ref-format', `refs/heads/${name}`) !== undefined;
}

export function worktreesFolderOf({ workspace: { root, config } }: Context, repo: string): string {
  return realPathOf(
    config.worktrees_dir === undefined ? `${repo}.worktrees` : resolve(root, config.worktrees_dir),
  );
}

/** A copy of a repository still lists the original's worktrees, and a commit in one of those goes to the original. */
export function assertOwnWorktree(repo: string | undefined, folder: string | undefined): void {
  const checkout = folder === undefined ? undefined : findCheckout(folder);
  if (repo === undefined || !checkout || checkout.gitDir === join(checkout.root, '.git')) return;
  if (realPathOf(mainCheckoutOf(checkout)) === realPathOf(repo)) return;
  throw new WatcherError(
    'bad_input',
    `${checkout.root} is not a worktree of ${repo}, which has been copied or moved: after a copy, go on in the original or under a new id; after a move, run \`git worktree repair\``,
  );
}

export function withWorktreesLock<Result>(repo: string, work: () => Promise<Result>): Promise<Result> {
  return withFolderLock(join(notesFolderOf(new Git(repo)), 'lock'), 10 * CHECKOUT_MS, work, CHECKOUT_MS);
}

/** A warning for a run whose work the gate will look for somewhere else. */
export function whyFoldersDiffer(context: Context, task: Task, runDir: string): string | undefined {
  const { check, branch, dir } = task.assignment;
  const workDir = context.paths.workDirOf(task);
  const runs = `"${task.id}" runs in ${runDir}`;
  if ((check ?? branch ?? dir) !== undefined && realPathOf(workDir) !== realPathOf(runDir))
    return `${runs}, but is judged in ${workDir}; give --dir or --worktree to make them the same`;
  if (isBranchTask(task) && context.branches.worktreeOf(task) !== findCheckout(realPathOf(runDir))?.root)
    return `${runs}, which does not have ${branch} checked out, and only commits on that branch count; --worktree sees to it`;
  return undefined;
}
