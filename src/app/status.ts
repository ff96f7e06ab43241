import * as z from 'zod/mini';
import { classifyClosed } from '../domain/classify.js';
import type { LedgerEvent } from '../domain/events.js';
import * as field from '../domain/fields.js';
import { requireTask } from '../domain/state.js';
import { concerns } from '../views/holds.js';
import {
  isClosedOnly,
  STATE_SYNONYMS,
  STATES,
  type State,
  type StatusReport,
  statusReport,
} from '../views/status-report.js';
import { holdsNow } from './admission/holds.js';
import type { Context } from './context.js';
import { log } from './log.js';

export interface StatusOptions {
  /** One task, open or closed, with its history. */
  task_id?: string;
  /** Closed tasks too. */
  all?: boolean;
  agent?: string;
  state?: State;
  limit?: number;
}

const optionsSchema = z.strictObject({
  task_id: z.optional(field.taskId),
  all: field.flag,
  agent: field.name,
  state: z.optional(field.wordOf(STATES, STATE_SYNONYMS)),
  limit: z.optional(field.wholeNumber(0)),
});

export async function status(context: Context, options: string | StatusOptions = {}): Promise<StatusReport> {
  const given = typeof options === 'string' ? { task_id: options } : options;
  const { task_id, all, ...selection } = field.validate(optionsSchema, given);
  const state = await context.read();
  if (task_id === undefined) {
    const closed = all || isClosedOnly(selection.state) ? state.closedTasks() : [];
    const open = new Map([...state.openTasks()].map((task) => [task, context.classify(task)]));
    const tasks = context.statusOf([...open.keys(), ...closed], open);
    return statusReport({ tasks, holds: holdsNow(context, state, open) }, selection, context.warnings());
  }

  const task = requireTask(state, task_id);
  // Only here are a closed task's files looked at, for a result that came late.
  const classification = task.closure ? classifyClosed(task, context.factsOf(task)) : context.classify(task);
  const tasks = [context.statusOfOne(task, classification)];
  const history: LedgerEvent[] = [];
  for await (const event of log(context, { task_id })) history.push(event);
  const holds = holdsNow(context, state).filter((hold) => concerns(hold, task.assignment.agent, task.series));
  return { ...statusReport({ tasks, holds }, selection, context.warnings()), history };
}
