import type { Task } from '../tasks/task.js';
import { isExpectedArtifact } from '../tasks/task-files.js';
import { isBranchTask } from '../tasks/work.js';
import type { ResultClaim } from './result-claims.js';

/**
 * Whether the gate has anything to judge. Evidence is `owed` if the dispatcher asked for it, or the task has been judged
 * before: then its lack counts against the worker. Otherwise it may have been `offered`.
 */
export function evidenceOf(task: Task, claim?: ResultClaim): 'owed' | 'offered' | 'none' {
  const { assignment, attempt, worker, review } = task;
  if (isBranchTask(task) || assignment.check || assignment.expect.some(isExpectedArtifact) || review)
    return 'owed';
  return claim === 'report' || worker.output?.verification || attempt.receipts.length > 0
    ? 'offered'
    : 'none';
}
