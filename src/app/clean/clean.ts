import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import * as field from '../../domain/input/fields.js';
import { taskAfter } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { DAY_MS } from '../../domain/time.js';
import { UnfinishedFolders } from '../../system/folder/unfinished.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { Git, gitProblemIn } from '../../system/git/git.js';
import { Saved } from '../../system/git/saved.js';
import { worktreesMadeIn } from '../../system/git/worktrees.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { removeAbandonedCheckFolders } from '../folder/check-folder.js';
import { readWhole } from '../ledger/whole-history.js';
import { recordMerges } from '../tasks/merges.js';
import { type CleanReport, cleanWorktree } from './clean-worktree.js';

export type { CleanReport };

export interface CleanOptions {
  /** Says what would be removed, and removes nothing. */
  dry_run?: boolean;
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
  const report: CleanReport = { dry_run, removed: [], saved: [], kept: [], expired: [], warnings };

  const tasks = [...history.values()].map(({ task }) => task);
  // A worktree that was cut short may have no task yet.
  const repos = new Set([
    ...tasks.filter(isBranchTask).flatMap((task) => context.branches.folderOf(task) ?? []),
    ...[context.workspace.root, context.options.cwd].flatMap((folder) => repositoryAround(folder) ?? []),
  ]);
  for (const repo of [...repos].filter(existsSync)) {
    try {
      await cleanRepository(context, repo, history, report);
    } catch (error) {
      // A repository that git cannot be asked about must not keep the others from being cleaned.
      report.warnings.push(gitProblemIn(error));
    }
  }
  for (const task of tasks) cleanLogs(context, task, report);
  return report;
}

async function cleanRepository(
  context: Context,
  repo: string,
  history: History,
  report: CleanReport,
): Promise<void> {
  const git = new Git(repo);
  const ours = worktreesMadeIn(git)
    .filter(({ workspace }) => workspace === context.workspace.root)
    .sort((a, b) => a.task_id.localeCompare(b.task_id));
  for (const made of ours) {
    const judgedArtifacts = history.get(made.task_id)?.judgedArtifacts ?? [];
    await cleanWorktree(context, repo, { ...made, judgedArtifacts }, report);
  }

  const { removed, problems } = report.dry_run
    ? { removed: new UnfinishedFolders(git).abandonedByChecks(), problems: [] }
    : await removeAbandonedCheckFolders(context, repo);
  for (const { task_id, folder } of removed) report.removed.push({ task_id, kind: 'worktree', name: folder });
  report.warnings.push(...problems);

  const saved = new Saved(git);
  for (const place of saved.expired()) {
    if (!report.dry_run) saved.remove(place);
    report.expired.push(place);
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
      const mayHaveLeftFiles = isBranchTask(task) || task.attempt.logPath || task.assignment.check;
      if (!mayHaveLeftFiles) return;
      const earlier = history.get(task.id)?.judgedArtifacts ?? [];
      const named = event.type === 'verdict' ? event.artifacts.map(({ path }) => path) : [];
      history.set(task.id, { task, judgedArtifacts: [...earlier, ...named] });
    },
    onRestart: () => history.clear(),
  });
  return { history, warnings };
}
