import { WatcherError } from '../errors.js';

/** Where the fold puts what only history needs: closed tasks, keys, histories. Values are JSON, and never changed. */
export interface KeyValueStore {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
}

/** One kind of value on a storage. */
export class Table<Value> {
  readonly #storage: KeyValueStore;
  readonly #kind: string;

  constructor(storage: KeyValueStore, kind: string) {
    this.#storage = storage;
    this.#kind = kind;
  }

  keyOf(name: string): string {
    return `${this.#kind} ${name}`;
  }

  get(name: string): Value | undefined {
    return this.#storage.get(this.keyOf(name)) as Value | undefined;
  }

  set(name: string, value: Value): void {
    this.#storage.set(this.keyOf(name), value);
  }
}

/** What was kept of an earlier fold cannot answer this. Folding the ledger again can. */
export class StaleCache extends WatcherError {
  constructor(cause: string) {
    super('store_unavailable', `the cache ${cause}; try again, or delete ledger/.cache`);
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.constructor === StaleCache;
  }
}
