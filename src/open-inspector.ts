import { type Refusals, refusedSince } from './app/admission/refusals.js';
import { dossierOf } from './app/dashboard/dossier.js';
import { periodOf } from './app/dashboard/period.js';
import { statusOf, withItsFiles } from './app/tasks/statuses.js';
import type { Secrets } from './domain/secrets/secrets.js';
import type { Task } from './domain/tasks/task.js';
import { isoTime } from './domain/time.js';
import { openContext } from './open-context.js';
import type { PeriodReport } from './views/attempt-summary.js';
import type { Dossier } from './views/dossier.js';
import type { InRepo } from './views/repos.js';
import { repoOf, type TaskStatus } from './views/task-status.js';
import type { OpenOptions } from './watcher.js';

export type { Refusals };

/** What the dashboard needs of a workspace, and no command gives. It only reads, and is not part of the public library. */
export interface Inspector {
  /** `paths` are those of which the dossier is to say whether they exist. */
  dossier(id: string, paths: readonly string[]): Promise<Dossier>;
  /** Of the attempts that were dispatched in the last `ms`, in that repository unless it is empty. */
  period(ms: number, repo: string): Promise<PeriodReport>;
  refusals(ms: number): Promise<Refusals>;
  /** Open or closed, as the digest has them. */
  tasks(ids: readonly string[]): Promise<TaskStatus[]>;
  repoOf(task: Task): InRepo;
  secrets(): Secrets;
  dispose(): void;
}

export async function openInspector(options: OpenOptions): Promise<Inspector> {
  const context = await openContext({ ...options, run_checks: false });
  return {
    dossier: (id, paths) => dossierOf(context, id, paths),
    period: (ms, repo) => periodOf(context, ms, repo),
    refusals: (ms) => refusedSince(context, isoTime(Date.now() - ms)),
    tasks: (ids) =>
      context.view((state) =>
        ids
          .flatMap((id) => state.task(id) ?? [])
          .map((task) => statusOf(context, task, withItsFiles(context, task))),
      ),
    repoOf: (task) => repoOf(task, context),
    secrets: () => context.secrets.of(),
    dispose: () => context.dispose(),
  };
}
