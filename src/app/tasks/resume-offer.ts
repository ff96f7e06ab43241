import { otherHostOf } from '../../domain/hosts/hosts.js';
import type { Task } from '../../domain/tasks/task.js';
import type { RunRecord } from '../../system/workspace/run-records.js';
import { isSupervised } from '../../system/workspace/run-records.js';
import type { Context } from '../context.js';
import { livingWorkers, recordsOf } from './living-workers.js';
import { hasFolder } from './retry-offer.js';

/** A task that takes its machine down with it must not do so for ever. */
const MOST_RESTARTS = 5;

/**
 * The record by which `resume` would take up an interrupted task, or why it would not. The ledger and the markers only
 * say that it was interrupted. What is run, and that its `run` never finished, only this host's record can say.
 */
export function recordToResume(context: Context, task: Task): RunRecord | string {
  const record = otherHostOf(task, context.env.host)
    ? undefined
    : recordsOf(context, task.id).find(task.assignment.runId);
  if (!record || record.stage === 'over') return 'this host has no record of an unfinished run of it';
  if (isSupervised(record) || livingWorkers(context, task).length > 0) return 'it is still being run';
  if (record.limits.tty) return 'it needs a terminal; retry it in one';
  if (interruptionsOf(task, record) > MOST_RESTARTS)
    return `it has been resumed ${MOST_RESTARTS} times; see with \`tail\` what it does, and retry it`;
  return hasFolder(context, task, record) ? record : `its folder ${record.cwd} is gone`;
}

/** Of its worker, with this one. A task that only waited has lost nothing. */
export function interruptionsOf({ worker }: Task, { interruptions = 0 }: RunRecord): number {
  return interruptions + Number(!worker.waiting);
}

/** Undefined if `resume` would leave the task. */
export function resumeFlags(context: Context, task: Task): string[] | undefined {
  const record = recordToResume(context, task);
  if (typeof record === 'string') return undefined;
  return record.isDetached ? ['--detach'] : [];
}
