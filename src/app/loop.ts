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
