import { isBranchTask, isNewWork } from '../branch/work.js';
import type { DecisionEnv } from '../decision-env.js';
import { type Draft, type EventOf, NOTHING_SEEN, type WorkerRun } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';

/**
 * Puts in the ledger what a client's stream showed, and the branch's tip, so that a merge is known even if the branch
 * is deleted before anyone looks.
 */
export function decideWorkerEnd(task: Task, worker: WorkerRun | undefined, env: DecisionEnv): Draft[] {
  const found = isBranchTask(task) ? env.branchOf(task)?.work : undefined;
  const work = isNewWork(task, found) ? found : undefined;
  return work || worker ? [{ ...noteOn(task, env), work, worker }] : [];
}

/** It repeats what was last seen of the markers, because a change of those is for `watch` to announce. */
export function noteOn(task: Task, env: DecisionEnv): Draft<EventOf<'observe'>> {
  const { id: task_id, attempt, seen = NOTHING_SEEN, bulletin } = task;
  return { type: 'observe', at: env.now(), task_id, attempt, seen, bulletin };
}
