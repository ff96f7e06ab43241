import { NOTHING_SEEN } from '../ledger/events.js';
import type { StoredEvent } from '../ledger/stored-events.js';
import type { LedgerState } from '../state/state.js';
import { inPhase } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';

/**
 * When a lost ledger is restored, appends the events that were recorded after the loss. They were decided without
 * that history, so attempt numbers may have to move up. Use one instance for the whole of the later ledger.
 */
export class LaterEvents {
  readonly #shifts = new Map<string, number>();

  /** `state` is that of the restored ledger so far, which has none of these events. */
  draftsFor(state: LedgerState, events: readonly StoredEvent[]): StoredEvent[] {
    return events.map((event) => {
      if (!('task_id' in event)) return event;
      const shift = this.#shifts.get(event.task_id) ?? shiftFor(event, state.task(event.task_id));
      this.#shifts.set(event.task_id, shift);
      return { ...event, attempt: event.attempt + shift };
    });
  }
}

function shiftFor(first: Extract<StoredEvent, { task_id: string }>, lost: Task | undefined): number {
  // Any other event comes from a worker that outlived the loss, and knew its attempt.
  if (!lost || (first.type !== 'dispatch' && first.type !== 'reopen')) return 0;
  const hasEnded = lost.review || inPhase(lost, lost.worker.seen ?? NOTHING_SEEN).wait !== 'goes_on';
  const hasNewWorker =
    first.type === 'reopen' ||
    ((first.process ?? first.supervisor) && (lost.worker.process ?? lost.worker.supervisor));
  return Math.max(lost.attempt.number + (hasEnded || hasNewWorker ? 1 : 0) - first.attempt, 0);
}
