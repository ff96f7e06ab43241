import { decideMerges } from '../../domain/attempts/decide-merges.js';
import type { Classification } from '../../domain/detection/classify.js';
import type { OpenState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { standsUnmerged } from '../../domain/tasks/work.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { statusOf } from './statuses.js';

const ALL_BRANCHES_MS = 60_000;

/** Records the merges that git now shows, and returns the ids of those tasks. */
export async function recordMerges(context: Context): Promise<string[]> {
  const { ledger, branches, env } = context;
  // Git is given its time before the ledger is locked. The decision then finds the answers in the cache.
  const waiting = await ledger.view((state) => state.awaitingMerge());
  branches.answerBy(Date.now() + ALL_BRANCHES_MS);
  for (const task of waiting) env.branchOf(task);

  const { events } = await ledger.update((state) => decideMerges(state, env), { mode: 'each' });
  return events.flatMap((event) => (event.type === 'close' ? event.task_id : []));
}

/** The accepted tasks whose branches are not in their bases, the oldest first. */
export function unmergedTasks(
  context: Context,
  state: OpenState,
  lookAt = (task: Task): Classification => context.env.classify(task),
): TaskStatus[] {
  return state.awaitingMerge().flatMap((task) => {
    const classification = lookAt(task);
    return standsUnmerged(task, classification.branch) ? statusOf(context, task, classification) : [];
  });
}
