import * as z from 'zod/mini';
import { decideReopen } from '../../domain/attempts/decide-attempt.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import type { Context } from '../context.js';
import { stillRunningWarnings } from './living-workers.js';
import { type WriteReport, writeReport } from './write-report.js';

export interface ReopenOptions {
  note?: string;
  /** When the next worker was launched. Files written since then are its own. */
  at?: string | Date;
}

const optionsSchema = z.strictObject({ note: field.note, at: field.moment });

export async function reopen(
  context: Context,
  id: string,
  options: ReopenOptions = {},
): Promise<WriteReport> {
  const command = { task_id: field.validate(field.taskId, id), ...field.validate(optionsSchema, options) };
  const { events, state } = await context.ledger.update((state) => decideReopen(state, command, context.env));
  const task = requireTask(state, command.task_id);
  const report = await writeReport(context, events, [task]);
  return { ...report, warnings: [...report.warnings, ...stillRunningWarnings(context, task)] };
}
