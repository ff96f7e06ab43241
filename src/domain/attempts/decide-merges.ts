import type { DecisionEnv } from '../decision-env.js';
import { WatcherError } from '../errors.js';
import type { Draft } from '../ledger/events.js';
import type { LedgerState, OpenState } from '../state/state.js';
import { isVerifiedAt } from '../tasks/review.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';
import { type BranchState, isBranchTask, isUnmerged } from '../tasks/work.js';

/** For each accepted branch task of this host that git shows merged or abandoned, the event that ends its wait. */
export function decideMerges(state: OpenState, env: DecisionEnv): Draft[] {
  return state.awaitingMerge().flatMap((task): Draft[] => {
    const branch = env.branchOf(task);
    if (!branch || branch.problem || isUnmerged(branch)) return [];
    const { work } = branch;
    const now = ofAttempt(task, env.now());
    const events: Draft[] = work ? [{ type: 'commits', ...now, work }] : [];
    if (work?.merged)
      events.unshift({ type: 'close', ...now, status: 'merged', verified: isVerifiedAt(task, work) });
    return [...events, { type: 'settle', ...now }];
  });
}

/** A warning for each close as merged that git does not bear out. If `isStrict`, one that git contradicts is refused. */
export function mergeDoubts(
  state: LedgerState,
  drafts: readonly Draft[],
  isStrict: (task: Task) => boolean,
  env: DecisionEnv,
): string[] {
  return drafts.flatMap((draft) => {
    const task = draft.type === 'close' && draft.status === 'merged' && state.task(draft.task_id);
    const branch = task && env.branchOf(task);
    if (!task || !branch || branch.work?.merged) return [];
    const fact = whyNotMerged(task, branch);
    const remedy = 'if it was merged elsewhere, run `git fetch`';
    if (isStrict(task) && isBranchTask(task) && branch.exists && !branch.problem)
      throw new WatcherError('gate_refused', `"${task.id}" cannot be closed as merged: ${fact}; ${remedy}`);
    return `"${task.id}" is closed as merged, but ${fact}; ${remedy}`;
  });
}

function whyNotMerged(
  { assignment: { branch: name } }: Task,
  { exists, work, problem }: BranchState,
): string {
  if (problem) return problem;
  if (!exists) return `git has no branch ${name}`;
  return work?.files ? `${name} is not in ${work.base}` : `${name} has no changes of its own`;
}
