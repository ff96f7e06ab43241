import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { BranchFinding } from '../../domain/gate/findings.js';
import type { Task } from '../../domain/tasks/task.js';
import { findCheckout } from '../../system/git/checkout.js';
import { uncommittedPaths } from '../../system/git/contents.js';
import { Git } from '../../system/git/git.js';
import { requireBranch } from '../branch/branches.js';
import { checkoutOf, noteLitter } from '../branch/inspect.js';
import type { Context } from '../context.js';
import { withCheckFolder } from '../folder/check-folder.js';

/**
 * Runs a branch task's check on the code that is being judged: the merged code, else the branch's tip. A checkout that
 * has that code is preferred, because it has the dependencies installed. Otherwise a temporary one is made.
 */
export async function onJudgedCode<Result>(
  context: Context,
  task: Task,
  branch: BranchFinding,
  run: (folder: string) => Promise<Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  const { repository } = requireBranch(context.branches, task);
  const { work, mergedInto } = branch;
  const workDir = context.paths.workDirOf(task);
  // A task's own check belongs to its package, and `gate.check` to the whole repository.
  const subfolder = task.assignment.check ? relative(findCheckout(workDir)?.root ?? workDir, workDir) : '';
  const inPlaceOf = (root: string): string =>
    existsSync(join(root, subfolder)) ? join(root, subfolder) : root;

  const commit = mergedInto?.commit ?? work?.tip;
  const folder = mergedInto ? repository.worktreeOf(mergedInto.name) : checkoutOf(context, task);
  const hasThatCode = folder !== undefined && new Git(folder).commitOf('HEAD') === commit;
  if (hasThatCode && !mergedInto)
    return run(inPlaceOf(folder)).finally(() => noteLitter(context, task, folder, branch.uncommitted));
  if (hasThatCode && !uncommittedPaths(folder).some(({ isTracked }) => isTracked))
    return run(inPlaceOf(folder));
  if (commit === undefined) return run(workDir);
  return withCheckFolder(
    context,
    { repo: repository.git.folder, commit, task_id: task.id },
    { signal },
    (lent) => run(inPlaceOf(lent.folder)),
  );
}
