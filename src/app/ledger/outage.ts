import { hasCode, type WatcherError } from '../../domain/errors.js';
import type { Store } from '../../store/store.js';

/** Lets `wait` and `log --follow` outlast a database restart. A call that never reached the server fails at once. */
export class Outage {
  /** Set while the server is away. */
  error: WatcherError | undefined;
  readonly #store: Store;
  readonly #onWarning: ((message: string) => void) | undefined;
  #hasReached = false;

  constructor(store: Store, onWarning: ((message: string) => void) | undefined) {
    this.#store = store;
    this.#onWarning = onWarning;
  }

  /** Undefined if the server is away. */
  async tolerate<Result>(read: Promise<Result>): Promise<Result | undefined> {
    try {
      const result = await read;
      this.#hasReached = true;
      this.error = undefined;
      return result;
    } catch (error) {
      if (!this.#store.shared || !this.#hasReached || !hasCode(error, 'store_unavailable')) throw error;
      if (!this.error) this.#onWarning?.(`${error.message}; still trying`);
      this.error = error;
      return undefined;
    }
  }
}
