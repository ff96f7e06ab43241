import type { Observation } from '../ledger/events.js';
import type { Review, Task } from './task.js';
import type { BranchState } from './work.js';

/** The task's files and branch as they are now. Without git's word, the ledger's last is taken. */
interface Now {
  readonly seen: Observation;
  readonly branch?: BranchState;
}

/** An open task's verdict, if it still stands. */
export function freshReview(task: Task, now: Now): Review | undefined {
  return task.closure || isVerdictOutdated(task, now) ? undefined : task.review;
}

/** A worker has had the task back, has written a marker again, or has committed since. */
export function isVerdictOutdated({ review, closure, work: known }: Task, { seen, branch }: Now): boolean {
  if (!review || closure) return false;
  const work = branch?.work ?? known;
  // A verdict whose basis is not known has not stored its commit either.
  const hasMoved = review.basis !== null && !!work?.files && work.tip !== review.tip;
  return review.sentBack || hasMoved || (seen.marker_at ?? '') > (review.markerAt ?? '');
}

/** Its work was rejected, and nobody has been given it to mend. */
export function awaitsMending({ review }: Task): boolean {
  return review?.verdict === 'rejected' && !review.sentBack;
}
