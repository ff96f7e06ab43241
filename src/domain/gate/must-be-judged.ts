import type { CloseStatus } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';
import { hasFailed, lastRuns } from './last-runs.js';
import { EMPTY_REPORT } from './report/report.js';
import { wasAskedForEvidence } from './verdicts.js';

/** Whether a guarded close of another host's task has to be made there. If not, it goes in as not verified. */
export function mustBeJudged(task: Task, status: CloseStatus, required: boolean): boolean {
  return (
    required ||
    status !== 'done' ||
    wasAskedForEvidence(task) ||
    task.verdict !== undefined ||
    lastRuns(EMPTY_REPORT, task.receipts).some(hasFailed)
  );
}
