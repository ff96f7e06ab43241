import * as z from 'zod/mini';
import { decideClose } from '../domain/decide-close.js';
import { CLOSE_STATUSES, type CloseStatus, FAILURE_KINDS, type FailureKind } from '../domain/events.js';
import * as field from '../domain/fields.js';
import { requireTask } from '../domain/state.js';
import type { Context } from './context.js';
import { type WriteReport, writeReport } from './write-report.js';

export interface CloseOptions {
  status: CloseStatus;
  /** What kind of failure it was. */
  kind?: FailureKind;
  note?: string;
  at?: string | Date;
}

const optionsSchema = z.strictObject(
  {
    status: field.wordOf(CLOSE_STATUSES),
    kind: z.optional(field.wordOf(FAILURE_KINDS)),
    note: field.note,
    at: field.moment,
  },
  field.expecting('an object with a status'),
);

export async function close(
  context: Context,
  ids: string | readonly string[],
  options: CloseOptions,
): Promise<WriteReport> {
  const command = { task_ids: field.validate(field.taskIds, ids), ...field.validate(optionsSchema, options) };
  const { events, state } = await context.ledger.update((state) => decideClose(state, command, context));
  return writeReport(
    context,
    events,
    command.task_ids.map((id) => requireTask(state, id)),
  );
}
