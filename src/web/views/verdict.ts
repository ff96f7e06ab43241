import { RULES } from '../../domain/gate/rules.js';
import type { TaskStatus, Verdict, VerifyReport } from '../../index.js';

export interface VerdictView {
  readonly verdict: Verdict;
  /** A dry run is what `verify` says now, and an outdated verdict was stored before the worker wrote again. */
  readonly source: 'stored' | 'outdated' | 'dry_run';
  readonly reasons: { readonly code: string; readonly message: string; readonly fix?: string }[];
  readonly observed: string[];
  readonly claimed: string[];
}

/** The stored verdict while it stands, and otherwise the dry run's. Only a dry run knows the facts behind either. */
export function verdictView(task: TaskStatus, dryRun: VerifyReport | undefined): VerdictView | null {
  const { observed = [], claimed = [] } = dryRun ?? {};
  if (dryRun && (task.verdict === null || task.verdict_outdated))
    return { verdict: dryRun.verdict, source: 'dry_run', reasons: dryRun.reasons, observed, claimed };
  if (task.verdict === null) return null;
  return {
    verdict: task.verdict,
    source: task.verdict_outdated ? 'outdated' : 'stored',
    reasons: task.verdict_reasons.map((reason) => ({
      ...reason,
      fix: RULES.find(({ code }) => code === reason.code)?.fix,
    })),
    observed,
    claimed,
  };
}
