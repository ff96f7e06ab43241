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
