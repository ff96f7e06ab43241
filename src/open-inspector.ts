import { dossierOf } from './app/dashboard/dossier.js';
import { periodOf } from './app/dashboard/period.js';
import { openContext } from './open-context.js';
import type { PeriodReport } from './views/attempt-summary.js';
import type { Dossier } from './views/dossier.js';
import type { OpenOptions } from './watcher.js';

/** What the dashboard needs of a workspace, and no command gives. It only reads, and is not part of the public library. */
export interface Inspector {
  /** `paths` are those of which the dossier is to say whether they exist. */
  dossier(id: string, paths: readonly string[]): Promise<Dossier>;
  /** Of the attempts that were dispatched in the last `ms`. */
  period(ms: number): Promise<PeriodReport>;
  dispose(): void;
}

export async function openInspector(options: OpenOptions): Promise<Inspector> {
  const context = await openContext({ ...options, run_checks: false });
  return {
    dossier: (id, paths) => dossierOf(context, id, paths),
    period: (ms) => periodOf(context, ms),
    dispose: () => context.dispose(),
  };
}
