import { existsSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { isBranchTask } from '../../domain/branch/work.js';
import { hasCode } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { LedgerState } from '../../domain/ledger/state.js';
import { taskAfter } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { DAY_MS } from '../../domain/time.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { pathMatcher, uncommittedPaths } from '../../system/git/contents.js';
import { Git } from '../../system/git/git.js';
import type { Repository } from '../../system/git/repository.js';
import type { MadeWorktree } from '../../system/git/worktrees.js';
import { forgetWorktree, removeWorktree, worktreesMadeIn } from '../../system/git/worktrees.js';
import { stateOfProcesses } from '../../system/processes/process.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { reportOf } from '../gate/investigate.js';
import { readWhole } from '../ledger/whole-history.js';
import { currentBranch } from './git-fields.js';
import { withWorktreesLock } from './hand-out.js';
import { recordMerges } from './merges.js';

export interface CleanOptions {
  /** Says what would be removed, and removes nothing. */
  dry_run?: boolean;
}

export interface CleanReport {
  dry_run: boolean;
  /** `name` is a path, or a branch's name. */
  removed: { task_id: string; kind: 'worktree' | 'branch' | 'log'; name: string }[];
  /** The worktrees and branches of `--worktree` that stay. */
  kept: { task_id: string; name: string; reason: string }[];
  warnings: string[];
}

/** The latest state of each task, and the artifacts that its verdicts have named. */
type History = Map<string, { task: Task; judged: readonly string[] }>;

const LOGS_KEPT_MS = 30 * DAY_MS;
const optionsSchema = z.strictObject({ dry_run: field.flag });

export async function clean(context: Context, options: CleanOptions = {}): Promise<CleanReport> {
  const { dry_run = false } = field.validate(optionsSchema, options);
  // First, because a deleted branch can no longer show its merge to whoever looks next.
  if (!dry_run) await recordMerges(context);
  const { history, warnings } = await readHistory(context);
  const report: CleanReport = { dry_run, removed: [], kept: [], warnings };

  const tasks = [...history.values()].map(({ task }) => task);
  const repos = new Set(tasks.filter(isBranchTask).flatMap((task) => context.branches.folderOf(task) ?? []));
  for (const repo of [...repos].filter(existsSync)) {
    const ours = worktreesMadeIn(new Git(repo)).filter(
      ({ workspace }) => workspace === context.workspace.root,
    );
    for (const made of ours.sort((a, b) => a.task_id.localeCompare(b.task_id)))
      await withWorktreesLock(repo, () =>
        cleanOne(context, repo, made, history.get(made.task_id)?.judged ?? [], report),
      );
  }

  for (const { id, closure } of tasks) {
    if (!closure || Date.now() - Date.parse(closure.at) < LOGS_KEPT_MS) continue;
    for (const name of Object.values(logPathsOf(context.workspace, id)).filter(existsSync)) {
      if (!dry_run) rmSync(name);
      report.removed.push({ task_id: id, kind: 'log', name });
    }
  }
  return report;
}

async function readHistory(context: Context): Promise<{ history: History; warnings: string[] }> {
  const history: History = new Map();
  const { warnings } = await readWhole(context, {
    onEvent(event, before) {
      if (!('task_id' in event)) return;
      const task = taskAfter(before, event);
      const named = event.type === 'verdict' ? event.artifacts.map(({ path }) => path) : [];
      if (isBranchTask(task) || task.logPath || task.assignment.check)
        history.set(task.id, { task, judged: [...(history.get(task.id)?.judged ?? []), ...named] });
    },
    onRestart: () => history.clear(),
  });
  return { history, warnings };
}

async function cleanOne(
  context: Context,
  repo: string,
  made: MadeWorktree,
  judged: readonly string[],
  report: CleanReport,
): Promise<void> {
  const { task_id, folder, branch } = made;
  const keep = (reason: string): void =>
    void report.kept.push({ task_id, name: existsSync(folder) ? folder : branch, reason });
  const repository = context.branches.patientRepository(repo);
  const { git } = repository;
  try {
    const reason = await context.view((state) => whyKept(context, state, repository, made, judged));
    if (reason) return keep(reason);

    const hadFolder = existsSync(folder);
    if (!report.dry_run) removeWorktree(git, made);
    if (hadFolder) report.removed.push({ task_id, kind: 'worktree', name: folder });
    if (made.owns_branch && repository.refs.copiesOf(branch)[0]?.name === branch) {
      // Forced, because git takes a squashed branch for an unmerged one.
      if (!report.dry_run) git.run(['branch', '--delete', '--force', '--', branch]);
      report.removed.push({ task_id, kind: 'branch', name: branch });
    }
    if (!report.dry_run) forgetWorktree(git, made);
  } catch (error) {
    if (!hasCode(error, 'git_unavailable')) throw error;
    keep(error.message);
  }
}

function whyKept(
  context: Context,
  state: LedgerState,
  repository: Repository,
  made: MadeWorktree,
  judged: readonly string[],
): string | undefined {
  const { task_id, folder, branch } = made;
  const isInside = (path: string | undefined): boolean =>
    path !== undefined && isWithin(realPathOf(context.paths.absolute(path)), folder);
  const user = [...state.openTasks()].find(
    ({ id, assignment, ranIn }) =>
      id === task_id ||
      assignment.branch === branch ||
      assignment.base === branch ||
      [assignment.dir, assignment.worktree, ranIn, ...assignment.expect].some(isInside),
  );
  if (user) return `the task ${user.id} is open`;

  const task = state.task(task_id);
  if (task?.assignment.branch !== branch) return 'its task is no longer on that branch';
  if (stateOfProcesses(task.supervisor, task.process) === 'alive') return 'its worker is still running';
  const { work, exists } = repository.stateOf(task, branch);
  // A branch that is merged in part keeps the rest. So does one whose commits undo each other.
  if (exists && (!work || (work.commits > 0 && !work.merged))) return `${branch} is not merged`;
  if (!existsSync(folder)) return undefined;

  if (currentBranch(folder) !== branch) return `it no longer has ${branch} checked out`;
  const artifacts = [...task.assignment.expect, ...judged].map((path) => context.paths.absolute(path));
  const { report } = reportOf(context, task);
  const reported =
    'problem' in report ? [] : report.artifacts.flatMap(({ path, spellings }) => [path, ...spellings]);
  const named = [...artifacts, ...reported.map((path) => resolve(folder, path))].filter(isInside);
  const isNamed = pathMatcher(named.map((path) => `./${relative(folder, realPathOf(path))}`));
  const outsideGit =
    named.length === 0
      ? undefined
      : new Git(folder)
          .names('ls-files', '--others', '-z')
          .find(
            (path) => isNamed(path) || named.some((place) => isWithin(join(folder, path), realPathOf(place))),
          );
  if (outsideGit) return `the artifact ${outsideGit} is not in git`;
  return uncommittedPaths(folder).length > 0 ? 'it has uncommitted changes' : undefined;
}
