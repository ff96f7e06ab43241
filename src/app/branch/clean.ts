import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { isBranchTask } from '../../domain/branch/work.js';
import * as field from '../../domain/input/fields.js';
import { taskAfter } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { DAY_MS } from '../../domain/time.js';
import { Git, gitProblemIn } from '../../system/git/git.js';
import {
  forgetWorktree,
  type MadeWorktree,
  removeWorktree,
  worktreesMadeIn,
} from '../../system/git/worktrees.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { readWhole } from '../ledger/whole-history.js';
import { withWorktreesLock } from './hand-out.js';
import { recordMerges } from './merges.js';
import { type Candidate, whyKept } from './why-kept.js';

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
type History = Map<string, { task: Task; judgedArtifacts: readonly string[] }>;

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
    for (const made of madeForThisWorkspace(context, repo, report)) {
      const candidate = { ...made, judgedArtifacts: history.get(made.task_id)?.judgedArtifacts ?? [] };
      await withWorktreesLock(repo, () => cleanOne(context, repo, candidate, report));
    }
  }
  for (const task of tasks) cleanLogs(context, task, report);
  return report;
}

/** A repository that git cannot be asked about must not keep the others from being cleaned. */
function madeForThisWorkspace(context: Context, repo: string, report: CleanReport): MadeWorktree[] {
  try {
    return worktreesMadeIn(new Git(repo))
      .filter(({ workspace }) => workspace === context.workspace.root)
      .sort((a, b) => a.task_id.localeCompare(b.task_id));
  } catch (error) {
    report.warnings.push(gitProblemIn(error));
    return [];
  }
}

function cleanLogs(context: Context, { id, closure }: Task, report: CleanReport): void {
  if (!closure || Date.now() - Date.parse(closure.at) < LOGS_KEPT_MS) return;
  for (const name of Object.values(logPathsOf(context.workspace, id)).filter(existsSync)) {
    if (!report.dry_run) rmSync(name);
    report.removed.push({ task_id: id, kind: 'log', name });
  }
}

async function readHistory(context: Context): Promise<{ history: History; warnings: string[] }> {
  const history: History = new Map();
  const { warnings } = await readWhole(context, {
    onEvent(event, before) {
      if (!('task_id' in event)) return;
      const task = taskAfter(before, event);
      const mayHaveLeftFiles = isBranchTask(task) || task.logPath || task.assignment.check;
      if (!mayHaveLeftFiles) return;
      const earlier = history.get(task.id)?.judgedArtifacts ?? [];
      const named = event.type === 'verdict' ? event.artifacts.map(({ path }) => path) : [];
      history.set(task.id, { task, judgedArtifacts: [...earlier, ...named] });
    },
    onRestart: () => history.clear(),
  });
  return { history, warnings };
}

async function cleanOne(context: Context, repo: string, made: Candidate, report: CleanReport): Promise<void> {
  const { task_id, folder, branch } = made;
  const keep = (reason: string): void =>
    void report.kept.push({ task_id, name: existsSync(folder) ? folder : branch, reason });
  const repository = context.branches.patientRepository(repo);
  const { git } = repository;
  try {
    const reason = await context.view((state) => whyKept(context, state, repository, made));
    if (reason) return keep(reason);

    const hadFolder = existsSync(folder);
    if (!report.dry_run) removeWorktree(git, made);
    if (hadFolder) report.removed.push({ task_id, kind: 'worktree', name: folder });
    if (made.owns_branch && repository.refs.hasLocal(branch)) {
      // Forced, because git takes a squashed branch for an unmerged one.
      if (!report.dry_run) git.run(['branch', '--delete', '--force', '--', branch]);
      report.removed.push({ task_id, kind: 'branch', name: branch });
    }
    if (!report.dry_run) forgetWorktree(git, made);
  } catch (error) {
    keep(gitProblemIn(error));
  }
}
