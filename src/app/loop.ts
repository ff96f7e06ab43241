import { hasCode, type WatcherError } from '../domain/errors.js';
import type { Store } from '../store/store.js';

/** Lets a loop sleep until something rings. A ring while it is awake is kept for its next sleep. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  /** Returns early, without throwing, if the signal aborts. */
  async sleep(maxMs: number, signal?: AbortSignal): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    signal?.addEventListener('abort', this.ring);
    await new Promise<void>((wake) => {
      // Even a loop that is always rung must let signals and other callbacks in.
      const wakeSoon = (): void => void setImmediate(wake);
      this.#wake = wakeSoon;
      if (this.#rung || signal?.aborted) wakeSoon();
      else timer = setTimeout(wake, Math.max(maxMs, 0));
    });
    clearTimeout(timer);
    signal?.removeEventListener('abort', this.ring);
    this.#wake = undefined;
    this.#rung = false;
  }
}

/** How often a loop looks without being woken: notifications get lost, and a deadline sends none. */
export const SWEEP_MS = 1000;

/** For a loop that finds the same warnings each time round: passes on those that were not there last time. */
export function eachOnce(
  listener: ((message: string) => void) | undefined,
): (current: readonly string[]) => void {
  let previous: readonly string[] = [];
  return (current) => {
    for (const message of current) if (!previous.includes(message)) listener?.(message);
    previous = current;
  };
}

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

/** The calls that wait or keep running, so that disposing of the watcher can end them. */
export class Lifetimes {
  readonly #running = new Set<AbortController>();
  #isOver = false;

  /** `stop` aborts with `end`, with the caller's signal, or with `endAll`. */
  begin(signal: AbortSignal | undefined): { stop: AbortSignal; end(): void } {
    const own = new AbortController();
    if (this.#isOver) own.abort();
    this.#running.add(own);
    const end = (): void => {
      this.#running.delete(own);
      own.abort();
    };
    return { stop: signal ? AbortSignal.any([own.signal, signal]) : own.signal, end };
  }

  endAll(): void {
    this.#isOver = true;
    for (const call of this.#running) call.abort();
  }
}
