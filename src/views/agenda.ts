import type { Standing } from '../domain/detection/standing.js';
import { isAdverse } from '../domain/ledger/vocabulary.js';
import { type ByStanding, GROUPS, lookUp } from './groups.js';
import type { NextAction } from './next-command.js';
import type { StatusReport } from './status-report.js';
import type { TaskStatus } from './task-status.js';
import { shellWord } from './text.js';

// What must I look at, what went wrong, and what can land? `status`, the digest, the briefing and the page all answer so.

export const TOPICS = [
  'to_look_at',
  'went_wrong',
  'can_land',
  'merge_unknown',
  'under_way',
  'closed',
] as const;
export type Topic = (typeof TOPICS)[number];

/** A heading, and what follows a count. */
export const TOPIC_LABELS: Record<Topic, string> = {
  to_look_at: 'to look at',
  went_wrong: 'went wrong',
  can_land: 'can land',
  merge_unknown: 'merge unknown',
  under_way: 'under way',
  closed: 'closed',
};

const TOPIC_OF: ByStanding<Topic, [action: NextAction]> = {
  to_do: () => 'to_look_at',
  asking: () => 'to_look_at',
  needs_review: () => 'to_look_at',
  delivered: (_, action) =>
    action === 'retry' || action === 'close_as_failure' ? 'went_wrong' : 'to_look_at',
  stalled: () => 'went_wrong',
  interrupted: () => 'went_wrong',
  failed: () => 'went_wrong',
  rejected: () => 'went_wrong',
  judged: ({ review, isForLand, conflicts }) => {
    if (isAdverse(review.verdict) || conflicts) return 'went_wrong';
    return isForLand ? 'can_land' : 'to_look_at';
  },
  unmerged: ({ doubt, leave, conflicts }, action) => {
    if (doubt) return doubt !== 'outdated' && isAdverse(doubt.verdict) ? 'went_wrong' : 'to_look_at';
    if (leave || conflicts) return 'went_wrong';
    return action === 'land' ? 'can_land' : 'to_look_at';
  },
  merge_unknown: () => 'merge_unknown',
  reopened: () => 'under_way',
  queued: () => 'under_way',
  running: () => 'under_way',
  checking: () => 'under_way',
  closed: () => 'closed',
};

export function topicOf(standing: Standing, action: NextAction): Topic {
  return lookUp(TOPIC_OF, standing, action);
}

export function needsOwner(topic: Topic): boolean {
  return topic !== 'under_way' && topic !== 'closed';
}

export interface Section {
  readonly topic: Topic;
  /** The most urgent first. */
  readonly tasks: TaskStatus[];
}

/** The open or closed tasks of a report, and those that wait for their merge, each once. */
export function tasksIn(report: Pick<StatusReport, 'tasks' | 'unmerged' | 'merge_unknown'>): TaskStatus[] {
  const all = [...report.tasks, ...report.unmerged, ...report.merge_unknown];
  return [...new Map(all.map((task) => [task.task_id, task])).values()];
}

/** The topics that have tasks. Of accepted work, what no check has borne out comes first. */
export function agenda(tasks: readonly TaskStatus[]): Section[] {
  const isChecked = ({ topic, verified }: TaskStatus): number =>
    Number(needsOwner(topic) && verified === true);
  const sorted = tasks.toSorted(
    (a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || isChecked(a) - isChecked(b),
  );
  const sections = TOPICS.map((topic) => ({ topic, tasks: sorted.filter((task) => task.topic === topic) }));
  return sections.filter(({ tasks }) => tasks.length > 0);
}

/** Each repository's tasks together, and otherwise in their order. */
export function byRepository(
  tasks: readonly TaskStatus[],
  nameOf: (task: TaskStatus) => string,
): TaskStatus[] {
  const named = tasks.map((task) => ({ task, name: nameOf(task) }));
  return named.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name)).map(({ task }) => task);
}

/** Whether one command serves it together with the others of its topic. */
export function sharesItsCommand({ topic, next_action, remote }: TaskStatus): boolean {
  return !remote && (topic === 'can_land' || next_action === 'resume');
}

/** That command. `land` has to name its tasks if they are only some of those that it would take. */
export function sharedCommand(
  tasks: readonly TaskStatus[],
  program: string,
  areOnlySome: boolean,
): string | undefined {
  const sharing = tasks.filter(sharesItsCommand);
  if (sharing[0]?.topic !== 'can_land') return sharing[0]?.next_command;
  const ids = areOnlySome ? sharing.map(({ task_id }) => shellWord(task_id)) : [];
  return [program, 'land', ...ids].join(' ');
}

export function countTopics(tasks: readonly TaskStatus[]): Record<Topic, number> {
  const counts = Object.fromEntries(TOPICS.map((topic) => [topic, 0])) as Record<Topic, number>;
  for (const { topic } of tasks) counts[topic] += 1;
  return counts;
}

/** "2 to look at, 8 can land" */
export function describeTopics(counts: Record<Topic, number>): string {
  return TOPICS.flatMap((topic) => (counts[topic] > 0 ? `${counts[topic]} ${TOPIC_LABELS[topic]}` : [])).join(
    ', ',
  );
}
