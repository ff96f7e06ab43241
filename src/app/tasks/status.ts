import * as z from 'zod/mini';
import { classifyClosed } from '../../domain/detection/classify.js';
import * as field from '../../domain/input/fields.js';
import type { LedgerEvent } from '../../domain/ledger/events.js';
import { requireTask, taskAfter } from '../../domain/ledger/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { concerns } from '../../views/holds.js';
import { isListedAsUnmerged } from '../../views/next-command.js';
import {
  isClosedOnly,
  type Selection,
  STATE_SYNONYMS,
  STATES,
  type State,
  type StatusReport,
  statusReport,
} from '../../views/status-report.js';
import { holdsNow } from '../admission/breakers.js';
import { unmergedTasks } from '../branch/merges.js';
import type { Context } from '../context.js';
import { settingsWarnings } from '../hosts/shared-settings.js';
import { readWhole } from '../ledger/whole-history.js';
import { warningsOf } from '../warnings.js';
import { silencesOf, statusesOf, statusOf } from './statuses.js';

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
  if (task_id === undefined) {
    const closed = all || isClosedOnly(selection.state) ? await closedTasks(context) : [];
    const found = await context.view((state) => {
      const open = new Map([...state.openTasks()].map((task) => [task, context.env.classify(task)]));
      const stillClosed = closed.filter(({ id }) => !state.openTask(id));
      const tasks = statusesOf(context, [...open.keys(), ...stillClosed], open);
      return { tasks, unmerged: unmergedTasks(context, state), holds: holdsNow(context, state, open) };
    });
    return reportOn(context, found, selection);
  }

  const found = await context.view((state) => {
    const task = requireTask(state, task_id);
    // Only here are a closed task's files looked at, for a result that came late.
    const classification = task.closure
      ? classifyClosed(task, context.env.factsOf(task))
      : context.env.classify(task);
    const tasks = [statusOf(context, task, classification)];
    const holds = holdsNow(context, state).filter((hold) =>
      concerns(hold, task.assignment.agent, task.series),
    );
    return { task, tasks, unmerged: tasks.filter(isListedAsUnmerged), holds };
  });
  for (const { changes, remote } of found.tasks) {
    // Only for one task, because it takes a look at every file in the worktree.
    if (changes && !remote)
      changes.uncommitted = (await import('../branch/inspect.js')).countUncommitted(context, found.task);
  }
  const { log } = await import('../ledger/log.js');
  const history: LedgerEvent[] = [];
  for await (const event of log(context, { task_id })) history.push(event);
  return { ...(await reportOn(context, found, selection)), history };
}

async function reportOn(
  context: Context,
  found: Pick<StatusReport, 'tasks' | 'unmerged' | 'holds'>,
  selection: Selection,
): Promise<StatusReport> {
  const { hosts, warnings } = await silencesOf(context, found.tasks);
  if (found.tasks.some(({ remote, open }) => remote && open))
    warnings.push(...(await settingsWarnings(context)));
  return statusReport({ ...found, silent_hosts: hosts }, selection, [...warningsOf(context), ...warnings]);
}

/** Reads the whole ledger, because the cache finds a closed task by its id but cannot list them. */
async function closedTasks(context: Context): Promise<Task[]> {
  const closed = new Map<string, Task>();
  await readWhole(context, {
    onEvent(event, before) {
      const task = 'task_id' in event ? taskAfter(before, event) : undefined;
      if (task?.closure) closed.set(task.id, task);
      else if (task) closed.delete(task.id);
    },
    onRestart: () => closed.clear(),
  });

  return [...closed.values()];
}
