import { isBranchTask, newCommits } from '../branch/work.js';
import type { DecisionEnv } from '../decision-env.js';
import { leftByEarlierWorker } from '../detection/earlier-worker.js';
import type { Draft, WorkerRun } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';

/**
 * Puts in the ledger what a client's stream showed, and the branch's tip, so that a merge is known even if the branch
 * is deleted before anyone looks.
 */
export function decideWorkerEnd(task: Task, worker: WorkerRun | undefined, env: DecisionEnv): Draft[] {
  const commits = newCommits(task, isBranchTask(task) ? env.branchOf(task)?.work : undefined, env.now());
  return worker ? [{ type: 'finish', ...ofAttempt(task, env.now()), worker }, ...commits] : commits;
}

/** The worker of `attempt` has ended during a later one. What it may have written is put aside, and the doubt ends. */
export function decideLateEnd(task: Task, attempt: number, env: DecisionEnv): Draft[] {
  if (task.closure || task.attempt.earlierWorker?.attempt !== attempt) return [];
  const leftovers = leftByEarlierWorker(task, env.factsOf(task), { at: env.now(), isLaunch: false });
  return [{ type: 'late_end', ...ofAttempt(task, env.now()), leftovers }];
}
