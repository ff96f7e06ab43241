import { isoTime } from '../../domain/time.js';
import { type AttemptSummary, attemptSummary, type PeriodReport } from '../../views/attempt-summary.js';
import { isInRepo } from '../../views/repos.js';
import { Tally } from '../../views/stats/tally.js';
import { repoOf } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { attemptsSince } from '../ledger/period.js';

/** The figures and their attempts come from one pass, so a chart of the one cannot differ from the other. */
export async function periodOf(context: Context, periodMs: number, repo: string): Promise<PeriodReport> {
  const since = isoTime(Date.now() - periodMs);
  const tally = new Tally(since);
  // By the `seq` at which each began, since an attempt can come more than once.
  const attempts = new Map<number, AttemptSummary>();
  for await (const attempt of attemptsSince(context, since)) {
    const { task } = attempt;
    if (task.attempt.dispatchedAt < since) continue;
    if (repo !== '' && !isInRepo(repoOf(task, context), repo, context.workspace.root)) continue;
    tally.count(attempt);
    attempts.set(task.attempt.startSeq, attemptSummary(attempt));
  }
  const { total, agents } = tally.statistics(0);
  return { total, agents, attempts: [...attempts.values()] };
}
