import type { EventOf, LedgerEvent, TaskEvent } from '../ledger/events.js';
import type { LedgerState, OpenState } from '../state/state.js';
import { evolve, seenAs } from '../tasks/evolve.js';
import type { Task } from '../tasks/task.js';
import { isChange } from './decide-observe.js';

/** An event that moved a task's classification, or gave it a new verdict. */
export interface Change {
  readonly eventId: string;
  readonly at: string;
  /** As it stood just after the event. */
  readonly task: Task;
  readonly isVerdict: boolean;
}

/** How far a consumer of changes has come. */
export interface FeedPosition {
  /** When the consumer first read. Earlier changes of tasks that have closed since, as from an import, are skipped. */
  readonly since: string;
  /** The id of the last change that it took; null if there had been none. */
  readonly last: string | null;
  /** Changes that it took and has not finished with. */
  readonly pending: readonly string[];
}

/**
 * Picks the changes out of a ledger's events, so that every watcher hears of each, whichever saw it first.
 * Without a position that is in this ledger, it falls back on the latest change of each open task: news may
 * be repeated, and is never dropped.
 */
export class ChangeFeed {
  readonly since: string;
  #last: string | null | undefined;
  #pending: ReadonlySet<string>;
  #pastPosition = false;
  #lastRead: string | null = null;
  #fresh: Change[] = [];
  readonly #latestOfTask = new Map<string, Change>();

  constructor(position: FeedPosition | undefined, now: string) {
    this.since = position?.since ?? now;
    this.#last = position?.last;
    this.#pending = new Set(position?.pending);
    this.onRestart();
  }

  get last(): string | null {
    return this.#last ?? null;
  }

  onRestart(): void {
    this.#pastPosition = this.#last === null;
    this.#lastRead = null;
    this.#fresh = [];
    this.#latestOfTask.clear();
  }

  onEvent(event: LedgerEvent, state: LedgerState): void {
    if (event.type === 'close') this.#latestOfTask.delete(event.task_id);
    const task = 'task_id' in event && changedBy(event, state.task(event.task_id));
    if (!task) return;

    const change = { eventId: event.event_id, at: event.at, task, isVerdict: event.type === 'verdict' };
    this.#lastRead = change.eventId;
    if (this.#pastPosition || this.#pending.has(change.eventId)) this.#fresh.push(change);
    else if (!task.closure) this.#latestOfTask.set(task.id, change);
    if (change.eventId === this.#last) this.#pastPosition = true;
  }

  /** The changes not yet taken. Call it once the ledger has been read to its end. */
  take(state: OpenState): Change[] {
    const isCurrent = ({ task }: Change): boolean =>
      state.openTask(task.id)?.attempt.number === task.attempt.number;
    const changes = [
      ...this.#fresh.filter(
        (change) => change.at >= this.since || this.#pending.has(change.eventId) || isCurrent(change),
      ),
      ...(this.#pastPosition ? [] : [...this.#latestOfTask.values()].filter(isCurrent)),
    ];
    this.#last = this.#lastRead;
    this.#pending = new Set();
    this.#pastPosition = true;
    this.#fresh = [];
    this.#latestOfTask.clear();
    return changes;
  }
}

/** A change that no watcher saw in time is still in the close, or in the start of the next attempt. */
function changedBy(event: TaskEvent, before: Task | undefined): Task | undefined {
  if (event.type === 'verdict') return judgedBy(event, before);
  const ended = before && 'previous_outcome' in event && event.previous_outcome;
  if (ended) return isChange(before.worker.seen, ended) ? seenAs(before, ended) : undefined;
  if (!('seen' in event) || !event.seen) return undefined;
  const task = evolve(before, event);
  const earlier = before?.attempt.number === task.attempt.number ? before.worker.seen : undefined;
  return task.worker.seen === event.seen && isChange(earlier, event.seen) ? task : undefined;
}

/** The same verdict on the same report is no change, or a command that adjudicates would set itself off for ever. */
function judgedBy(event: EventOf<'verdict'>, before: Task | undefined): Task | undefined {
  const task = evolve(before, event);
  const gist = ({ attempt, review }: Task): string =>
    JSON.stringify([attempt.number, review?.verdict, review?.markerAt, review?.tip, review?.sentBack]);
  return before && gist(before) === gist(task) ? undefined : task;
}
