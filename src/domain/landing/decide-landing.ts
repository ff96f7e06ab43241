import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import type { Draft, EventOf, TaskEvent, Work } from '../ledger/events.js';
import type { LedgerState } from '../state/state.js';
import { needsMending } from '../tasks/landing.js';
import { isVerifiedAt } from '../tasks/review.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';

// The events that a landing brings about.

/** A task whose work is in the base, by the merge or the squash `commit`. */
export interface Arrival {
  readonly task_id: string;
  readonly attempt: number;
  readonly commit: string;
  readonly work: Work;
}

export type Refusal = Pick<
  EventOf<'leave'>,
  'reason' | 'message' | 'files' | 'failing_tests' | 'after' | 'parent'
>;

/** It adds nothing the second time, so any command may finish what a killed `land` began. */
export function decideLanded(
  state: LedgerState,
  base: string,
  arrivals: readonly Arrival[],
  at: string,
): Draft<TaskEvent>[] {
  return arrivals.flatMap(({ task_id, attempt, commit, work }): Draft<TaskEvent>[] => {
    const task = state.task(task_id);
    const isKnown = task?.landing?.type === 'land' && task.landing.commit === commit;
    if (task?.attempt.number !== attempt || isKnown) return [];
    const now = ofAttempt(task, at);
    const merged: Draft<TaskEvent>[] = [
      { type: 'close', ...now, status: 'merged', verified: isVerifiedAt(task, work) },
      { type: 'commits', ...now, work: { ...work, base, merged: true } },
      { type: 'settle', ...now },
    ];
    return [
      ...restacked(task, base, at),
      { type: 'land', ...now, base, commit },
      ...(task.attempt.branchSettled ? [] : merged),
    ];
  });
}

/** A task that is left just as it was before adds nothing. */
export function decideLeft(task: Task, base: string, refusal: Refusal, at: string): Draft<TaskEvent>[] {
  const { landing } = task;
  if (landing?.type === 'leave' && landing.reason === refusal.reason && landing.message === refusal.message)
    return [];
  // Only a task whose parent has landed gets so far, and it has to be mended against that one's base.
  const moved = needsMending(refusal.reason) ? restacked(task, base, at) : [];
  return [...moved, { type: 'leave', ...ofAttempt(task, at), base, ...refusal }];
}

/** A verdict that `run --verify` has left, closed as `adjudicate` would close it, but with no further run of the check. */
export function decideAccepted(task: Task, env: DecisionEnv): Draft<TaskEvent>[] {
  if (task.closure) return [];
  const { seen } = classify(task, env.factsOf(task), env.stallAfterMs);
  return [{ type: 'close', ...ofAttempt(task, env.now()), status: 'done', verified: true, seen }];
}

function restacked(task: Task, base: string, at: string): Draft<TaskEvent>[] {
  return task.assignment.base === base ? [] : [{ type: 'restack', ...ofAttempt(task, at), base }];
}
