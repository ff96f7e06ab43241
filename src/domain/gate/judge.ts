import { evidenceOf } from '../detection/result-claims.js';
import type { Basis, CloseStatus, Verdict } from '../ledger/vocabulary.js';
import { isAdverse } from '../ledger/vocabulary.js';
import { EMPTY_REPORT, isFormal } from '../report/report.js';
import { isVerifying } from '../run/verification.js';
import { reportsFailure } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { type Case, caseOf } from './case.js';
import type { Findings } from './findings.js';
import { hasFailed, lastRuns } from './last-runs.js';
import type { Caution } from './rules/branch-rules.js';
import { isMergedBranch } from './rules/branch-rules.js';
import { cautionsOf } from './rules/cautions.js';
import { type ReasonCode, RULES, type Rule } from './rules/rules.js';

export interface Reason {
  code: ReasonCode;
  message: string;
  /** How to mend it. */
  fix: string;
}

export interface Judgement {
  readonly verdict: Verdict;
  readonly basis: Basis;
  readonly reasons: Reason[];
  readonly cautions: Caution[];
  /** Its worker waits for an answer, or only a pull request's running checks stand in the way, which says nothing of the work yet. */
  readonly isUndecided: boolean;
  /** The facts speak against `done`, or the check was not run. A mere lack of evidence does not count. */
  readonly contradictsDone: boolean;
  readonly given: Case;
}

const MESSAGES_OF_A_RULE = 20;
const MESSAGE_CHARS = 600;

export function judge(findings: Findings): Judgement {
  const given = caseOf(findings);
  if (isHandedOn(findings))
    return {
      verdict: 'delegated',
      basis: 'observed',
      reasons: [],
      cautions: [],
      isUndecided: false,
      contradictsDone: findings.task.assignment.check !== undefined,
      given,
    };

  const isMerged = isMergedBranch(findings);
  const found = RULES.filter((rule) => !isMerged || 'afterMerge' in rule)
    .map((rule) => ({ rule, messages: messagesOf(rule, given) }))
    .filter(({ messages }) => messages.length > 0);
  // Work that goes back anyway needs no review yet.
  const adverse = found.filter(({ rule }) => isAdverse(rule.verdict));
  const applying = found.filter(({ rule }) => adverse.length === 0 || rule.verdict !== 'needs_review');
  const accepted = given.report.emptySource && !isMerged ? 'zero_source' : 'done';
  const first = adverse[0]?.rule.code;
  return {
    basis: basisOf(given),
    cautions: cautionsOf(given),
    isUndecided: first === 'question_unanswered' || (adverse.length === 1 && first === 'pr_checks_pending'),
    verdict: applying[0]?.rule.verdict ?? accepted,
    // A failure envelope is only the worker's word, which the owner may overrule.
    contradictsDone: applying.some(({ rule }) =>
      rule.verdict === 'rejected'
        ? 'blocksClose' in rule
        : rule.verdict !== 'needs_review' && rule.code !== 'worker_failed',
    ),
    reasons: applying.flatMap(({ rule: { code, fix }, messages }) =>
      messages.map((message) => ({ code, message, fix })),
    ),
    given,
  };
}

/** Whether evidence was asked for or offered. If not, its lack is nothing to hold against the worker. */
export function owesEvidence({ verdict, given }: Judgement): boolean {
  const { task, seen, report } = given.findings;
  // The keys of a report alone offer nothing: any worker may write a `summary`.
  const isOffered =
    'labelled' in report &&
    (isFormal({ ...report, structured: false }) ||
      (report.structured === true && (verdict === 'failed' || report.verification.length > 0)));
  return isOffered || reportsFailure(seen) || evidenceOf(task) === 'owed';
}

/** Whether the work went to another task, which needs no other evidence. */
export function isHandedOn({
  report,
  handoffTarget,
  child,
  seen,
}: Pick<Findings, 'report' | 'handoffTarget' | 'child' | 'seen'>): boolean {
  if ('problem' in report) return child !== undefined && !seen.deliverable_ok;
  return handoffTarget !== undefined && report.artifacts.length === 0;
}

function messagesOf(rule: Rule, given: Case): string[] {
  const found = [rule.find(given)]
    .flat()
    .flatMap((message) => (message ? message.slice(0, MESSAGE_CHARS) : []));
  const messages = [...new Set(found)];
  const more = messages.length - MESSAGES_OF_A_RULE;
  return more > 0 ? [...messages.slice(0, MESSAGES_OF_A_RULE), `and ${more} more of this kind`] : messages;
}

/** Whether a guarded close of another host's task has to be made there. If not, it goes in as not verified. */
export function mustBeJudged(task: Task, status: CloseStatus, required: boolean): boolean {
  return (
    required ||
    status !== 'done' ||
    evidenceOf(task) === 'owed' ||
    lastRuns(EMPTY_REPORT, task.attempt.receipts).some(hasFailed)
  );
}

/** A fresh file is seen for every verdict, so it makes none `observed`: that takes a verification that was seen. */
function basisOf({ findings, runs, report, lastTest }: Case): Basis {
  const { trial, task, pullRequest, source } = findings;
  if (trial && trial.finding !== 'not_run') return 'check';
  const isObserved =
    task.worker.output?.verification?.result === 'green' ||
    lastTest?.result === 'red' ||
    runs.some(({ receipt, verifies, command }) => receipt && (verifies || isVerifying(command))) ||
    Boolean(pullRequest?.passed?.length) ||
    isMergedBranch(findings) ||
    (report.emptySource !== undefined && source?.isDatabase === false);
  return isObserved ? 'observed' : 'claimed';
}
