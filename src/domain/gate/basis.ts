import type { Basis } from '../ledger/vocabulary.js';
import { isVerifying } from '../run/verification.js';
import type { Case } from './case.js';
import { isMergedBranch } from './rules/branch-rules.js';

/** A fresh file is seen for every verdict, so it makes none `observed`: that takes a verification that was seen. */
export function basisOf({ findings, runs, report, lastTest }: Case): Basis {
  const { check, task, pullRequest, source } = findings;
  if (check && check.state !== 'not_run') return 'check';
  const isObserved =
    task.worker.output?.verification?.result === 'green' ||
    lastTest?.result === 'red' ||
    runs.some(({ receipt, verifies, command }) => receipt && (verifies || isVerifying(command))) ||
    Boolean(pullRequest?.passed?.length) ||
    isMergedBranch(findings) ||
    (report.emptySource !== undefined && source?.isDatabase === false);
  return isObserved ? 'observed' : 'claimed';
}
