import { WatcherError } from '../errors.js';
import { type CloseStatus, isAccepted, isSuccess, supports, type Verdict } from '../ledger/vocabulary.js';
import { awaitsApproval } from '../tasks/review.js';
import type { Task } from '../tasks/task.js';
import { awaitsMerge } from '../tasks/work.js';
import type { Judgement } from './judge.js';

export interface GateAnswer {
  readonly verdict: Verdict;
  readonly contradictsDone: boolean;
  readonly reasons: readonly { readonly code: string; readonly message: string }[];
}

/** Whether such a close of work that needs review is the owner's decision to accept it. */
export function approves(status: CloseStatus): boolean {
  return status === 'done' || status === 'merged';
}

/** Of what an accepted branch has gained since its close. */
export function isLateApproval(task: Task, status: CloseStatus): boolean {
  return status === 'done' && awaitsMerge(task) && awaitsApproval(task) && task.review?.isAfterClose === true;
}

/** Whether a close has to ask the gate. An amendment of a success has been through that already. */
export function isGuarded(task: Task, status: CloseStatus, required: boolean): boolean {
  if (isLateApproval(task, status)) return true;
  if (task.closure) return required && task.closure.status === 'failure' && isSuccess(status);
  return status === 'done' || status === 'zero_source' || (required && isSuccess(status));
}

/** For a close that is allowed although the gate had a report or a test run to judge, and rejects it. */
export function misgivingsAbout({ verdict, reasons, given }: Judgement): string[] {
  const codes = [...new Set(reasons.map(({ code }) => code))].join(', ');
  if (verdict === 'needs_review')
    return [
      `"${given.findings.task.id}" needed review (${codes}), and is closed as your decision, not as verified`,
    ];
  if (verdict !== 'rejected' || !(given.report.labelled || given.lastTest)) return [];
  return [`"${given.findings.task.id}" is closed unverified: the gate rejects its report (${codes})`];
}

/** The refusal does not mention the override, because agents that read about a bypass use it. */
export function assertCloseAllowed(
  id: string,
  status: CloseStatus,
  answer: GateAnswer,
  { required, isOwner }: { required: boolean; isOwner: boolean },
): void {
  const { verdict, contradictsDone, reasons } = answer;
  const isApproval = verdict === 'needs_review' && approves(status) && !contradictsDone;
  if (isApproval && isOwner) return;
  const needsSupport =
    isApproval || contradictsDone || status === 'zero_source' || (required && !isAccepted(verdict));
  if (!needsSupport || supports(verdict, status)) return;
  const why = reasons.slice(0, 3).map(({ code, message }) => `${code}: ${message}`);
  const remedy = isApproval
    ? 'only its owner can accept that, in a shell'
    : '`watcher verify` shows what to mend';
  throw new WatcherError(
    'gate_refused',
    `"${id}" cannot be closed as ${status}: its verdict is ${verdict}${why.length > 0 ? ` (${why.join('; ')})` : ''}; ${remedy}`,
  );
}
