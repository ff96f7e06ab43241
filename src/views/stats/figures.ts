import type { Usage } from '../../domain/ledger/events.js';
import type { CloseStatus, FailureKind } from '../../domain/ledger/vocabulary.js';
import { isStrike } from '../../domain/state/endings.js';
import { addUsage } from '../../domain/tasks/usage.js';

/** Figures over a set of attempts. Rates are shares from 0 to 1, and null where there is nothing to go on. */
export interface Figures {
  attempts: number;
  /** By close status. `superseded` attempts were ended by the next one, and never closed. */
  outcomes: Partial<Record<CloseStatus | 'open' | 'superseded', number>>;
  /** As the breakers count them, so with the open attempts that have delivered or failed. */
  successes: number;
  failures: number;
  failure_kinds: Partial<Record<FailureKind, number>>;
  /** Of the failures that the breakers count by their cause. */
  failure_causes: Record<string, number>;
  failure_rate: number | null;
  /** The successes and failures behind that rate. */
  sample_size: number;
  /** There are too few of them for the rate to mean much. */
  small_sample: boolean;
  /** Of the attempts closed as a success, those that the gate bore out. */
  verified_share: number | null;
  /** Likewise, those that a check bore out, and not only the worker's own test or word. */
  checked_share: number | null;
  /** How many `rejected` or `failed` verdicts gave each reason code. */
  rejection_reasons: Record<string, number>;
  result_to_close: { median_ms: number; p90_ms: number; sample_size: number } | null;
  /** The sums of what the agent clients reported under `run`. Null if no attempt has the figure. */
  cost_usd: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  /** How many attempts those sums lack. */
  attempts_without_cost: number;
  attempts_without_tokens: number;
}

export const SMALL_SAMPLE = 10;

/** The facts that many attempts have in common. */
export interface Kind {
  readonly agent: string | undefined;
  readonly status: keyof Figures['outcomes'];
  readonly outcome: 'success' | FailureKind | undefined;
  readonly cause: string | undefined;
  readonly verified: boolean | undefined;
  readonly isChecked: boolean;
  readonly rejections: readonly string[];
}

export interface CountedAttempt {
  readonly kind: Kind;
  readonly waitedMs: number | undefined;
  readonly usage: Usage;
}

/** Adds attempts up to their figures. */
export class Sums {
  readonly #countsByKind = new Map<Kind, number>();
  /** Off the heap, since there may be one for each attempt of a long history. */
  #waitsMs = new Float64Array(1);
  #waits = 0;
  #usage: Usage | undefined;
  #withoutCost = 0;
  #withoutTokens = 0;

  add({ kind, waitedMs, usage }: CountedAttempt): void {
    this.#countsByKind.set(kind, (this.#countsByKind.get(kind) ?? 0) + 1);
    if (waitedMs !== undefined) this.#noteWait(waitedMs);
    this.#usage = addUsage(this.#usage, usage);
    this.#withoutCost += Number(usage.cost_usd === undefined);
    this.#withoutTokens += Number(usage.input_tokens === undefined || usage.output_tokens === undefined);
  }

  figures(): Figures {
    const successes = this.#count(({ outcome }) => outcome === 'success');
    const failures = this.#count(({ outcome }) => isStrike(outcome));
    const closedWell = this.#count(({ verified }) => verified !== undefined);
    const sample_size = successes + failures;
    return {
      attempts: this.#count(() => true),
      outcomes: this.#countBy(({ status }) => status),
      successes,
      failures,
      failure_kinds: this.#countBy(({ outcome }) => (isStrike(outcome) ? outcome : [])),
      failure_causes: this.#countBy(({ cause }) => cause ?? []),
      failure_rate: shareOf(failures, sample_size),
      sample_size,
      small_sample: sample_size < SMALL_SAMPLE,
      verified_share: shareOf(
        this.#count(({ verified }) => verified === true),
        closedWell,
      ),
      checked_share: shareOf(
        this.#count(({ verified, isChecked }) => verified === true && isChecked),
        closedWell,
      ),
      rejection_reasons: this.#countBy(({ rejections }) => rejections),
      result_to_close: percentilesOf(this.#waitsMs.subarray(0, this.#waits).sort()),
      cost_usd: this.#usage?.cost_usd ?? null,
      input_tokens: this.#usage?.input_tokens ?? null,
      output_tokens: this.#usage?.output_tokens ?? null,
      attempts_without_cost: this.#withoutCost,
      attempts_without_tokens: this.#withoutTokens,
    };
  }

  #noteWait(ms: number): void {
    if (this.#waits === this.#waitsMs.length) {
      const full = this.#waitsMs;
      this.#waitsMs = new Float64Array(2 * full.length);
      this.#waitsMs.set(full);
    }
    this.#waitsMs[this.#waits++] = ms;
  }

  #count(passes: (kind: Kind) => boolean): number {
    return [...this.#countsByKind].reduce((sum, [kind, count]) => (passes(kind) ? sum + count : sum), 0);
  }

  /** The most frequent first. */
  #countBy(wordsOf: (kind: Kind) => string | readonly string[]): Record<string, number> {
    const counts = new Map<string, number>();
    for (const [kind, count] of this.#countsByKind)
      for (const word of [wordsOf(kind)].flat()) counts.set(word, (counts.get(word) ?? 0) + count);
    return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a));
  }
}

function percentilesOf(sorted: Float64Array): Figures['result_to_close'] {
  if (sorted.length === 0) return null;
  const percentile = (share: number): number => sorted[Math.ceil(sorted.length * share) - 1] ?? 0;
  return { median_ms: percentile(0.5), p90_ms: percentile(0.9), sample_size: sorted.length };
}

function shareOf(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}
