import type { Hold } from '../domain/admission/answer.js';
import type { OverdueRoutine } from '../domain/attempts/routines.js';
import { nameKey } from '../domain/input/names.js';
import type { StoredEvent } from '../domain/ledger/stored-events.js';
import { CLOSE_STATUSES, DETECTED_STATUSES } from '../domain/ledger/vocabulary.js';
import { countTopics, tasksIn } from './agenda.js';
import type { Digest } from './digest.js';
import type { Group } from './groups.js';
import { GROUPS } from './groups.js';
import { holdsFacing } from './holds.js';
import { type InRepo, isInRepo } from './repos.js';
import type { SilentHost } from './silent-hosts.js';
import type { TaskStatus } from './task-status.js';
import type { Topic } from './topics.js';

/** Of the tasks that match, before `limit`. Each open task is in exactly one group. */
export type Counts = Record<'open' | 'needs_adjudication' | Group, number>;

/** With `since`, it has the fields of a `Digest` too. */
export interface StatusReport extends Partial<Digest> {
  /** Most urgent first, and the oldest first among equals; then closed tasks, the latest first. */
  tasks: TaskStatus[];
  counts: Counts;
  /** The accepted branch tasks whose commits are not in their bases, the oldest first. */
  unmerged: TaskStatus[];
  /** The accepted branch tasks of which git could not say that, as when it ran out of time. */
  merge_unknown: TaskStatus[];
  /** How many tasks of those three lists each topic has, before `limit`. */
  topics: Record<Topic, number>;
  /** The agents and series that the breakers refuse; for one task, its own. */
  holds: Hold[];
  /** The longest overdue first. Empty for one task. */
  overdue: OverdueRoutine[];
  silent_hosts: SilentHost[];
  /** The task's events, when one task was asked for. */
  history?: StoredEvent[];
  warnings: string[];
}

export function hasDigest(report: StatusReport): report is StatusReport & Digest {
  return report.since !== undefined;
}

const FLAGS = ['crash', 'stalled', 'needs_adjudication', 'detected', 'open'] as const;

export const STATES = [...new Set([...DETECTED_STATUSES, ...FLAGS, 'closed', ...CLOSE_STATUSES] as const)];
export type State = (typeof STATES)[number];

export const STATE_SYNONYMS = new Map<string, State>([
  ['ready', 'ready_for_adjudication'],
  ['failed', 'failure'],
  ['crashed', 'crash'],
]);

/** Asking for such a state asks for closed tasks. */
export function isClosedOnly(state: State | undefined): boolean {
  const ofOpenTasks: readonly string[] = [...DETECTED_STATUSES, ...FLAGS];
  return state !== undefined && !ofOpenTasks.includes(state);
}

function isIn(task: TaskStatus, state: State): boolean {
  if (state === 'closed') return !task.open;
  const flag = FLAGS.find((name) => name === state);
  return flag ? task[flag] : state === (task.close_status ?? task.status_detected);
}

/** Whose work is asked for. */
export interface Scope {
  readonly agent?: string;
  readonly team?: string;
  readonly repo?: string;
  readonly workspace: string;
}

export function isInScope(
  item: Pick<TaskStatus, 'agent' | 'team'> & InRepo,
  { agent, team, repo, workspace }: Scope,
): boolean {
  const isNamed = (name: string | null, wanted: string | undefined): boolean =>
    wanted === undefined || nameKey(name ?? '') === nameKey(wanted);
  return (
    isNamed(item.agent, agent) &&
    isNamed(item.team, team) &&
    (repo === undefined || isInRepo(item, repo, workspace))
  );
}

export interface Selection extends Scope {
  readonly state?: State;
  readonly limit?: number;
}

/** `all.unmerged` has those too whose merge is unknown. */
export function statusReport(
  all: Pick<StatusReport, 'tasks' | 'unmerged' | 'holds' | 'overdue' | 'silent_hosts'>,
  selection: Selection,
  warnings: string[],
): StatusReport {
  const { agent, state, limit } = selection;
  const isSelected = (task: TaskStatus): boolean =>
    isInScope(task, selection) && (state === undefined || isIn(task, state));
  const tasks = all.tasks.filter(isSelected).sort(byUrgency);
  const holds = holdsFacing(agent, all.holds);
  const awaited = all.unmerged.filter(isSelected);
  const unmerged = awaited.filter(({ standing }) => standing === 'unmerged');
  const merge_unknown = awaited.filter(({ standing }) => standing === 'merge_unknown');
  return {
    tasks: tasks.slice(0, limit),
    counts: countTasks(tasks),
    unmerged,
    merge_unknown,
    topics: countTopics(tasksIn({ tasks, unmerged, merge_unknown })),
    holds,
    overdue: all.overdue,
    silent_hosts: all.silent_hosts,
    warnings,
  };
}

function byUrgency(a: TaskStatus, b: TaskStatus): number {
  if (a.group !== b.group) return GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group);
  const [first, second] = a.open
    ? [a.dispatched_at, b.dispatched_at]
    : [b.closed_at ?? '', a.closed_at ?? ''];
  return Number(first > second) - Number(first < second);
}

function countTasks(tasks: readonly TaskStatus[]): Counts {
  const counts = Object.fromEntries(
    ['open', 'needs_adjudication', ...GROUPS].map((key) => [key, 0]),
  ) as Counts;
  for (const task of tasks) {
    counts[task.group] += 1;
    counts.open += Number(task.open);
    counts.needs_adjudication += Number(task.needs_adjudication);
  }
  return counts;
}
