import { decideMerges } from '../../domain/branch/decide-merges.js';
import { standsUnmerged } from '../../domain/branch/work.js';
import type { OpenState } from '../../domain/ledger/state.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';
import { statusOf } from '../tasks/statuses.js';

/** Records the merges that git now shows, and returns the ids of those tasks. */
export async function recordMerges(context: Context): Promise<string[]> {
  const merged: string[] = [];
  // A look at git has a time limit, so with many branches it takes several.
  for (let isOver = false; !isOver; ) {
    const { events } = await context.ledger.update((state) => decideMerges(state, context.env), {
      mode: 'each',
    });
    merged.push(...events.flatMap((event) => (event.type === 'close' ? event.task_id : [])));
    isOver = events.length === 0;
  }
  return merged;
}

/** The accepted tasks whose branches are not in their bases, the oldest first. */
export function unmergedTasks(context: Context, state: OpenState): TaskStatus[] {
  return state.awaitingMerge().flatMap((task) => {
    const classification = context.env.classify(task);
    return standsUnmerged(task, classification.branch) ? statusOf(context, task, classification) : [];
  });
}
