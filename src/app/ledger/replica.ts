import { hasCode, WatcherError } from '../../domain/errors.js';
import { type LedgerEvent, segmentOf } from '../../domain/ledger/events.js';
import { upcast } from '../../domain/ledger/stored-events.js';
import { Fold } from '../../domain/state/fold.js';
import { type KeyValueStore, Table } from '../../domain/state/key-value-store.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Checkpoint, StateCache } from '../../store/cache/state-cache.js';
import type { Bookmark, Cursor, Page, Store } from '../../store/store.js';

/** Hears of each event as it is read, before the state takes it in. */
export interface LedgerListener {
  onEvent(event: LedgerEvent, before: LedgerState): void;
  /** The ledger is being read again from its start. */
  onRestart(): void;
}

export interface ReplicaOptions {
  readonly cache?: StateCache;
  readonly listener?: LedgerListener;
  /** Every event is read, whatever the cache has. The cache is then renewed. */
  readonly fromStart?: boolean;
  /** Given the state after each read. */
  readonly onRead?: (state: LedgerState) => void;
  /** Told the share that has been read, while a long read goes on and when it ends. */
  readonly onProgress?: (share: number) => void;
}

/** Beyond this, processes share a read: each holds the cache's lock for a step, and then saves a snapshot. */
const SHORT_READ_MS = 100;
const STEP_MS = 1000;
const LOCK_TIMEOUT_MS = 30_000;
/** A process that keeps writing spends no more than this share of its time on snapshots. */
const SAVING_SHARE = 0.02;

/** A ledger's state in this process. It starts from the cache, and reads only what is new. */
export class Replica {
  readonly #store: Store;
  readonly #options: ReplicaOptions;
  #cursor: Cursor;
  #keyValues: KeyValueStore = new Map();
  #fold = new Fold(this.#keyValues);
  #checkpoint: Checkpoint | undefined;
  /** Whether it may jump ahead to a snapshot. Not after a listener's first read: it would miss the events between. */
  #maySkip: boolean;
  #saved: { bookmark?: Bookmark; nextAtMs: number } = { nextAtMs: 0 };
  #progress = 0;

  constructor(store: Store, options: ReplicaOptions) {
    this.#store = store;
    this.#options = options;
    this.#maySkip = !options.fromStart;
    this.#cursor = store.cursor();
  }

  get cursor(): Cursor {
    return this.#cursor;
  }

  /** A cursor at or before the start of the segment. */
  cursorAt(segment: number): Cursor {
    return this.#store.cursor(this.#segmentBookmarks().get(String(segment)));
  }

  /** Past `untilMs` it gives up, and leaves what it has read for the next process. */
  async catchUp(untilMs = Number.POSITIVE_INFINITY): Promise<LedgerState> {
    const { cache, listener, onProgress } = this.#options;
    if (!this.#checkpoint) this.#adopt((this.#maySkip ? cache?.load(0) : undefined) ?? cache?.blank());
    let atEnd = await this.#readUntil(Date.now() + SHORT_READ_MS);
    while (!atEnd) {
      // One step even if time is up, or a slow machine would never leave a snapshot.
      atEnd = await this.#rebuildAStep(untilMs);
      if (atEnd) onProgress?.(1);
      else if (Date.now() >= untilMs) throw this.#stillReading();
    }
    if (listener) this.#maySkip = false;
    this.#options.onRead?.(this.#fold);
    return this.#fold;
  }

  save(): void {
    if (Date.now() >= this.#saved.nextAtMs) this.#saveNow();
  }

  close(): void {
    this.#checkpoint?.archive.close();
  }

  /** Drops a cache that has turned out to be wrong, and goes back to the ledger's start. */
  startOver(): void {
    this.#forget();
    this.#cursor = this.#store.cursor();
  }

  #rebuildAStep(untilMs: number): Promise<boolean> {
    const { cache, onProgress } = this.#options;
    const readOn = (): Promise<boolean> =>
      this.#readUntil(Math.min(Date.now() + STEP_MS, untilMs), onProgress);
    if (!cache || !this.#maySkip) return readOn();
    return cache.withLock(
      async () => {
        this.#adopt(cache.load(this.#fold.headSeq));
        const atEnd = await readOn();
        this.#saveNow();
        return atEnd;
      },
      Math.min(LOCK_TIMEOUT_MS, untilMs - Date.now()),
    );
  }

  async #readUntil(untilMs: number, onProgress?: (share: number) => void): Promise<boolean> {
    for (;;) {
      const mark = this.#cursor.bookmark({ withoutDamage: true });
      const page = await this.#cursor.read().catch((error: unknown) => {
        if (!hasCode(error, 'store_unavailable')) this.startOver();
        throw error;
      });
      if (page.restarted) this.#forget();
      this.#apply(page, page.restarted ? undefined : mark);
      if (page.atEnd) return true;
      onProgress?.(page.progress);
      await new Promise(setImmediate);
      if (Date.now() >= untilMs) return false;
    }
  }

  #apply({ events, progress }: Page, mark: Bookmark | undefined): void {
    const fold = this.#fold;
    // Before the events are applied, so that the caller still finds in memory what the last page touched.
    this.#checkpoint?.archive.spillToDisk();
    for (const event of events.flatMap(upcast)) {
      const segment = segmentOf(event.seq);
      if (mark && segment !== segmentOf(fold.headSeq)) this.#segmentBookmarks().set(String(segment), mark);
      this.#options.listener?.onEvent(event, fold);
      fold.apply(event);
    }
    this.#progress = progress;
  }

  #segmentBookmarks(): Table<Bookmark> {
    return new Table(this.#keyValues, 'mark');
  }

  #adopt(checkpoint: Checkpoint | undefined): void {
    if (!checkpoint) return;
    this.close();
    this.#checkpoint = checkpoint;
    this.#keyValues = checkpoint.archive;
    this.#fold = checkpoint.fold;
    this.#saved = { bookmark: checkpoint.bookmark, nextAtMs: 0 };
    if (checkpoint.bookmark) this.#cursor = this.#store.cursor(checkpoint.bookmark);
  }

  #forget(): void {
    const { cache, listener } = this.#options;
    if (this.#checkpoint) cache?.discard(this.#checkpoint);
    this.#keyValues = new Map();
    this.#fold = new Fold(this.#keyValues);
    this.#adopt(cache?.blank());
    listener?.onRestart();
  }

  #saveNow(): void {
    const bookmark = this.#cursor.bookmark();
    if (!this.#checkpoint || this.#fold.headSeq === 0 || bookmark === this.#saved.bookmark) return;
    const startMs = Date.now();
    this.#options.cache?.save({ ...this.#checkpoint, bookmark });
    this.#saved = { bookmark, nextAtMs: startMs + (Date.now() - startMs) / SAVING_SHARE };
  }

  #stillReading(): WatcherError {
    return new WatcherError(
      'store_unavailable',
      `the ledger's cache is being rebuilt, and is ${Math.floor(this.#progress * 100)}% done; \`watcher status\` finishes it`,
    );
  }
}
