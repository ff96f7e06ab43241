interface Reading<Value> {
  readonly value: Promise<Value>;
  endsAtMs: number;
}

/** Readings by key, each kept while it is under way and for a time after that. A failure is not kept. */
export class Shared<Value> {
  readonly #lifeMs: number;
  readonly #readings = new Map<string, Reading<Value>>();

  constructor(lifeMs: number) {
    this.#lifeMs = lifeMs;
  }

  get(key: string, read: () => Promise<Value>): Promise<Value> {
    const startMs = performance.now();
    for (const [known, { endsAtMs }] of this.#readings) if (endsAtMs <= startMs) this.#readings.delete(known);
    const kept = this.#readings.get(key);
    if (kept) return kept.value;
    const reading = { value: read(), endsAtMs: Number.POSITIVE_INFINITY };
    reading.value.then(
      () => {
        const endMs = performance.now();
        // A slow reading rests for longer, so that an open page never keeps the machine busy.
        reading.endsAtMs = endMs + Math.max(this.#lifeMs, 2 * (endMs - startMs));
      },
      () => (reading.endsAtMs = 0),
    );
    this.#readings.set(key, reading);
    return reading.value;
  }
}
