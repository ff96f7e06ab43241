import { hasCode, type WatcherError } from '../../domain/errors.js';
import type { Store } from '../../store/store.js';

/** Lets a call that waits outlast a restart of the server. One that has never reached it fails at once. */
export class Outage {
  /** While it lasts. */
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
