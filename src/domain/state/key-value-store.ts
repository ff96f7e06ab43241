import { WatcherError } from '../errors.js';

/** Storage for state that grows with history, such as closed tasks. Values are JSON, and are never mutated. */
export interface KeyValueStore {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
}

/** A typed view of the keys that have one prefix. */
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

/** The cached state cannot answer a question. Reading the ledger from its start can. */
export class StaleCache extends WatcherError {
  constructor(cause: string) {
    super('store_unavailable', `the cache ${cause}; try again, or delete ledger/.cache`);
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.constructor === StaleCache;
  }
}
