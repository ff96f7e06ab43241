import type { LedgerEvent } from '../events.js';
import type { ImportLine, PlainLine } from './entry.js';

interface EntryBase {
  /** The id that its event has, or will have, in the ledger: an entry whose id is there is not new. */
  readonly id: string;
  readonly line: number;
}

export interface PlainEntry extends EntryBase {
  readonly plain: PlainLine;
}

export interface EventEntry extends EntryBase {
  readonly event: LedgerEvent;
  /** The entry before it in the same attempt. Without one, it starts an attempt. */
  readonly follows?: string;
}

export type Entry = PlainEntry | EventEntry;

/** The lines of one import file, each with an identity that is the same at every import. */
export class ForeignHistory {
  readonly entries: Entry[] = [];
  readonly #lastOfTask = new Map<string, Entry>();
  readonly #firstOfAttempt = new Map<string, string>();
  readonly #open = new Set<string>();
  readonly #digest: (text: string) => string;

  constructor(digest: (text: string) => string) {
    this.#digest = digest;
  }

  add(parsed: ImportLine, line: number): void {
    this.entries.push('plain' in parsed ? this.#plain(parsed.plain, line) : this.#event(parsed.event, line));
  }

  /** Whether this file, on its own, leaves the task open. */
  leavesOpen(taskId: string): boolean {
    return this.#open.has(taskId);
  }

  #plain(plain: PlainLine, line: number): PlainEntry {
    const before = this.#lastOfTask.get(plain.task_id);
    // Chained, so that the second "merged" of a task that was dispatched twice differs from the first.
    const entry = { id: this.#digest(JSON.stringify([before?.id, plain])), line, plain };
    this.#lastOfTask.set(plain.task_id, entry);
    if (plain.status ? plain.status === 'pending' : !before) this.#open.add(plain.task_id);
    else if (plain.status) this.#open.delete(plain.task_id);
    return entry;
  }

  #event(event: LedgerEvent, line: number): EventEntry {
    const id = event.event_id;
    if (event.type === 'repair') return { id, line, event };
    const attempt = `${event.attempt} ${event.task_id}`;
    const follows = this.#firstOfAttempt.get(attempt);
    if (follows === undefined) {
      this.#firstOfAttempt.set(attempt, id);
      this.#open.add(event.task_id);
    }
    if (event.type === 'close') this.#open.delete(event.task_id);
    return { id, line, event, follows };
  }
}

export function taskIdOf(entry: Entry): string | undefined {
  if ('plain' in entry) return entry.plain.task_id;
  return entry.event.type === 'repair' ? undefined : entry.event.task_id;
}
