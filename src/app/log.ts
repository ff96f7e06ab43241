import * as z from 'zod/mini';
import { damageWarnings } from '../domain/damage.js';
import { type LedgerEvent, withoutLicenceToRun } from '../domain/events.js';
import * as field from '../domain/fields.js';
import { unknownTask } from '../domain/state.js';
import { assertWorkspaceExists } from '../probe/workspace.js';
import { Alarm, SWEEP_MS } from './alarm.js';
import type { Context } from './context.js';
import { eachOnce } from './each-once.js';

export interface LogOptions {
  task_id?: string;
  /** Goes on with new events until the signal aborts. */
  follow?: boolean;
  signal?: AbortSignal;
  on_warning?: (message: string) => void;
}

const optionsSchema = z.strictObject({
  task_id: z.optional(field.taskId),
  follow: field.flag,
  signal: field.abortSignal,
  on_warning: field.listener<string>(),
});

export async function* log(context: Context, options: string | LogOptions = {}): AsyncGenerator<LedgerEvent> {
  const given = typeof options === 'string' ? { task_id: options } : options;
  const { task_id, follow, signal, on_warning } = field.validate(optionsSchema, given);
  assertWorkspaceExists(context.workspace);
  const { stop, end } = context.lifetime(signal);
  const warn = eachOnce(on_warning);
  const alarm = new Alarm();
  const cursor = context.store.cursor();
  let found = false;
  try {
    if (follow) await context.store.subscribe(alarm.ring, stop);
    while (!stop.aborted) {
      const page = await cursor.read();
      if (page.restarted) on_warning?.('the ledger was replaced; reading it from its start');
      for (const event of page.events) {
        if (task_id !== undefined && !('task_id' in event && event.task_id === task_id)) continue;
        found = true;
        yield withoutLicenceToRun(event);
      }
      if (!page.atEnd) continue;
      if (task_id !== undefined && !found) throw unknownTask(task_id);
      warn([...context.workspace.configWarnings, ...damageWarnings(cursor.damage())]);
      if (!follow) return;
      await alarm.sleep(SWEEP_MS, stop);
    }
  } finally {
    end();
  }
}
