import type { EmptySource } from '../../report/report.js';
import { saysNothing, unconfirmedPhrase } from '../../report/words.js';
import { reportsFailure } from '../../tasks/phase.js';
import type { Case } from '../case.js';
import { describeRun, hasFailed, isCheckable } from '../last-runs.js';
import { describeTest } from '../observed.js';
import { branchFault } from './branch-rules.js';
import { checkFault } from './check-rules.js';
import { isStaleLog, quoteMismatch } from './file-rules.js';
import { REVIEW_RULES } from './review-rules.js';
import { arrivalInScope, proofMismatches, windowTooShort } from './source-rules.js';

type Message = string | false | undefined;

export interface Rule {
  /** Stable: programs are written against these. */
  readonly code: string;
  readonly verdict: 'failed' | 'rejected' | 'needs_review' | 'partial';
  readonly fix: string;
  /** It is a rejection that rests on a fact, not on a gap in the report, and so refuses a close as done. */
  readonly blocksClose?: true;
  /** It applies to work that is merged already. No other rule does. */
  readonly afterMerge?: true;
  /** One message for each place where the rule applies. */
  find(given: Case): Message | readonly Message[];
}

function ofEmptySource(find: (claim: EmptySource, given: Case) => ReturnType<Rule['find']>): Rule['find'] {
  return (given) => given.report.emptySource && find(given.report.emptySource, given);
}

/** How a report is worded never overrules a passed check. */
function ofWording(find: Rule['find']): Rule['find'] {
  return (given) => !given.checkPassed && find(given);
}

/** A failed step can be explained only if the work is there, and the report owns up to it. */
const sinksTheTask = ({ hasSoundArtifact, report, failedSteps }: Case): boolean =>
  !hasSoundArtifact ||
  report.emptySource !== undefined ||
  failedSteps.some(({ claimsSuccess }) => claimsSuccess);
const stepsFailed = ({ failedSteps }: Case): string[] =>
  failedSteps.map((run) => `a step failed: ${describeRun(run)}`);

/** The gate's rules. The first that applies gives the verdict, and every one that applies is a reason. */
export const RULES = [
  {
    code: 'question_unanswered',
    verdict: 'rejected',
    fix: 'Answer the question, so that the worker can finish.',
    find: ({ findings: { seen, task } }) =>
      !task.closure && seen.question && `the worker asks: ${seen.question}`,
  },
  {
    code: 'worker_failed',
    verdict: 'failed',
    fix: 'Mend the cause and dispatch the task again.',
    find: ({ findings: { seen } }) =>
      reportsFailure(seen) &&
      `the worker left a failure envelope${seen.failure?.reason ? `: ${seen.failure.reason}` : ''}`,
  },
  {
    code: 'artifact_missing',
    verdict: 'failed',
    fix: 'Write the file, or give its path as it is in the work folder. Mark one that was removed with "(deleted)".',
    find: ({ artifacts }) =>
      artifacts('missing').map(
        (file) => `${file.path} ${('problem' in file && file.problem) || 'does not exist'}`,
      ),
  },
  {
    code: 'artifact_empty',
    verdict: 'failed',
    fix: 'Write its content. If there was nothing to work on, prove an empty source.',
    find: ({ artifacts }) => artifacts('empty').map(({ path, expected }) => expected && `${path} is empty`),
  },
  {
    code: 'artifact_stale',
    verdict: 'failed',
    fix: 'List only what this attempt wrote or deleted. Cite an older file under "Evidence file", with a quote.',
    find: ({ artifacts }) => [
      ...artifacts('stale').map(({ path }) => `${path} was not written in this attempt`),
      ...artifacts('not_deleted').map(({ path }) => `${path} is marked as deleted but is still there`),
    ],
  },
  {
    code: 'check_failed',
    verdict: 'failed',
    afterMerge: true,
    fix: "Mend the work until the dispatcher's check passes.",
    find: ({ findings }) => checkFault('check_failed', findings),
  },
  {
    code: 'pr_closed',
    verdict: 'failed',
    fix: 'Reopen the pull request, or open another.',
    find: ({ findings: { pullRequest } }) =>
      pullRequest?.state === 'closed' && `${pullRequest.url} was closed without a merge`,
  },
  {
    code: 'pr_checks_failed',
    verdict: 'failed',
    fix: "Mend the work and push it, until the pull request's checks pass.",
    find: ({ findings: { pullRequest } }) =>
      pullRequest?.state === 'open' &&
      pullRequest.failed?.map((name) => `${name} failed on ${pullRequest.url}`),
  },
  {
    code: 'verification_failed',
    verdict: 'failed',
    fix: 'Mend the work and run the same command again: only its last run counts.',
    find: ({ runs }) =>
      runs.map((run) => run.verifies && hasFailed(run) && `the verification failed: ${describeRun(run)}`),
  },
  {
    code: 'zero_source_value_mismatch',
    verdict: 'failed',
    fix: 'The source is not empty: do the work on its items. If those files are no source items, give zero_source_pattern.',
    find: ofEmptySource((claim, { findings: { source, nowMs } }) => [
      claim.count !== undefined && claim.count !== 0 && `the query found ${claim.count}, not 0`,
      source && arrivalInScope(claim, source, nowMs),
    ]),
  },
  {
    code: 'step_failed',
    verdict: 'failed',
    fix: 'Mend the step and run the same command again: only its last run counts.',
    find: (given) => sinksTheTask(given) && stepsFailed(given),
  },
  {
    code: 'unfinished_merge',
    verdict: 'rejected',
    blocksClose: true,
    fix: 'Settle its conflicts and commit. Finish what is under way with `--continue`, or give it up with `--abort`.',
    find: ({ findings }) => branchFault('unfinished_merge', findings),
  },
  {
    code: 'uncommitted_changes',
    verdict: 'rejected',
    blocksClose: true,
    fix: "Commit the changes on the task's branch, or remove them.",
    find: ({ findings }) => branchFault('uncommitted_changes', findings),
  },
  {
    code: 'no_commits',
    verdict: 'rejected',
    blocksClose: true,
    fix: "Commit the work on the task's branch.",
    find: ({ findings, report }) => !report.emptySource && branchFault('no_commits', findings),
  },
  {
    code: 'protected_path_changed',
    verdict: 'rejected',
    blocksClose: true,
    afterMerge: true,
    fix: 'Put those paths back as the base has them, and do the work without changing them.',
    find: ({ findings }) => branchFault('protected_path_changed', findings),
  },
  {
    code: 'outside_allowed_paths',
    verdict: 'rejected',
    blocksClose: true,
    afterMerge: true,
    fix: 'Put those paths back as the base has them, and change only the allowed ones.',
    find: ({ findings }) => branchFault('outside_allowed_paths', findings),
  },
  {
    code: 'link_leaves_repository',
    verdict: 'rejected',
    blocksClose: true,
    afterMerge: true,
    fix: 'Take the link out of the branch with `git rm --cached`, and delete it.',
    find: ({ findings }) => branchFault('link_leaves_repository', findings),
  },
  {
    code: 'last_test_failed',
    verdict: 'rejected',
    fix: 'Mend the work and run the tests again: only their last run counts.',
    find: ({ lastTest }) => lastTest?.result === 'red' && describeTest(lastTest),
  },
  {
    code: 'pr_checks_pending',
    verdict: 'rejected',
    fix: 'Judge the task again when they have finished.',
    find: ({ findings: { pullRequest } }) =>
      pullRequest?.state === 'open' &&
      pullRequest.running?.map((name) => `${name} is still running on ${pullRequest.url}`),
  },
  {
    code: 'missing_report',
    verdict: 'rejected',
    fix: 'Write a report, as JSON or as a labelled note: `watcher verify --template` shows how.',
    find: ({ needsReport, findings: { report, reportName } }) =>
      needsReport && 'problem' in report && `${reportName} ${report.problem}`,
  },
  {
    code: 'missing_summary',
    verdict: 'rejected',
    fix: 'Add "Summary:" with what was done.',
    find: ({ owesAccount, report }) =>
      owesAccount && saysNothing(report.summary ?? '') && 'the report has no summary',
  },
  {
    code: 'missing_exit_code',
    verdict: 'rejected',
    fix: 'Write each step as "COMMAND → exit N", or run it through `watcher step`.',
    find: ofWording(({ runs }) =>
      runs.map(
        (run) =>
          !run.verifies && run.exitCode === undefined && `a step has no exit code: ${describeRun(run)}`,
      ),
    ),
  },
  {
    code: 'missing_verification_command',
    verdict: 'rejected',
    fix: 'Add "Verification: COMMAND → its output, exit N" with a command that you ran on the result.',
    // The query of an empty source is a command with its result.
    find: ({ owesAccount, lastTest, report: { verification, verificationProse = '', emptySource } }) =>
      owesAccount &&
      !lastTest &&
      !emptySource &&
      verification.length === 0 &&
      saysNothing(verificationProse) &&
      'the report has no verification',
  },
  {
    code: 'verification_command_unverifiable',
    verdict: 'rejected',
    fix: 'Give a command that someone else can repeat, and what it gave: "COMMAND → its output, exit N".',
    find: ({ owesAccount, isVerified, lastTest, runs, report }) => {
      if (!owesAccount || isVerified) return false;
      if (lastTest) return lastTest.result === 'unknown' && describeTest(lastTest);
      const verifying = runs.filter(({ verifies }) => verifies);
      const unseen = verifying.find(isCheckable);
      if (unseen) return `the worker was not seen to run its verification: ${describeRun(unseen)}`;
      if (verifying[0]) return `the verification is no command with a result: ${describeRun(verifying[0])}`;
      return !saysNothing(report.verificationProse ?? '') && 'the verification is prose, with no command';
    },
  },
  {
    code: 'no_checkable_evidence',
    verdict: 'rejected',
    fix: 'Name a file that you wrote under "Artifacts", cite a log under "Evidence file", or run a command through `watcher step`.',
    find: ({ owesAccount, hasEvidence }) =>
      owesAccount &&
      !hasEvidence &&
      'there is no artifact, log, receipt, pull request or new commit to check',
  },
  {
    code: 'check_not_run',
    verdict: 'rejected',
    blocksClose: true,
    afterMerge: true,
    fix: 'Record the task again with --check, on the host and in the workspace that judge it.',
    find: ({ findings: { trial } }) =>
      trial?.finding === 'not_run' &&
      trial.runs.map(({ command, detail }) => `the check \`${command}\` was not run: ${detail}`),
  },
  {
    code: 'source_log_not_found',
    verdict: 'rejected',
    fix: "Give the log's path as it is in the work folder.",
    find: ({ findings }) =>
      findings.logs.map((log) => log.state === 'absent' && `${log.path} ${log.problem ?? 'does not exist'}`),
  },
  {
    code: 'source_log_stale',
    verdict: 'rejected',
    fix: 'Cite the log of this attempt. An older file may be cited only as a source, with a quote.',
    find: ({ findings, runs }) => {
      const steps = runs.filter(({ verifies }) => !verifies);
      return findings.logs.map(
        (log) => isStaleLog(log, steps, findings) && `${log.path} was not written in this attempt`,
      );
    },
  },
  {
    code: 'source_log_quote_mismatch',
    verdict: 'rejected',
    fix: 'Copy the quote from the file, with the number of its line.',
    find: ({ findings }) => findings.logs.map((log) => log.state === 'present' && quoteMismatch(log)),
  },
  {
    code: 'missing_failure_impact',
    verdict: 'rejected',
    fix: 'Add "Impact:" with why the artifacts are sound although the step failed, or mend the step.',
    find: (given) =>
      given.failedSteps.length > 0 &&
      !sinksTheTask(given) &&
      saysNothing(given.report.failureImpact ?? '') &&
      'a step failed, and its impact is not stated',
  },
  {
    code: 'missing_next_action_section',
    verdict: 'rejected',
    fix: 'Say what comes next, write "no further action" or "추가 조치 없음", or leave the part out.',
    find: ofWording(
      ({ report: { nextAction } }) =>
        nextAction !== undefined && saysNothing(nextAction) && 'the next action says nothing',
    ),
  },
  {
    code: 'unconfirmed_claim',
    verdict: 'rejected',
    fix: 'Confirm it, or move it under "Risks", where it is welcome.',
    find: ofWording(({ report }) =>
      report.claims.map(
        (claim) =>
          unconfirmedPhrase(claim) && `the report rests on something unconfirmed: "${claim.slice(0, 200)}"`,
      ),
    ),
  },
  {
    code: 'evidence_outside_roots',
    verdict: 'rejected',
    fix: 'Put the file in the work folder, or have the owner add its folder to gate.roots.',
    find: ({ artifacts, findings: { logs, source } }) =>
      [...artifacts('outside'), ...logs, ...(source?.scope ?? [])].map(
        ({ path, state }) => state === 'outside' && `${path} is outside the folders that the gate may read`,
      ),
  },
  {
    code: 'handoff_target_not_found',
    verdict: 'rejected',
    fix: 'Record the task that takes the work over, and name its id under "Delegated".',
    find: ({ report, findings }) =>
      report.handoff &&
      !findings.handoffTarget &&
      `no task "${report.handoff.join(' ')}" was recorded during this attempt`,
  },
  {
    code: 'missing_zero_source_scope',
    verdict: 'rejected',
    fix: 'Add "zero_source_scope: FOLDER".',
    find: ofEmptySource(({ scope }) => scope.length === 0 && 'the empty source has no scope'),
  },
  {
    code: 'zero_source_scope_not_found',
    verdict: 'rejected',
    fix: 'Check the spelling of the scope: a folder that is not there is always empty.',
    find: ({ findings }) =>
      findings.source?.scope.map(
        (found) => found.state === 'absent' && `the scope ${found.path} ${found.problem ?? 'does not exist'}`,
      ),
  },
  {
    code: 'missing_zero_source_query',
    verdict: 'rejected',
    fix: 'Add "zero_source_query: COMMAND → 0".',
    find: ofEmptySource(
      ({ query, count }) => (!query || count === undefined) && 'the empty source has no query with its count',
    ),
  },
  {
    code: 'missing_zero_source_window',
    verdict: 'rejected',
    fix: 'Add "zero_source_window: YYYY-MM-DD~YYYY-MM-DD".',
    find: ofEmptySource(({ window }) => !window && 'the empty source has no window of two dates'),
  },
  {
    code: 'zero_source_window_too_short',
    verdict: 'rejected',
    fix: 'Search from 7 days before the dispatch up to today, and give those dates.',
    find: ofEmptySource((claim, { findings }) => windowTooShort(claim, findings)),
  },
  {
    code: 'missing_zero_source_latest',
    verdict: 'rejected',
    fix: 'Add "zero_source_latest: PATH (YYYY-MM-DD)", or "none" if the scope has no item at all.',
    find: ofEmptySource(
      ({ latest }) =>
        latest !== 'none' && !latest?.day && 'the empty source has no newest item with its date',
    ),
  },
  {
    code: 'zero_source_latest_not_found',
    verdict: 'rejected',
    fix: 'Give the path of the newest file in the scope.',
    find: ofEmptySource(
      ({ latest }, { findings }) =>
        typeof latest === 'object' &&
        !findings.source?.isDatabase &&
        findings.source?.latest?.state !== 'present' &&
        `${latest.path} is not in the scope`,
    ),
  },
  {
    code: 'zero_source_report_mismatch',
    verdict: 'rejected',
    fix: 'Write the query to a file and cite that under "Evidence file". Date the newest item by its last change.',
    find: ofEmptySource((claim, { findings }) => proofMismatches(claim, findings)),
  },
  // The last of the rejections, since it is no strike if it is the first reason.
  {
    code: 'fails_with_base',
    verdict: 'rejected',
    blocksClose: true,
    afterMerge: true,
    fix: "Merge the base into the task's branch, and mend the work until the check passes there.",
    find: ({ findings }) => checkFault('fails_with_base', findings),
  },
  ...REVIEW_RULES,
  {
    code: 'step_failed',
    verdict: 'partial',
    fix: 'For `done`, mend the step and run the same command again.',
    find: (given) => !sinksTheTask(given) && stepsFailed(given),
  },
] as const satisfies readonly Rule[];

export type ReasonCode = (typeof RULES)[number]['code'];
