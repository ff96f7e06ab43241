import { nameKey } from '../../domain/input/names.js';
import type { TaskStatus } from '../../index.js';
import { type InRepo, isInRepo } from '../../views/repos.js';
import type { Filters } from './filters.js';

/** What the filters look at, of a task or of a refused dispatch. */
export interface Described
  extends InRepo,
    Pick<TaskStatus, 'task_id' | 'title' | 'agent' | 'team'>,
    Partial<Pick<TaskStatus, 'branch' | 'host'>> {}

const MOST_NAMES = 100;

export function matcher({ agent, host, repo, q }: Filters, workspace: string): (task: Described) => boolean {
  const words = nameKey(q).split(/\s+/).filter(Boolean);
  const isAsAsked = (name: string | null | undefined, asked: string): boolean =>
    asked === '' || nameKey(name ?? '') === nameKey(asked);
  const hasWords = (task: Described): boolean => {
    const text = nameKey([task.task_id, task.title, task.agent, task.team, task.branch].join(' '));
    return words.every((word) => text.includes(word));
  };
  return (task) =>
    isAsAsked(task.agent, agent) &&
    isAsAsked(task.host, host) &&
    (repo === '' || isInRepo(task, repo, workspace)) &&
    (words.length === 0 || hasWords(task));
}

/** The choices of a filter, the most used first. */
export function namesIn<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => string | null | undefined,
): string[] {
  return groupedByName(items, nameOf)
    .flatMap(({ name }) => name || [])
    .slice(0, MOST_NAMES);
}

interface Named<Item> {
  /** As its first item spells it. Empty for the items that have none. */
  readonly name: string;
  readonly items: Item[];
}

/** Names are compared as the breakers compare them. The largest group is first. */
export function groupedByName<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => string | null | undefined,
): Named<Item>[] {
  const groups = new Map<string, Named<Item>>();
  for (const item of items) {
    const name = nameOf(item) ?? '';
    const key = nameKey(name);
    const group = groups.get(key) ?? { name, items: [] };
    group.items.push(item);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.items.length - a.items.length);
}
