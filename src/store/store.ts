import type { SharedSettings } from '../domain/hosts/shared-settings.js';
import type { Damage } from '../domain/ledger/damage.js';
import type { StoredEvent } from '../domain/ledger/stored-events.js';

/**
 * Where one ledger's events live. Safety rests on `Cursor.append` alone, a compare-and-append.
 * Failures are `store_unavailable` or `newer_format`.
 */
export interface Store {
  /** For messages. It holds no secret. */
  readonly location: string;
  /**
   * Reading creates nothing, and a ledger that was never written is empty. With a bookmark it goes on from
   * there, or, if that is from a ledger which has since been replaced, its first page is a restart.
   */
  cursor(from?: Bookmark): Cursor;
  /** Runs writers one at a time, so that few appends lose. Only a courtesy: past `lockTimeoutMs`, `work` runs anyway. */
  withLock<Result>(work: () => Promise<Result>, lockTimeoutMs: number): Promise<Result>;
  /** Calls `wake` when there may be new events. A call can be lost, so readers also poll. */
  subscribe(wake: () => void, until: AbortSignal): Promise<void>;
  /** Lets go of what it holds open. It still works afterwards, but keeps nothing open between uses. */
  dispose?(): void;
  /** Only a store that several machines can use has this. */
  readonly shared?: Sharing;
}

export interface Sharing {
  /** The ledger's name, which is the same by whichever address its server is reached. */
  readonly name: string;
  /** Notes that the host is watching its tasks now. It is no event, so it leaves no history. */
  announce(host: string): Promise<void>;
  /** The milliseconds since each host last announced itself, all by the store's own clock. */
  silences(): Promise<ReadonlyMap<string, number>>;
  /** Notes which settings the host is watching with now. */
  publishSettings(host: string, settings: SharedSettings): Promise<void>;
  /** The latest of each host that has published any within that time. */
  settings(withinMs: number): Promise<ReadonlyMap<string, SharedSettings>>;
}

/**
 * A place in the ledger that only moves forward. One call at a time. A `read` that fails as unavailable can be
 * retried.
 */
export interface Cursor {
  /** The next events, in order of `seq`, in pages of bounded size. After an append it may end with what that added. */
  read(): Promise<Page>;
  /**
   * Stores events that continue from the last one read. True means that they are durable and count.
   * False means that the ledger moved on and none of them count: read, decide again and retry.
   */
  append(events: readonly StoredEvent[], mode: AppendMode): Promise<boolean>;
  /** Makes what has been read durable, in a store that can show an event whose writer died before it was. */
  sync?(): Promise<void>;
  /** This place, for a cursor in another process. One that only looks for events can do without the damage. */
  bookmark(options?: { withoutDamage: true }): Bookmark;
  /** What is wrong with the part that has been read, less what `repair` events acknowledge. */
  damage(): Damage[];
  /** What a write that is under way, or was cut short, has left at the end. It harms nothing. */
  unfinished(): Damage[];
}

/** A cursor's place as text. Only the kind of store that made it can read it. */
export type Bookmark = string;

/**
 * After a crash, `whole` leaves all of the events or none. `each` may leave only the first few, and in
 * return damage to one of them never costs the others.
 */
export type AppendMode = 'whole' | 'each';

export interface Page {
  readonly events: readonly StoredEvent[];
  /** The ledger was replaced, as by a restore: forget all earlier pages. */
  readonly restarted: boolean;
  readonly atEnd: boolean;
  /** The share of the ledger that is now behind the cursor, from 0 to 1. */
  readonly progress: number;
}

/** Reads on to the end of the ledger. */
export async function* pagesOf(cursor: Cursor): AsyncGenerator<Page> {
  for (let atEnd = false; !atEnd; ) {
    const page = await cursor.read();
    atEnd = page.atEnd;
    yield page;
  }
}
