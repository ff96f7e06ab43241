import { WatcherError } from '../errors.js';

/** Where the fold puts what only history needs: closed tasks, keys, trails. Values are JSON, and never changed. */
export interface Shelf {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
}

/** One kind of value on a shelf. */
export class Rack<Value> {
  readonly #shelf: Shelf;
  readonly #kind: string;

  constructor(shelf: Shelf, kind: string) {
    this.#shelf = shelf;
    this.#kind = kind;
  }

  keyOf(name: string): string {
    return `${this.#kind} ${name}`;
  }

  get(name: string): Value | undefined {
    return this.#shelf.get(this.keyOf(name)) as Value | undefined;
  }

  set(name: string, value: Value): void {
    this.#shelf.set(this.keyOf(name), value);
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
