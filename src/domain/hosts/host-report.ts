import type { Classification } from '../detection/classify.js';
import type { HostReport } from '../ledger/events.js';
import { inPhase } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { ledgerTime } from '../time.js';

const MAX_WARNINGS = 5;

/** What a task's host tells the others besides the observation. Undefined if there is nothing. */
export function hostReportOf(
  task: Task,
  { seen, readPath, prUrl, activeMs, warnings }: Classification,
  nowMs: number,
  stallAfterMs: number,
): HostReport | undefined {
  const hasEnded = inPhase(task, seen).wait !== 'goes_on';
  // A sign of life may come every second, so it is published only in time to keep others from seeing a stall.
  const published = task.worker.bulletin?.heartbeat_at;
  const knownMs = Math.max(Date.parse(task.worker.since), published ? Date.parse(published) : 0);
  const isDue = !hasEnded && nowMs - knownMs > stallAfterMs / 2;
  const report: HostReport = {
    read_path: hasEnded ? readPath : undefined,
    pr_url: prUrl,
    heartbeat_at: isDue && activeMs !== undefined ? ledgerTime(activeMs) : published,
    warnings: warnings.length > 0 ? warnings.slice(0, MAX_WARNINGS) : undefined,
  };
  return Object.values(report).some(Boolean) ? report : undefined;
}
