import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { overdueRoutines } from '../../domain/attempts/routines.js';
import type { Classification } from '../../domain/detection/classify.js';
import * as field from '../../domain/input/fields.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { requireTask, taskAfter } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { isoTime } from '../../domain/time.js';
import { orUndefined } from '../../system/debug.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { concerns } from '../../views/holds.js';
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
import type { Context } from '../context.js';
import { settingsWarnings } from '../hosts/shared-settings.js';
import { readWhole } from '../ledger/whole-history.js';
import { warningsOf } from '../warnings.js';
import { unmergedTasks } from './merges.js';
import { silencesOf, statusesOf, statusOf, withItsFiles } from './statuses.js';

export interface StatusOptions {
  /** One task, open or closed, with its history. */
  task_id?: string;
  /** Closed tasks too. */
  all?: boolean;
  /** A digest of this duration, such as `12h`: the tasks that were closed in it too, the refusals and the totals. */
  since?: string;
  agent?: string;
  team?: string;
  /** The name of a repository's folder, or a path in it. */
  repo?: string;
  state?: State;
  limit?: number;
}

const optionsSchema = z
  .strictObject({
    task_id: z.optional(field.taskId),
    all: field.flag,
    since: z.optional(field.positiveDuration),
    agent: field.name,
    team: field.name,
    repo: z.optional(field.path),
    state: z.optional(field.wordOf(STATES, STATE_SYNONYMS)),
    limit: z.optional(field.wholeNumber(0)),
  })
  .check(z.refine(({ task_id, since }) => !task_id || !since, 'give either a task id or --since'));

export async function status(context: Context, options: string | StatusOptions = {}): Promise<StatusReport> {
  const given = typeof options === 'string' ? { task_id: options } : options;
  const { task_id, all, since: periodMs, repo, ...filters } = field.validate(optionsSchema, given);
  const selection = {
    ...filters,
    repo: repo && repoMeantBy(context, repo),
    workspace: context.workspace.root,
  };
  if (task_id !== undefined) return oneTask(context, task_id, selection);
  if (periodMs === undefined) {
    const closed = all || isClosedOnly(selection.state) ? await closedTasks(context) : [];
    return everyTask(context, selection, closed, (task) => context.env.classify(task));
  }
  const { digestOf } = await import('./digest.js');
  const { digest, closed, warnings } = await digestOf(context, isoTime(Date.now() - periodMs), selection);
  const report = await everyTask(context, selection, closed, (task) => withItsFiles(context, task));
  return { ...report, ...digest, warnings: [...report.warnings, ...warnings] };
}

/** A path stands for the repository that it is in, and anything else for the end of a repository's path. */
function repoMeantBy({ options: { cwd } }: Context, given: string): string {
  if (!/^(\.\.?(\/|$)|\/)/.test(given)) return given.replace(/\/+$/, '');
  const folder = resolve(cwd, given);
  const real = orUndefined(() => realpathSync(folder));
  return (real && repositoryAround(real)) ?? folder;
}

async function everyTask(
  context: Context,
  selection: Selection,
  closed: readonly Task[],
  lookAtClosed: (task: Task) => Classification,
): Promise<StatusReport> {
  const found = await context.view((state) => {
    const open = new Map([...state.openTasks()].map((task) => [task, context.env.classify(task)]));
    // These first, because git's time is limited.
    const tasks = statusesOf(context, [...open.keys()], open);
    const unmerged = unmergedTasks(context, state, lookAtClosed);
    for (const task of closed)
      if (!state.openTask(task.id)) tasks.push(statusOf(context, task, lookAtClosed(task)));
    const overdue = overdueRoutines(context.workspace.config.routines, state, Date.now());
    return { tasks, unmerged, holds: holdsNow(context, state, open), overdue };
  });
  return reportOn(context, found, selection);
}

async function oneTask(context: Context, task_id: string, selection: Selection): Promise<StatusReport> {
  const found = await context.view((state) => {
    const task = requireTask(state, task_id);
    const tasks = [statusOf(context, task, withItsFiles(context, task))];
    const holds = holdsNow(context, state).filter((hold) =>
      concerns(hold, task.assignment.agent, task.series),
    );
    return { task, tasks, unmerged: tasks, holds, overdue: [] };
  });
  for (const { changes, remote } of found.tasks) {
    // Only for one task, because it takes a look at every file in the worktree.
    if (changes && !remote)
      changes.uncommitted = (await import('../branch/inspect.js')).countUncommitted(context, found.task);
  }
  const { log } = await import('../ledger/log.js');
  const history: StoredEvent[] = [];
  for await (const event of log(context, { task_id })) history.push(event);
  return { ...(await reportOn(context, found, selection)), history };
}

async function reportOn(
  context: Context,
  found: Pick<StatusReport, 'tasks' | 'unmerged' | 'holds' | 'overdue'>,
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
