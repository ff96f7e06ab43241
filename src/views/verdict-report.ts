import { assert } from '../domain/errors.js';
import type { Case } from '../domain/gate/case.js';
import type { BranchFinding, LogFinding, PullRequestFinding } from '../domain/gate/findings.js';
import type { Judgement, Reason } from '../domain/gate/judge.js';
import { describeRun } from '../domain/gate/last-runs.js';
import { describeTest } from '../domain/gate/observed.js';
import type { Caution } from '../domain/gate/rules/branch-rules.js';
import { describeCheck } from '../domain/gate/rules/check-rules.js';
import { isOld, quoteMismatch, type Soundness, soundness } from '../domain/gate/rules/file-rules.js';
import { RULES } from '../domain/gate/rules/rules.js';
import type { CheckRun, Trial } from '../domain/ledger/events.js';
import type { Basis, CheckPlace, Verdict } from '../domain/ledger/vocabulary.js';
import { isAccepted } from '../domain/ledger/vocabulary.js';
import type { Task } from '../domain/tasks/task.js';
import { isBranchTask } from '../domain/tasks/work.js';
import { isoTime } from '../domain/time.js';
import { basisInWords, plural, shorten } from './text.js';

export interface VerdictReport {
  task_id: string;
  attempt: number;
  verdict: Verdict;
  /** The verdict is `done`, `zero_source` or `delegated`, or the owner has accepted the work. */
  accepted: boolean;
  /** The strongest thing that it rests on. Null for a verdict that an earlier release stored. */
  basis: Basis | null;
  /** That basis in plain words, if the verdict is `done`. */
  rests_on: string | null;
  /** Every rule that applies, those that decide the verdict first. */
  reasons: Reason[];
  /** What the owner should know. They refuse nothing. */
  cautions: Caution[];
  /** The file with the output of the check, if it was run just now. */
  check_log_path: string | null;
  /** What was checked, and how each run went. */
  trial: Trial | null;
  /** What the gate saw for itself. */
  observed: string[];
  /** What it has only the worker's word for. */
  claimed: string[];
  /** What git knows of the task's branch. */
  branch: { name: string; exists: boolean; new_commits: number; merged: boolean } | null;
}

const LISTED = 200;

const ARTIFACT_STATES: Record<Soundness, string> = {
  sound: 'was written in this attempt',
  deleted: 'is absent, as the report says',
  missing: 'was not found',
  empty: 'is empty',
  stale: 'is older than this attempt',
  not_deleted: 'still exists',
  outside: 'was not looked at',
};

export function verdictReport({ verdict, basis, reasons, cautions, given }: Judgement): VerdictReport {
  const { task, branch, trial, checkLog } = given.findings;
  return {
    task_id: task.id,
    attempt: task.attempt.number,
    verdict,
    accepted: isAccepted(verdict),
    basis,
    rests_on: basisInWords(verdict, basis, isBranchTask(task)) ?? null,
    reasons,
    cautions,
    check_log_path: checkLog ?? null,
    trial: trial ?? null,
    observed: listed(observed(given)),
    claimed: listed(claimed(given)),
    branch: branch
      ? {
          name: branch.name,
          exists: branch.exists,
          new_commits: branch.newCommits,
          merged: branch.mergedInto !== undefined,
        }
      : null,
  };
}

/** For a task whose verdict is in the ledger. */
export function storedVerdictReport(task: Task): VerdictReport {
  const { id, attempt, review } = task;
  assert(review, 'an adjudicated task has a verdict');
  const { verdict, basis, reasons, cautions } = review;
  const known = reasons.flatMap(({ code, message }) => {
    const rule = RULES.find((each) => each.code === code);
    return rule ? { code: rule.code, message, fix: rule.fix } : [];
  });
  return {
    task_id: id,
    attempt: attempt.number,
    verdict,
    accepted: isAccepted(verdict) || review.isApproved === true,
    basis,
    rests_on: basisInWords(verdict, basis, isBranchTask(task)) ?? null,
    reasons: known,
    cautions: cautions.map((caution) => ({ ...caution })),
    check_log_path: null,
    trial: review.trial ?? null,
    observed: [],
    claimed: [],
    branch: null,
  };
}

function listed(lines: readonly (string | false | undefined)[]): string[] {
  const all = [...new Set(lines.flatMap((line) => line || []))];
  return all.length > LISTED ? [...all.slice(0, LISTED), `and ${all.length - LISTED} more`] : all;
}

function observed({ findings, runs }: Case): (string | false | undefined)[] {
  const { handoffTarget, child, artifacts, logs, source, branch, pullRequest, trial, seen, task } = findings;
  return [
    handoffTarget && `task ${handoffTarget} was recorded during this attempt`,
    child && `task ${child} was recorded during this attempt, as a child of this one`,
    ...artifacts.map(
      (artifact) => `artifact ${artifact.path} ${ARTIFACT_STATES[soundness(artifact, findings)]}`,
    ),
    ...findings.written.map(
      ({ path, state }) =>
        `${path} ${state === 'outside' ? "was written outside the gate's folders, by the client's account" : ARTIFACT_STATES.sound}`,
    ),
    task.worker.output?.verification &&
      `the worker's last ${task.worker.output.verification.kind} ${describeTest(task.worker.output.verification)}`,
    ...logs.map((log) => log.state === 'present' && describeLog(log, isOld(log, findings))),
    ...runs.map((run) => run.receipt && describeRun(run)),
    ...(trial?.runs ?? []).map(describeCheckRun),
    pullRequest && !pullRequest.unconfirmed && describePullRequest(pullRequest),
    !isBranchTask(task) && seen.signals.includes('pr') && "a .pr file holds a pull request's URL",
    branch && describeBranch(branch),
    !source?.isDatabase &&
      source?.scope.some(({ state }) => state === 'present') &&
      (source.newest
        ? `the newest file in scope is ${source.newest.path}, of ${isoTime(source.newest.mtimeMs).slice(0, 10)}`
        : 'no file is in scope'),
  ];
}

/** Where a check was run, in words. */
export const PLACES: Record<CheckPlace, string> = {
  work_folder: 'in its work folder',
  merge: 'on the merge with its base',
  base_tests: "with the base's tests",
  base_and_new_tests: "with the base's tests and the new ones",
  worktree: 'in its worktree',
  merge_again: 'on the merge again',
  tip: 'on its branch alone',
  base: 'on the base alone',
};

function describeCheckRun(run: CheckRun): string | false {
  const { place, result, kept, command, tests } = run;
  const where = place === 'work_folder' ? '' : `${PLACES[place]}, `;
  if (kept) return tests !== undefined && `${where}\`${command}\` had counted ${plural(tests, 'test')}`;
  return result !== 'not_run' && where + describeCheck(run);
}

function describeLog(log: LogFinding, old: boolean): string {
  const quoted = log.cited.quote !== undefined && !quoteMismatch(log);
  return `log ${log.path} ${old ? ARTIFACT_STATES.stale : ARTIFACT_STATES.sound}${quoted ? ', and holds the quote' : ''}`;
}

function describeBranch({ name, exists, newCommits, mergedInto }: BranchFinding): string {
  if (!exists)
    return `branch ${name} ${mergedInto ? `is gone, and was merged into ${mergedInto.name}` : 'was not found'}`;
  return `branch ${name} has ${plural(newCommits, 'new commit')}, and is ${mergedInto ? `merged into ${mergedInto.name}` : 'not merged'}`;
}

function describePullRequest({
  url,
  state,
  otherCommit,
  passed = [],
  running = [],
  failed = [],
}: PullRequestFinding): string {
  if (otherCommit)
    return `pull request ${url} is ${state}; its checks are of ${otherCommit.slice(0, 7)}, not of the branch's tip`;
  return `pull request ${url} is ${state}; its checks: ${passed.length} passed, ${failed.length} failed, ${running.length} running`;
}

function claimed({ report, runs, findings: { pullRequest } }: Case): (string | false | undefined)[] {
  const { summary, failureImpact, emptySource } = report;
  return [
    summary && `summary: ${shorten(summary.slice(0, 1000), 300)}`,
    ...runs
      .slice(0, LISTED + 1)
      .map((run) => !run.receipt && `${run.verifies ? 'verification' : 'step'}: ${describeRun(run)}`),
    pullRequest?.unconfirmed && `pull request ${pullRequest.url} (${pullRequest.unconfirmed})`,
    failureImpact && `impact: ${shorten(failureImpact.slice(0, 1000), 300)}`,
    emptySource?.query &&
      `query: \`${emptySource.query.slice(0, 200)}\` → ${emptySource.count ?? 'no count'}`,
  ];
}
