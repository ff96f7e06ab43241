import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { ownSession } from '../../clients/own-session.js';
import { byTurn } from '../../domain/admission/line.js';
import { standingOf } from '../../domain/detection/standing.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { requireProcessGroups } from '../../system/platform.js';
import { stateOfProcess } from '../../system/processes/process.js';
import type { RunRecord } from '../../system/workspace/run-records.js';
import { processesOf } from '../../system/workspace/run-records.js';
import { AFTER_THE_RESTART, paragraphs } from '../../views/feedback.js';
import type { Context } from '../context.js';
import { recordsOf } from '../tasks/living-workers.js';
import { heldBackPath, signalsOf, writeMarker } from '../tasks/markers.js';
import { interruptionsOf, recordToResume } from '../tasks/resume-offer.js';
import type { Batch, BatchOptions, BatchReport } from './batch.js';
import { batchOptionFields, planOf, reportOn, runBatch } from './batch.js';
import { worktreeAround } from './in-worktree.js';
import { limitsIn } from './options.js';

export interface ResumeOptions extends BatchOptions {
  /** Says what would be taken up, and changes nothing. */
  dry_run?: boolean;
}

interface Interrupted {
  readonly task: Task;
  readonly record: RunRecord;
}

const optionsSchema = z.strictObject({ dry_run: field.flag, ...batchOptionFields });

/** Takes up the tasks of this host that were interrupted or left waiting, in their old order. */
export async function resume(context: Context, options: ResumeOptions = {}): Promise<BatchReport> {
  const { dry_run, ...how } = field.validate(optionsSchema, options);
  requireProcessGroups('resume');
  const { interrupted, delivered, skipped } = await context.view((state) => sortOut(context, state));
  const batch = { delivered, skipped, warnings: [] };
  if (dry_run) {
    const queued = interrupted.map(({ task }) => task);
    return reportOn(context, await context.view((state) => planOf(context, state, queued, batch)), []);
  }

  for (const task of delivered) leaveDoneMarker(context, task);
  // What a dead worker has left running would work beside the next one.
  const hadWorker = interrupted.filter(({ task }) => !task.worker.waiting);
  await Promise.all(hadWorker.map(({ record }) => processesOf(record).end()));
  return runBatch(context, { ...batch, jobs: interrupted.map((each) => jobToResume(context, each)) }, how);
}

function sortOut(
  context: Context,
  state: LedgerState,
): Pick<Batch, 'skipped'> & { interrupted: Interrupted[]; delivered: Task[] } {
  const [interrupted, delivered, skipped]: [Interrupted[], Task[], Batch['skipped']] = [[], [], []];
  for (const task of [...state.openTasks()].sort(byTurn)) {
    if (!task.worker.supervisor || otherHostOf(task, context.env.host)) continue;
    const standing = standingOf(task, context.env.classify(task));
    if (standing.kind === 'delivered' && standing.missesVerdict) delivered.push(task);
    if (standing.kind === 'running' && stateOfProcess(task.worker.supervisor) === 'gone')
      skipped.push({ task_id: task.id, message: 'its `run` is gone, but its worker is still at work' });
    if (standing.kind !== 'interrupted') continue;
    const record = recordToResume(context, task);
    if (typeof record === 'string') skipped.push({ task_id: task.id, message: record });
    // An agent client's last message is lost, so one that has committed nothing is asked again.
    else if (record.hasSucceeded && (!record.session || standing.seen.deliverable_ok)) delivered.push(task);
    else interrupted.push({ task, record });
  }
  return { interrupted, delivered, skipped };
}

/** For a worker that had ended well, when its `run` was lost. */
function leaveDoneMarker(context: Context, task: Task): void {
  const hasSucceeded = recordsOf(context, task.id).find(task.assignment.runId)?.hasSucceeded;
  if (hasSucceeded && !signalsOf(context, task).has('done'))
    writeMarker(context, task, 'done', { exit_code: 0 });
  rmSync(heldBackPath(context, task), { force: true });
}

function jobToResume(context: Context, { task, record }: Interrupted): Batch['jobs'][number] {
  const { command, cwd, prompt, session } = record;
  // The worker may have been cut off before it had read what it was told.
  const told = recordsOf(context, task.id).feedbackOf(record);
  const needsNotice = record.worker && !told?.includes(AFTER_THE_RESTART);
  return {
    dispatch: { task_id: task.id, owner: ownSession(), ran_in: task.attempt.ranIn },
    command,
    cwd,
    prompt,
    session,
    worktree: worktreeAround(context, task, cwd, record.unmade),
    limits: limitsIn(record.limits),
    feedback: paragraphs(told, needsNotice && AFTER_THE_RESTART),
    interruptions: interruptionsOf(task, record),
    takesUp: task,
  };
}
