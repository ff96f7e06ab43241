import { isBranchTask, isNewWork } from '../branch/work.js';
import type { DecisionEnv } from '../decision-env.js';
import { leftByEarlierWorker } from '../detection/earlier-worker.js';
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

/** The worker of `attempt` has ended during a later one. What it may have written is put aside, and the doubt ends. */
export function decideLateEnd(task: Task, attempt: number, env: DecisionEnv): Draft[] {
  if (task.closure || task.earlierWorker?.attempt !== attempt) return [];
  const left = leftByEarlierWorker(task, env.factsOf(task), { at: env.now(), isLaunch: false });
  return [{ ...noteOn(task, env), left_by_earlier_worker: left }];
}

/** It repeats what was last seen of the markers, because a change of those is for `watch` to announce. */
export function noteOn(task: Task, env: DecisionEnv): Draft<EventOf<'observe'>> {
  const { id: task_id, attempt, seen = NOTHING_SEEN, bulletin } = task;
  return { type: 'observe', at: env.now(), task_id, attempt, seen, bulletin };
}
