import { isSuccess, type LeftReason } from '../ledger/vocabulary.js';
import { acceptedTip } from './review.js';
import type { Task } from './task.js';

/** Whether its worker has to merge the base and mend the result. The other reasons are not the branch's fault. */
export function needsMending(reason: LeftReason | null | undefined): boolean {
  return reason === 'conflict' || reason === 'fails_with_base';
}

/** Why a `land` with no ids passes over an accepted task, if it does. */
export function whyOnlyByName(task: Task, hasPullRequest: boolean): string | undefined {
  const { closure, review } = task;
  if (hasPullRequest) return 'it has a pull request';
  if (!closure) return undefined;
  if (closure.status !== 'done') return `it was closed as ${closure.status}`;
  const isGates = closure.verified || review?.isApproved || review?.isAfterClose;
  return isGates ? undefined : 'it was closed without the gate';
}

/** An earlier release has accepted it, by a check that proved less than today's. */
export function lacksTrial({ closure, review }: Task): boolean {
  if (review) return review.verdict === 'done' && !review.trial && !review.sentBack;
  return closure?.status === 'done' && closure.verified;
}

/** Whether this commit is the one that the gate accepted, or at which the owner closed the task on their own word. */
export function isAcceptedAt(task: Task, tip: string): boolean {
  const { closure, work } = task;
  if (closure && !isSuccess(closure.status)) return false;
  if (acceptedTip(task) === tip) return true;
  return whyOnlyByName(task, false) !== undefined && !task.review?.isAfterClose && work?.tip === tip;
}
