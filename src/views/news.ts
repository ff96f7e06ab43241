import { ABOUT_GROUP } from './groups.js';
import type { TaskStatus } from './task-status.js';
import { plural } from './text.js';

/** When a hook can speak: as a session starts, with a prompt, as the agent stops, or while it is idle. */
export type Occasion = 'start' | 'prompt' | 'stop' | 'wake';

/** What one session knows, as the state of each task when it was last mentioned. */
export interface Memory {
  readonly told: Readonly<Record<string, string>>;
  /** A wake-up only names its tasks. The prompt that it causes tells the rest. */
  readonly woken: Readonly<Record<string, string>>;
  /** The warnings about the ledger that it has had. */
  readonly damage: readonly string[];
  /** The holds and the overdue routines that it has heard of. */
  readonly holds: readonly string[];
  readonly hasEnded?: boolean;
  /** The task whose interactive worker it is. Such a session is told nothing. */
  readonly worksOn?: string;
}

export const NO_MEMORY: Memory = { told: {}, woken: {}, damage: [], holds: [] };

const NAMED_IN_A_WAKE_UP = 10;
export const OWNERS_TURN_MS = 10 * 60_000;

function stateOf(task: TaskStatus): string {
  const state = `${task.attempt} ${task.status_detected} ${task.group} ${task.crash} ${task.verdict} ${task.verdict_outdated}`;
  return task.question === null ? state : `${state} ${task.question}`;
}

/** News is its owner's alone, unless that session has ended or has not taken it in time. */
export function isLeftToOwner(task: TaskStatus, owner: Memory | undefined, ageMs: number): boolean {
  return !owner?.hasEnded && (ageMs < OWNERS_TURN_MS || owner?.told[task.task_id] === stateOf(task));
}

/** The tasks that a session should hear of now. */
export function newsFor(
  session: string,
  occasion: Occasion,
  memory: Memory,
  open: readonly TaskStatus[],
): TaskStatus[] {
  return open.filter((task) => {
    const state = stateOf(task);
    if (occasion === 'start') return true;
    if (memory.told[task.task_id] === state) return false;
    // The client itself tells a session of its own subagents. What it does not say is that a failure stays open.
    if (task.session === session && (occasion === 'wake' || task.group !== 'failed_or_crashed')) return false;
    // A wake-up does not count as told, because a headless session that is about to stop never gets it.
    if (occasion === 'wake' && memory.woken[task.task_id] === state) return false;
    return occasion === 'prompt' || ABOUT_GROUP[task.group].needsAttention;
  });
}

/** Closed tasks are forgotten, so the memory stays as small as the list of open ones. */
export function remember(
  known: Memory['told'],
  mentioned: readonly TaskStatus[],
  open: readonly TaskStatus[],
): Memory['told'] {
  const kept = open.flatMap(({ task_id }) =>
    Object.hasOwn(known, task_id) ? [[task_id, known[task_id]]] : [],
  );
  return Object.fromEntries([...kept, ...mentioned.map((task) => [task.task_id, stateOf(task)])]);
}

/** For work that is merely running the count is enough. Other tasks that did not fit are still news next time. */
export function countsAsTold(news: readonly TaskStatus[], shownIds: readonly string[]): TaskStatus[] {
  return news.filter((task) => shownIds.includes(task.task_id) || !ABOUT_GROUP[task.group].needsAttention);
}

export function wakeUpText(news: readonly TaskStatus[], program: string): string {
  const named = news
    .slice(0, NAMED_IN_A_WAKE_UP)
    .map((task) => `${task.task_id} (${ABOUT_GROUP[task.group].label})`);
  const more = news.length > named.length ? ` and ${news.length - named.length} more` : '';
  return `watcher: news of ${plural(news.length, 'delegated task')}: ${named.join(', ')}${more}. \`${program} briefing\` has the details.`;
}
