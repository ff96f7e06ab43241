import { classify, NOTHING_SEEN, needsAdjudication } from './classify.js';
import type { Draft, EventOf, Sighting } from './events.js';
import type { Task } from './task.js';
import type { World } from './world.js';

/** An event for each open task whose files show something that the ledger does not have yet. */
export function decideObserve(tasks: readonly Task[], world: World): Draft<EventOf<'observe'>>[] {
  return tasks.flatMap((task) => {
    if (task.closure) return [];
    const { seen } = classify(task, world.factsOf(task), world.stallAfterMs);
    if (!isChange(task.seen, seen) && details(task.seen) === details(seen)) return [];
    return { type: 'observe', at: world.now(), task_id: task.id, attempt: task.attempt, seen };
  });
}

/** Whether the classification moved. A further file that confirms it is worth storing, but is no news. */
export function isChange(before: Sighting = NOTHING_SEEN, after: Sighting): boolean {
  return (
    before.status_detected !== after.status_detected ||
    before.crash !== after.crash ||
    before.stalled !== after.stalled ||
    needsAdjudication(before) !== needsAdjudication(after) ||
    // The artifacts of a worker that still runs are not news yet.
    (before.deliverable_ok !== after.deliverable_ok && (after.status_detected !== 'pending' || after.crash))
  );
}

function details({ signals, failure }: Sighting = NOTHING_SEEN): string {
  return JSON.stringify([signals, failure?.kind, failure?.reason, failure?.exit_code]);
}
