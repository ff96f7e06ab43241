import { EMPTY_REPORT, type Report } from '../report/report.js';
import { isBranchTask } from '../tasks/work.js';
import type { ArtifactFinding, Findings } from './findings.js';
import { hasFailed, type LastRun, lastRuns } from './last-runs.js';
import { filledIn, type LastTest, standsAsClaimed } from './observed.js';
import { isEmptyBranch } from './rules/branch-rules.js';
import { type Soundness, soundness } from './rules/file-rules.js';

/** What the gate's rules are given: the findings, and what several rules derive from them. */
export interface Case {
  readonly findings: Findings;
  /** Empty if none could be read. */
  readonly report: Report;
  readonly runs: readonly LastRun[];
  readonly failedSteps: readonly LastRun[];
  /** The check has run, and has not found the work at fault. */
  readonly checkPassed: boolean;
  /** Nothing else can settle the matter. */
  readonly needsReport: boolean;
  /** The report must be complete: there is one, and no passed check stands in for it. */
  readonly owesAccount: boolean;
  readonly hasSoundArtifact: boolean;
  /** There is something to check besides words. */
  readonly hasEvidence: boolean;
  /** The report gives a verification that stands. */
  readonly isVerified: boolean;
  /** What an agent client showed, where that takes the place of the report's verification. */
  readonly lastTest?: LastTest;
  artifacts(state: Soundness): ArtifactFinding[];
}

export function caseOf(findings: Findings): Case {
  const report = 'problem' in findings.report ? EMPTY_REPORT : filledIn(findings.report, findings);
  const runs = lastRuns(report, findings.task.attempt.receipts);
  const { trial, pullRequest, task } = findings;
  const hasRun = trial !== undefined && trial.finding !== 'not_run';
  const checkPassed = hasRun && trial.finding !== 'check_failed';
  // A task that reports an empty source does not owe its expected artifacts.
  const judged = findings.artifacts.filter(({ expected }) => !(expected && report.emptySource));
  const artifacts = (state: Soundness): ArtifactFinding[] =>
    judged.filter((artifact) => soundness(artifact, findings) === state);
  // No report makes up for a branch task's check, but one has to go with a pull request's.
  const mayRestOnReport =
    !isBranchTask(task) || Boolean(pullRequest?.passed?.length && findings.branch?.work?.files);
  const needsReport = !hasRun && (mayRestOnReport || report.emptySource !== undefined);
  const worker = findings.task.worker.output;
  const hasOwnEvidence = artifacts('sound').length > 0 || hasOtherEvidence(findings);
  // If the client shows neither a write nor a command, what has changed may be someone else's work.
  const hasWritten = findings.written.length > 0 && Boolean(worker?.commands || worker?.files.length);
  const hasOwnSummary = 'problem' in findings.report || findings.report.summary !== undefined;
  const restsOnClient = !hasOwnSummary || (hasWritten && !hasOwnEvidence);
  const isVerified = runs.some((run) => standsAsClaimed(run, worker, restsOnClient));
  return {
    findings,
    checkPassed,
    needsReport,
    report,
    runs,
    failedSteps: runs.filter((run) => !run.verifies && hasFailed(run)),
    owesAccount: needsReport && !('problem' in findings.report),
    hasSoundArtifact: checkPassed || hasWritten || artifacts('sound').length > 0,
    hasEvidence: hasOwnEvidence || hasWritten,
    isVerified,
    lastTest:
      !hasRun && !isEmptyBranch(findings) && !isVerified && !report.emptySource
        ? worker?.verification
        : undefined,
    artifacts,
  };
}

function hasOtherEvidence({ logs, task, seen, branch }: Findings): boolean {
  return (
    logs.some((log) => log.state === 'present' && log.size > 0) ||
    task.attempt.receipts.length > 0 ||
    seen.signals.includes('pr') ||
    Boolean(branch?.newCommits || (isBranchTask(task) && branch?.work?.files))
  );
}
