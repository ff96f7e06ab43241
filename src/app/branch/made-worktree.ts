import { existsSync } from 'node:fs';
import type { Task } from '../../domain/tasks/task.js';
import { despiteFailure } from '../../system/debug.js';
import { isWithin } from '../../system/gate/roots.js';
import { worktreesMadeIn } from '../../system/git/worktrees.js';
import type { Context } from '../context.js';

export interface WorktreePlan {
  readonly repo: string;
  readonly branch: string;
  readonly base: string;
  readonly folder: string;
}

/** The task's worktree around `cwd`, if we made it and its branch is there. Its folder can then be made again. */
export function madeWorktreeAround(context: Context, task: Task, cwd: string): WorktreePlan | undefined {
  const { branch, base } = task.assignment;
  const repo = context.branches.folderOf(task);
  if (!branch || !base || !repo || !existsSync(repo)) return undefined;
  const repository = context.branches.patientRepository(repo);
  // A folder that is ready needs no git for its retry.
  const made = despiteFailure('reading the notes of worktrees', () => worktreesMadeIn(repository.git))?.find(
    (each) => each.branch === branch && isWithin(cwd, each.folder),
  );
  if (!made || repository.refs.copiesOf(branch).length === 0) return undefined;
  // A worker that has left its branch gets its folder as it left it.
  const holder = repository.worktreeOf(branch);
  const fits = holder === undefined ? !existsSync(made.folder) : holder === made.folder;
  return fits ? { repo, branch, base, folder: made.folder } : undefined;
}
