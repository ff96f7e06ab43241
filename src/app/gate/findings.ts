import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { classify } from '../../domain/detection/classify.js';
import type { Facts } from '../../domain/detection/facts.js';
import { hasCode, WatcherError } from '../../domain/errors.js';
import type { BranchFinding, Findings } from '../../domain/gate/findings.js';
import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { findCheckout } from '../../system/git/checkout.js';
import { findPullRequest } from '../../system/git/pull-request.js';
import { mainFolderOf } from '../../system/git/refs.js';
import { requireBranch } from '../branch/branches.js';
import { checkoutOf, inspectBranch } from '../branch/inspect.js';
import type { Context } from '../context.js';
import type { NamedReport } from './report-source.js';

type GitFindings = Pick<Findings, 'branch' | 'pullRequest' | 'gitProblem' | 'writtenOutside'>;

/** What git, and for a branch task `gh`, say of the task's branch. */
export async function askGit(
  context: Context,
  task: Task,
  facts: Facts,
  { text = '' }: NamedReport,
): Promise<GitFindings> {
  if (!isBranchTask(task)) return askAboutBareBranch(context, task);
  const branch = inspectBranch(context, task);
  if (branch.mergedInto) return { branch };
  const { git } = requireBranch(context.branches, task).repository;
  const { prUrl = '' } = classify(task, facts, context.env.stallAfterMs);
  // `gh` uses the network and the user's login, so it is called only where a check may run.
  const pullRequest = await findPullRequest(git, branch, `${prUrl}\n${text}`, context.options.runsChecks);
  if (!branch.work?.files && pullRequest?.state !== undefined && pullRequest.state !== 'closed')
    throw new WatcherError(
      'git_unavailable',
      `the commits of ${pullRequest.url} are not in ${git.folder} yet; run \`git fetch\` there`,
    );
  return { branch, pullRequest, writtenOutside: writtenOutside(context, task, git.folder) };
}

/** By its stream. What it was asked to leave there, and the workspace's own files, do not count. */
function writtenOutside(context: Context, task: Task, repo: string): string[] {
  const files = task.worker.output?.files ?? [];
  const worktree = files.length > 0 ? checkoutOf(context, task) : undefined;
  if (worktree === undefined) return [];
  const main = realPathOf(mainFolderOf(repo));
  const { eventsDir, localDir } = context.workspace;
  const allowed = [worktree, eventsDir, localDir, ...context.env.pathsOf(task)].map(realPathOf);
  return files
    .map((path) => realPathOf(resolve(context.paths.workDirOf(task), path)))
    .filter((path) => isWithin(path, main) && !allowed.some((place) => isWithin(path, place)));
}

/** The name may be just a label, so the gate goes on without git, unless only git knows which folder has the work. */
function askAboutBareBranch(context: Context, task: Task): GitFindings {
  const repo = context.branches.folderOf(task);
  try {
    return { branch: repo === undefined ? notFound(task) : inspectBranch(context, task) };
  } catch (error) {
    const commonDir = repo && findCheckout(repo)?.commonDir;
    const mayBeElsewhere =
      task.assignment.dir === undefined && commonDir && existsSync(join(commonDir, 'worktrees'));
    if (!hasCode(error, 'git_unavailable') || mayBeElsewhere) throw error;
    return { gitProblem: error.message };
  }
}

function notFound({ assignment: { branch: name = '' } }: Task): BranchFinding {
  return {
    name,
    exists: false,
    newCommits: 0,
    uncommitted: [],
    protectedPaths: [],
    strayPaths: [],
    linksLeaving: [],
  };
}
