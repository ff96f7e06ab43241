import type { Observation, Work } from '../ledger/events.js';
import { closeStatusFor, isAdverse } from '../ledger/vocabulary.js';
import type { Review, Task } from './task.js';
import type { BranchState } from './work.js';
import { awaitsMerge } from './work.js';

/** The task's files and branch as they are now. Without git's word, the ledger's last is taken. */
interface Now {
  readonly seen: Observation;
  readonly branch?: BranchState;
}

/** An open task's verdict, if it still stands. */
export function freshReview(task: Task, now: Now): Review | undefined {
  return task.closure || isVerdictOutdated(task, now) ? undefined : task.review;
}

/** A worker has had the task back, has written a marker again, or has committed since. Only that outdates a close. */
export function isVerdictOutdated(task: Task, { seen, branch }: Now): boolean {
  const { review, closure } = task;
  if (!review || (closure && !awaitsMerge(task))) return false;
  if (hasMovedSince(review, branch?.work ?? task.work)) return true;
  return !closure && (review.sentBack || (seen.marker_at ?? '') > (review.markerAt ?? ''));
}

function hasMovedSince({ basis, tip }: Review, work: Work | undefined): boolean {
  // A verdict whose basis is not known has not stored its commit either.
  return basis !== null && !!work?.files && work.tip !== tip;
}

/** Whether the gate has stood behind the task's close, and behind this work. */
export function isVerifiedAt({ closure, review, work: known }: Task, work: Work | undefined): boolean {
  // A close as merged that came too early took `verified` away for a time.
  const wasVerified = closure?.verified || (closure?.status === 'merged' && review?.verdict === 'done');
  const tip = review ? review.tip : known?.tip;
  return Boolean(wasVerified) && (!work?.files || tip === undefined || tip === work.tip);
}

export function awaitsApproval({ review }: Task): boolean {
  return review?.verdict === 'needs_review' && !review.isApproved;
}

/** The commit that the gate or the owner has accepted. Undefined too for a verdict of a release that stored no trial. */
export function acceptedTip({ review }: Task): string | undefined {
  const isAccepted = review?.isApproved || (review?.verdict === 'done' && review.trial);
  return isAccepted && !review.sentBack ? review.tip : undefined;
}

/** Its work was rejected or needs review, and nobody has been given it to mend. */
export function awaitsMending({ review }: Task): boolean {
  return review !== undefined && !closeStatusFor(review.verdict) && !review.sentBack;
}

/** Whether the verdict is a strike. The rule for work that fails only together with its base comes last. */
export function blamesWorker(review: Review | undefined): boolean {
  return isAdverse(review?.verdict) && review?.reasons[0]?.code !== 'fails_with_base';
}
