import { decideWaiter, isWaitingFor } from '../../domain/admission/decide-waiting.js';
import { isStoresFault } from '../../domain/errors.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { debug } from '../../system/debug.js';
import type { Context } from '../context.js';
import { Alarm, SWEEP_MS } from '../loop.js';
import { writeMarker } from '../tasks/markers.js';
import type { OwnRecord } from './own-record.js';

/** A run's task as it now stands, and the events that the run has written. */
export interface Progress {
  readonly task: Task;
  readonly events: LedgerEvent[];
}

interface Waited extends Progress {
  /** Why the worker is not to start after all. */
  readonly gaveUp?: string;
}

/**
 * Asks the breakers each second, and sets no timer for the hold's end: one would stand still while a laptop sleeps,
 * and a success, a reset or a free place can end the hold sooner.
 */
export async function waitForAdmission(
  context: Context,
  waiter: Task,
  record: OwnRecord,
  stop: AbortSignal,
): Promise<Waited> {
  const { ledger, env } = context;
  const run = record.dispatchOf(waiter);
  const events: LedgerEvent[] = [];
  const alarm = new Alarm();
  let task = waiter;
  for (;;) {
    await alarm.sleep(SWEEP_MS, stop);
    try {
      if (!stop.aborted && (await ledger.view((state) => decideWaiter(state, run, env))).length > 0) {
        const written = await ledger.update((state) => decideWaiter(state, run, env));
        events.push(...written.events);
      }
      const found = await ledger.view((state) => state.task(waiter.id));
      const why = context.anchor.loss()?.cause ?? 'the ledger no longer has the task';
      if (!found) return { task, events, gaveUp: `not started: ${why}` };
      task = found;
    } catch (error) {
      // A database may be away for a while, as after a sleep.
      if (!isStoresFault(error)) throw error;
      debug('asking the breakers', error);
    }

    if (task.closure) return { task, events, gaveUp: `not started: it was closed as ${task.closure.status}` };
    // Read from the ledger, because our own write may have counted although its answer was lost.
    const isOurs =
      task.attempt.number === waiter.attempt.number &&
      task.worker.supervisor &&
      task.assignment.runId === run.run_id;
    if (isOurs && !task.worker.waiting) return { task, events };
    if (!isWaitingFor(task, run))
      return { task, events, gaveUp: 'not started: it was given to another worker' };
    if (stop.aborted) {
      const gaveUp = 'not started: stopped while it was waiting';
      writeMarker(context, task, 'crash', { reason: gaveUp });
      return { task, events, gaveUp };
    }
  }
}
