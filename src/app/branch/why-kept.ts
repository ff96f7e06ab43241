import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { LedgerState } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { pathMatcher, uncommittedPaths } from '../../system/git/contents.js';
import { Git } from '../../system/git/git.js';
import { currentBranch } from '../../system/git/refs.js';
import type { Repository } from '../../system/git/repository.js';
import { listedWorktrees, type MadeWorktree } from '../../system/git/worktrees.js';
import { stateOfProcesses } from '../../system/processes/process.js';
import type { Context } from '../context.js';
import { reportOf } from '../gate/investigate.js';

/** A worktree that `clean` might remove. */
export interface Candidate extends MadeWorktree {
  /** The artifacts that its task's verdicts have named, in any attempt. */
  readonly judgedArtifacts: readonly string[];
}

/** Undefined if nothing would be lost with the worktree and its branch. */
export function whyKept(
  context: Context,
  state: LedgerState,
  repository: Repository,
  candidate: Candidate,
): string | undefined {
  const { task_id, folder, branch } = candidate;
  const user = [...state.openTasks()].find((task) => uses(context, task, candidate));
  if (user) return `the task ${user.id} is open`;

  const task = state.task(task_id);
  if (task?.assignment.branch !== branch) return 'its task is no longer on that branch';
  if (stateOfProcesses(task.supervisor, task.process) === 'alive') return 'its worker is still running';
  const { work, exists } = repository.stateOf(task, branch);
  // Commits count, not files: a branch whose commits undo each other still has them.
  if (exists && (!work || (work.commits > 0 && !work.merged))) return `${branch} is not merged`;
  if (!existsSync(folder)) return undefined;

  if (currentBranch(new Git(folder)) !== branch) return `it no longer has ${branch} checked out`;
  // If it is ignored, git would delete it with whatever it holds.
  const inner = listedWorktrees(repository.git).find(
    (other) => other !== folder && isWithin(other, folder) && existsSync(other),
  );
  if (inner) return `it holds another worktree, ${relative(folder, inner)}`;
  const artifact = artifactOutsideGit(context, task, candidate);
  if (artifact) return `the artifact ${artifact} is not in git`;
  return uncommittedPaths(folder).length > 0 ? 'it has uncommitted changes' : undefined;
}

function uses(
  context: Context,
  { id, assignment, ranIn }: Task,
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
