import type { Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { findCheckout } from '../../system/git/checkout.js';
import type { Context } from '../context.js';
import { mayStartOn, report, type WorkerCall } from './interactive.js';
import { recall } from './memory.js';

/** Reports for the session's task. False if the session is no worker, and so is to be briefed. */
export async function reportAsWorker(context: Context, call: WorkerCall): Promise<boolean> {
  const known = call.given?.id ?? recall(context.workspace, call.session)?.worksOn;
  const id = known ?? taskOf(context, [...(await context.ledger.read()).openTasks()], call)?.id;
  if (id !== undefined && call.event) await report(context, id, { ...call, event: call.event });
  return id !== undefined;
}

/** An orchestrator may well change to a task's folder, so only where a session is started counts. */
function taskOf(context: Context, open: readonly Task[], call: WorkerCall): Task | undefined {
  const own = open.find(({ worker }) => worker.session === call.session);
  const checkout = !own && call.event?.kind === 'started' ? findCheckout(call.folder) : undefined;
  if (!checkout?.linked) return own;
  return open.find((task) => isBranchTask(task) && mayStartOn(context, task, checkout.root, call));
}
