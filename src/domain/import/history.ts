import type { LedgerEvent } from '../events.js';
import type { ImportLine, PlainLine } from './entry.js';

interface EntryBase {
  /** The id that its event has, or will have, in the ledger: an entry whose id is there is not new. */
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
  readonly event: LedgerEvent;
}

export type Entry = PlainEntry | EventEntry;

/** How the file's own lines have left a task so far. */
interface Trail {
  readonly lastId: string;
  readonly attemptId: string;
  readonly dispatchedAt?: string;
  readonly open: boolean;
}

/** The lines of one import file, each with an identity and an attempt that are the same at every import. */
export class ForeignHistory {
  readonly entries: Entry[] = [];
  readonly #trails = new Map<string, Trail>();
  readonly #firstOfAttempt = new Map<string, string>();
  readonly #digest: (text: string) => string;
  readonly #stallAfterMs: number;

  constructor(digest: (text: string) => string, stallAfterMs: number) {
    this.#digest = digest;
    this.#stallAfterMs = stallAfterMs;
  }

  add(parsed: ImportLine, line: number): void {
    this.entries.push('plain' in parsed ? this.#plain(parsed.plain, line) : this.#event(parsed.event, line));
  }

  /** Whether this file, on its own, leaves the task open. */
  leavesOpen(taskId: string): boolean {
    return this.#trails.get(taskId)?.open ?? false;
  }

  #plain(plain: PlainLine, line: number): PlainEntry {
    const before = this.#trails.get(plain.task_id);
    // Chained, so that the second "merged" of a task that was dispatched twice differs from the first.
    const id = this.#digest(JSON.stringify([before?.lastId, plain]));
    const sinceDispatchMs = Date.parse(plain.dispatch_time ?? '') - Date.parse(before?.dispatchedAt ?? '');
    // As with `record`: dispatching a task that is closed or stalled starts its next attempt.
    const isRetry = plain.status === 'pending' && (!before?.open || sinceDispatchMs > this.#stallAfterMs);
    const continued = isRetry ? undefined : before;
    this.#trails.set(plain.task_id, {
      lastId: id,
      attemptId: continued?.attemptId ?? id,
      dispatchedAt: continued?.dispatchedAt ?? plain.dispatch_time,
      open: plain.status ? plain.status === 'pending' : (before?.open ?? true),
    });
    return { id, line, plain, follows: continued?.attemptId, isFirstOfTask: !before };
  }

  #event(event: LedgerEvent, line: number): EventEntry {
    const id = event.event_id;
    if (!('task_id' in event)) return { id, line, event };
    const key = `${event.attempt} ${event.task_id}`;
    const follows = this.#firstOfAttempt.get(key);
    if (follows === undefined) this.#firstOfAttempt.set(key, id);
    const open = event.type !== 'close' && (follows === undefined || this.leavesOpen(event.task_id));
    this.#trails.set(event.task_id, { lastId: id, attemptId: follows ?? id, open });
    return { id, line, event, follows };
  }
}

export function taskIdOf(entry: Entry): string | undefined {
  if ('plain' in entry) return entry.plain.task_id;
  return 'task_id' in entry.event ? entry.event.task_id : undefined;
}
