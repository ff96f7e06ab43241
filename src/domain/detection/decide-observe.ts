import type { World } from '../decision-env.js';
import { isVerdictOutdated } from '../gate/verdicts.js';
import { bulletinOf } from '../hosts/host-report.js';
import type { Bulletin, Draft, EventOf, Sighting } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';
import { classify, NOTHING_SEEN, needsAdjudication } from './classify.js';

/** An event for each open task of this host whose files show something that the ledger does not have yet. */
export function decideObserve(tasks: readonly Task[], world: World): Draft<EventOf<'observe'>>[] {
  return tasks.flatMap((task) => {
    if (task.closure) return [];
    const facts = world.factsOf(task);
    if (facts.elsewhere) return [];
    const classification = classify(task, facts, world.stallAfterMs);
    const { seen } = classification;
    const hasReaders = world.host.signsTasks || task.assignment.host !== undefined;
    const bulletin = hasReaders
      ? bulletinOf(task, classification, facts.nowMs, world.stallAfterMs)
      : undefined;
    const isNew =
      isChange(task.seen, seen) ||
      details(task.seen) !== details(seen) ||
      (hasReaders && toldOthers(task, task.seen, task.bulletin) !== toldOthers(task, seen, bulletin));
    if (!isNew) return [];
    return { type: 'observe', at: world.now(), task_id: task.id, attempt: task.attempt, seen, bulletin };
  });
}

function toldOthers(task: Task, seen: Sighting | undefined, bulletin: Bulletin | undefined): string {
  return JSON.stringify([bulletin, isVerdictOutdated(task, seen ?? NOTHING_SEEN)]);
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
