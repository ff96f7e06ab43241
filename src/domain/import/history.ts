import type { StoredEvent } from '../ledger/stored-events.js';
import { type KeyValueStore, Table } from '../state/key-value-store.js';
import type { ImportLine, PlainLine } from './entry.js';

interface EntryBase {
  /** The id of its event in the ledger. If the ledger has that id, the entry was imported before. */
  readonly id: string;
  readonly line: number;
  /** The id of the entry that started its attempt in this file. Without one, it starts an attempt itself. */
  readonly follows?: string;
}

export interface PlainEntry extends EntryBase {
  readonly plain: PlainLine;
  readonly isFirstOfTask: boolean;
}

export interface EventEntry extends EntryBase {
  readonly event: StoredEvent;
}

export type Entry = PlainEntry | EventEntry;

/** How the file's own lines have left a task so far. */
interface TaskSoFar {
  readonly lastId: string;
  readonly attemptId: string;
  readonly dispatchedAt?: string;
  /** The number that the file's events give that attempt. */
  readonly attempt?: number;
  readonly batches: readonly number[];
}

/** Few enough that other writers never wait long for the lock. */
export const ENTRIES_IN_A_BATCH = 1000;

/** The lines of one import file, each with an identity and an attempt that are the same at every import. */
export class ForeignHistory {
  length = 0;
  readonly #tasks: Table<TaskSoFar>;
  /** As `attemptId`, for the attempts before a task's latest. */
  readonly #earlierStarts: Table<string>;
  readonly #open = new Set<string>();
  readonly #digest: (text: string) => string;
  readonly #stallAfterMs: number;

  constructor(storage: KeyValueStore, digest: (text: string) => string, stallAfterMs: number) {
    this.#tasks = new Table(storage, 'task');
    this.#earlierStarts = new Table(storage, 'start');
    this.#digest = digest;
    this.#stallAfterMs = stallAfterMs;
  }

  add(parsed: ImportLine, line: number): Entry {
    const entry = 'plain' in parsed ? this.#plain(parsed.plain, line) : this.#event(parsed.event, line);
    this.length += 1;
    return entry;
  }

  /** Whether this file, on its own, leaves the task open. */
  leavesOpen(taskId: string): boolean {
    return this.#open.has(taskId);
  }

  /** The indexes, in order, of the batches that have entries of tasks that stay open. */
  batchesOfOpenTasks(): number[] {
    const places = [...this.#open].flatMap((id) => this.#tasks.get(id)?.batches ?? []);
    return [...new Set(places)].sort((a, b) => a - b);
  }

  #plain(plain: PlainLine, line: number): PlainEntry {
    const before = this.#tasks.get(plain.task_id);
    // The first release did not read these, and what it imported must still be known.
    const { kind: _kind, cause: _cause, ...identity } = plain;
    // Chained, so that the second "merged" of a task that was dispatched twice differs from the first.
    const id = this.#digest(JSON.stringify([before?.lastId, identity]));
    const sinceDispatchMs = Date.parse(plain.dispatch_time ?? '') - Date.parse(before?.dispatchedAt ?? '');
    // As with `record`: dispatching a task that is closed or stalled starts its next attempt.
    const wasOpen = this.leavesOpen(plain.task_id);
    const isRetry = plain.status === 'pending' && (!wasOpen || sinceDispatchMs > this.#stallAfterMs);
    const continued = isRetry ? undefined : before;
    this.#tasks.set(plain.task_id, {
      lastId: id,
      attemptId: continued?.attemptId ?? id,
      dispatchedAt: continued?.dispatchedAt ?? plain.dispatch_time,
      attempt: continued?.attempt,
      batches: this.#batchesAfter(before),
    });
    this.#leave(plain.task_id, plain.status ? plain.status === 'pending' : wasOpen || !before);
    return { id, line, plain, follows: continued?.attemptId, isFirstOfTask: !before };
  }

  #event(event: StoredEvent, line: number): EventEntry {
    const id = event.event_id;
    if (!('task_id' in event)) return { id, line, event };
    const { task_id, attempt, type } = event;
    const before = this.#tasks.get(task_id);
    const start = `${attempt} ${task_id}`;
    const follows = before?.attempt === attempt ? before.attemptId : before && this.#earlierStarts.get(start);
    if (before?.attempt !== undefined && before.attempt !== attempt)
      this.#earlierStarts.set(`${before.attempt} ${task_id}`, before.attemptId);
    this.#tasks.set(task_id, {
      lastId: id,
      attemptId: follows ?? id,
      attempt,
      batches: this.#batchesAfter(before),
    });
    this.#leave(task_id, type !== 'close' && (follows === undefined || this.leavesOpen(task_id)));
    return { id, line, event, follows };
  }

  #batchesAfter({ batches = [] }: Partial<TaskSoFar> = {}): readonly number[] {
    const place = Math.floor(this.length / ENTRIES_IN_A_BATCH);
    return batches.at(-1) === place ? batches : [...batches, place];
  }

  #leave(taskId: string, open: boolean): void {
    if (open) this.#open.add(taskId);
    else this.#open.delete(taskId);
  }
}

export function taskIdOf(entry: Entry): string | undefined {
  if ('plain' in entry) return entry.plain.task_id;
  return 'task_id' in entry.event ? entry.event.task_id : undefined;
}
