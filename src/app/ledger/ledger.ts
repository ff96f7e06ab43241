import pLimit from 'p-limit';
import { WatcherError } from '../../domain/errors.js';
import { firstIssue } from '../../domain/input/fields.js';
import type { Damage } from '../../domain/ledger/damage.js';
import type { Draft, LedgerEvent } from '../../domain/ledger/events.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { parseStored, placeEvents } from '../../domain/ledger/stored-events.js';
import { maskEvent } from '../../domain/secrets/mask-event.js';
import { StaleCache } from '../../domain/state/key-value-store.js';
import type { LedgerState, OpenState } from '../../domain/state/state.js';
import type { AppendMode, Cursor, Store } from '../../store/store.js';
import { debug } from '../../system/debug.js';
import { randomId } from '../../system/ids.js';
import type { WorkspaceSecrets } from '../workspace-secrets.js';
import { Replica, type ReplicaOptions } from './replica.js';

export interface LedgerOptions extends ReplicaOptions {
  /** When to give up on a long read. */
  readonly untilMs?: number;
  /** They are masked in each event that is appended. Only a restore, which adds nothing new, goes without. */
  readonly secrets?: WorkspaceSecrets;
}

export interface UpdateOptions {
  readonly mode?: AppendMode;
  /** How long to wait for the lock before appending without it. */
  readonly lockTimeoutMs?: number;
  readonly untilMs?: number;
}

const LOCK_TIMEOUT_MS = 30_000;
const MAX_TRIES = 100;
/** How often a damaged cache is dropped. After the first time, another process may save it again. */
const MAX_FRESH_STARTS = 2;

/** Reads a ledger's state, and appends events to it. Every write goes through `update`. */
export class Ledger {
  readonly #store: Store;
  readonly #beforeWrite: (startMs: number) => void;
  readonly #replica: Replica;
  readonly #untilMs: number | undefined;
  readonly #secrets: WorkspaceSecrets | undefined;
  /** A cursor takes one call at a time, and a library's callers do not wait for each other. */
  readonly #inOrder = pLimit(1);

  /** `beforeWrite` is told when the update began. */
  constructor(store: Store, beforeWrite: (startMs: number) => void, options: LedgerOptions = {}) {
    this.#store = store;
    this.#beforeWrite = beforeWrite;
    this.#replica = new Replica(store, options);
    this.#untilMs = options.untilMs;
    this.#secrets = options.secrets;
  }

  damage(): Damage[] {
    return this.#replica.cursor.damage();
  }

  unfinished(): Damage[] {
    return this.#replica.cursor.unfinished();
  }

  /** Closes the cache's file. A later use opens it again. */
  close(): void {
    this.#replica.close();
  }

  read(): Promise<OpenState> {
    return this.view((state) => state);
  }

  /** Calls `look` with the current state, closed tasks included, and again if the cache turns out to be wrong. */
  view<Result>(look: (state: LedgerState) => Result): Promise<Result> {
    return this.#inOrder(() => this.#look(look, { save: true, untilMs: this.#untilMs }));
  }

  /** Cursors at or before the start of each segment that `pick` names. */
  cursorsAt(pick: (state: LedgerState) => readonly number[]): Promise<{ segment: number; cursor: Cursor }[]> {
    return this.view((state) =>
      pick(state).map((segment) => ({ segment, cursor: this.#replica.cursorAt(segment) })),
    );
  }

  /** Load, decide, append; and again from the top if another writer got there first. */
  update<Event extends StoredEvent = LedgerEvent>(
    decide: (state: LedgerState) => readonly Draft<NoInfer<Event>>[],
    { mode = 'whole', lockTimeoutMs = LOCK_TIMEOUT_MS, untilMs = this.#untilMs }: UpdateOptions = {},
  ): Promise<{ events: Event[]; state: LedgerState }> {
    let last: { state: LedgerState; headSeq: number; events: Event[] } | undefined;
    const decideIfMoved = (state: LedgerState): Event[] => {
      if (last?.state !== state || last.headSeq !== state.headSeq) {
        const placed = placeEvents<Event>(decide(state), state.headSeq, randomId);
        last = { state, headSeq: state.headSeq, events: placed.map((event) => this.#masked(event, state)) };
        last.events.forEach(assertReadable);
      }
      return last.events;
    };
    const loadAndDecide = (): Promise<Event[]> => this.#look(decideIfMoved, { save: false, untilMs });
    const append = async (): Promise<Event[]> => {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        const events = await loadAndDecide();
        if (events.length === 0 || (await this.#replica.cursor.append(events, mode))) return events;
      }
      throw new WatcherError(
        'store_unavailable',
        `cannot write ${this.#store.location}: other writers got there first ${MAX_TRIES} times; try again`,
      );
    };

    return this.#inOrder(async () => {
      // First without the lock: a long read then holds nobody up, and a refusal leaves no trace on disk.
      const startMs = Date.now();
      let events = await loadAndDecide();
      if (events.length > 0) {
        this.#beforeWrite(startMs);
        events = await this.#store.withLock(append, lockTimeoutMs);
      }
      // "Already recorded" also promises that the event is durable.
      if (events.length === 0) await this.#replica.cursor.sync?.();
      return this.#look((state) => ({ events, state }), { save: true });
    });
  }

  #masked<Event extends StoredEvent>(event: Event, state: LedgerState): Event {
    const secrets = this.#secrets;
    const task = 'task_id' in event ? state.task(event.task_id) : undefined;
    return secrets ? maskEvent(event, (folders) => secrets.of(task, folders)) : event;
  }

  async #look<Result>(
    look: (state: LedgerState) => Result,
    { save, untilMs }: { save: boolean; untilMs?: number },
  ): Promise<Result> {
    for (let freshStarts = 0; ; freshStarts++) {
      try {
        const state = await this.#replica.catchUp(untilMs);
        if (save) this.#replica.save();
        return look(state);
      } catch (error) {
        if (!(error instanceof StaleCache)) throw error;
        debug('using the cache', error);
        this.#replica.startOver();
        if (freshStarts === MAX_FRESH_STARTS) throw error;
      }
    }
  }
}

/** Once stored, an event that fails its schema would pass for a later release's, and shut the ledger. */
function assertReadable(event: StoredEvent): void {
  const { error } = parseStored(event);
  if (error)
    throw new Error(`a ${event.type} event was not written, as it is invalid (${firstIssue(error)})`);
}
