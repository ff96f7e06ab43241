import { GROUPS } from './groups.js';
import type { TaskStatus } from './task-status.js';
import { shellWord } from './text.js';
import type { Topic } from './topics.js';
import { needsOwner, TOPICS } from './topics.js';

// What must I look at, what went wrong, and what can land? `status`, the digest, the briefing and the page all answer so.

export interface Section {
  readonly topic: Topic;
  /** The most urgent first. */
  readonly tasks: TaskStatus[];
}

/** The open or closed tasks of a report, and those that wait for their merge, each once. */
export function tasksIn(report: Record<'tasks' | 'unmerged' | 'merge_unknown', TaskStatus[]>): TaskStatus[] {
  const all = [...report.tasks, ...report.unmerged, ...report.merge_unknown];
  return [...new Map(all.map((task) => [task.task_id, task])).values()];
}

/** The topics that have tasks. Within a group, a worker that waits for its answer comes first, as does work that no check has borne out. */
export function agenda(tasks: readonly TaskStatus[]): Section[] {
  const canWait = ({ topic, verified, standing, detected }: TaskStatus): number =>
    Number(standing === 'asking' ? detected : needsOwner(topic) && verified === true);
  const sorted = tasks.toSorted(
    (a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || canWait(a) - canWait(b),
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
