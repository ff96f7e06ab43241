import { setImmediate as nextTick } from 'node:timers/promises';
import type { Damage } from '../domain/damage.js';
import { WatcherError } from '../domain/errors.js';
import { type Draft, type LedgerEvent, placeEvents } from '../domain/events.js';
import { FoldedState, type LedgerState } from '../domain/state.js';
import { randomId } from '../store/random-id.js';
import type { AppendMode, Cursor, Store } from '../store/store.js';

/** Hears of each event as it is read, before the state takes it in. */
export interface LedgerListener {
  onEvent(event: LedgerEvent, before: LedgerState): void;
  /** The ledger is being read again from its start. */
  onRestart(): void;
}

export interface UpdateOptions {
  readonly mode?: AppendMode;
  /** How long to wait for a turn before appending without one. */
  readonly patienceMs?: number;
  readonly signal?: AbortSignal;
}

const PATIENCE_MS = 30_000;
const MAX_TRIES = 100;

/** A ledger's state, kept up to date by reading only what is new, and the one way to add to it. */
export class Ledger {
  readonly #store: Store;
  readonly #beforeWrite: () => void;
  readonly #listener: LedgerListener | undefined;
  #cursor: Cursor;
  #state = new FoldedState();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: Store, beforeWrite: () => void, listener?: LedgerListener) {
    this.#store = store;
    this.#beforeWrite = beforeWrite;
    this.#listener = listener;
    this.#cursor = store.cursor();
  }

  damage(): Damage[] {
    return this.#cursor.damage();
  }

  unfinished(): Damage[] {
    return this.#cursor.unfinished();
  }

  read(): Promise<LedgerState> {
    return this.#inOrder(() => this.#catchUp());
  }

  /** Load, decide, append; and again from the top if another writer got there first. */
  update(
    decide: (state: LedgerState) => readonly Draft[],
    { mode = 'whole', patienceMs = PATIENCE_MS, signal }: UpdateOptions = {},
  ): Promise<{ events: LedgerEvent[]; state: LedgerState }> {
    let last: { state: LedgerState; headSeq: number; events: LedgerEvent[] } | undefined;
    const loadAndDecide = async (): Promise<LedgerEvent[]> => {
      const state = await this.#catchUp(signal);
      if (last?.state !== state || last.headSeq !== state.headSeq) {
        last = { state, headSeq: state.headSeq, events: placeEvents(decide(state), state.headSeq, randomId) };
      }
      return last.events;
    };
    const append = async (): Promise<LedgerEvent[]> => {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        const events = await loadAndDecide();
        if (events.length === 0 || (await this.#cursor.append(events, mode))) return events;
      }
      throw new WatcherError(
        'store_unavailable',
        `cannot write ${this.#store.location}: other writers got there first ${MAX_TRIES} times; try again`,
      );
    };

    return this.#inOrder(async () => {
      // Out of turn first: the long read holds nobody up, and a refusal leaves no trace on disk.
      if ((await loadAndDecide()).length === 0) return { events: [], state: this.#state };
      this.#beforeWrite();
      const events = await this.#store.inTurn(append, patienceMs);
      return { events, state: await this.#catchUp() };
    });
  }

  async #catchUp(signal?: AbortSignal): Promise<LedgerState> {
    for (;;) {
      const page = await this.#cursor.read().catch((error: unknown) => {
        this.#cursor = this.#store.cursor();
        this.#forget();
        throw error;
      });
      if (page.restarted) this.#forget();
      for (const event of page.events) {
        this.#listener?.onEvent(event, this.#state);
        this.#state.apply(event);
      }
      if (page.atEnd) return this.#state;
      await nextTick();
      signal?.throwIfAborted();
    }
  }

  #forget(): void {
    this.#state = new FoldedState();
    this.#listener?.onRestart();
  }

  /** A cursor takes one call at a time, and a library's callers do not. */
  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}
