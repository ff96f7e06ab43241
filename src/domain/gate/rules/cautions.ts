import { reportsFailure } from '../../tasks/phase.js';
import { isBranchTask } from '../../tasks/work.js';
import type { Case } from '../case.js';
import { describeTest } from '../observed.js';
import { branchCautions, type Caution } from './branch-rules.js';
import { checkCautions } from './check-rules.js';

export function cautionsOf(given: Case): Caution[] {
  const claim = { code: 'claims_failure', message: "the worker's own result says that it failed" };
  return [
    ...branchCautions(given.findings),
    ...checkCautions(given.findings),
    ...workerCautions(given),
    ...(given.findings.claimsFailure ? [claim] : []),
  ];
}

function workerCautions({ findings, report, lastTest, artifacts }: Case): Caution[] {
  const { task, seen, written, branch, trial } = findings;
  if (!task.worker.output || reportsFailure(seen)) return [];
  const { denials, verification } = task.worker.output;
  const hasChanged =
    written.length + artifacts('sound').length + artifacts('deleted').length > 0 ||
    Boolean(branch?.newCommits);
  const isOverruled = verification?.result === 'red' && !lastTest && !trial;
  return Object.entries({
    permission_denied: denials.length > 0 && `the worker was refused ${[...new Set(denials)].join(', ')}`,
    // A branch task is rejected for that, and an empty source is a reason for it.
    changed_nothing:
      !hasChanged && !isBranchTask(task) && !report.emptySource && 'the worker was seen to change no file',
    last_test_failed: isOverruled && `the report's verification counts, but ${describeTest(verification)}`,
  }).flatMap(([code, message]) => (message ? { code, message } : []));
}
