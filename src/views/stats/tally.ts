import { assert } from '../../domain/errors.js';
import { nameKey } from '../../domain/input/names.js';
import { fingerprintOf } from '../../domain/ledger/fingerprint.js';
import { closeStatusFor, isSuccess } from '../../domain/ledger/vocabulary.js';
import { isStrike } from '../../domain/state/endings.js';
import type { AttemptResult } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { type CountedAttempt, type Figures, type Kind, Sums } from './figures.js';
import { NumberRows } from './number-rows.js';
import { rankSeries } from './rank-series.js';

export interface Statistics {
  total: Figures;
  /** Those with the most failures first. */
  agents: ({ agent: string | null } & Figures)[];
  series: ({ series: string; title: string | null } & Figures)[];
  series_omitted: number;
}

/** A series is known only by the `seq` at which its latest attempt began. */
export type Tallied = Omit<Statistics, 'series'> & { series: { lastSeq: number; figures: Figures }[] };

/**
 * Counts attempts, in any order. It keeps a row of numbers for each, and of a series only a fingerprint: among half
 * a million series, two share one in one ledger out of 30,000.
 */
export class Tally {
  readonly #since: string | null;
  /** By the `seq` at which each attempt began. */
  readonly #rows = new NumberRows();
  readonly #kinds: Kind[] = [];
  readonly #kindNumbers = new Map<string, number>();

  /** With `since`, an attempt that was dispatched earlier does not count. */
  constructor(since: string | null) {
    this.#since = since;
  }

  /** Counting an attempt again, as after an amended close, replaces its row. */
  count(attempt: AttemptResult): void {
    const { task } = attempt;
    if (this.#since !== null && task.attempt.dispatchedAt < this.#since) return;
    const { cost_usd, input_tokens, output_tokens } = task.attempt.usage ?? {};
    const kind = this.#numberOfKind(kindOf(attempt));
    const series = fingerprintOf(nameKey(task.series)).hash;
    this.#rows.set(task.attempt.startSeq, [
      kind,
      series,
      waitOf(task),
      cost_usd,
      input_tokens,
      output_tokens,
    ]);
  }

  statistics(maxSeries: number): Tallied {
    const total = new Sums();
    const agents = new Map<string, { agent: string | null; sums: Sums }>();
    const ranked = rankSeries(() => this.#attempts(), this.#rows.size, maxSeries);
    const series = new Map(ranked.worst.map((each) => [each, { lastSeq: 0, sums: new Sums() }]));
    for (const attempt of this.#attempts()) {
      const { agent = null } = attempt.kind;
      const key = nameKey(agent ?? '');
      const sums = agents.get(key)?.sums ?? new Sums();
      // The name as it was last written.
      agents.set(key, { agent, sums });
      const ofSeries = series.get(attempt.series);
      if (ofSeries) ofSeries.lastSeq = attempt.startSeq;
      for (const each of [total, sums, ofSeries?.sums]) each?.add(attempt);
    }
    return {
      total: total.figures(),
      agents: [...agents.values()]
        .map(({ agent, sums }) => ({ agent, ...sums.figures() }))
        .sort((a, b) => b.failures - a.failures || b.attempts - a.attempts),
      series: [...series.values()].map(({ lastSeq, sums }) => ({ lastSeq, figures: sums.figures() })),
      series_omitted: ranked.total - series.size,
    };
  }

  *#attempts(): Generator<CountedAttempt & { startSeq: number; series: number; failed: boolean }> {
    for (const [startSeq, row] of this.#rows) {
      const [number = 0, series = 0, waitedMs, cost_usd, input_tokens, output_tokens] = row;
      const kind = this.#kinds[number];
      assert(kind, 'each row has a kind');
      const usage = { cost_usd, input_tokens, output_tokens };
      yield { startSeq, kind, series, failed: isStrike(kind.outcome), waitedMs, usage };
    }
  }

  #numberOfKind(kind: Kind): number {
    const key = JSON.stringify(kind);
    const number = this.#kindNumbers.get(key) ?? this.#kinds.push(kind) - 1;
    this.#kindNumbers.set(key, number);
    return number;
  }
}

function kindOf({ task: { assignment, closure, review }, status, ending }: AttemptResult): Kind {
  // To the breakers a delivery is a success until it is blamed. Here it is none while its verdict holds it back.
  const isHeldBack = !closure && ending?.outcome === 'success' && review && !closeStatusFor(review.verdict);
  return {
    agent: assignment.agent,
    status,
    outcome: ending?.outcome === 'empty' || isHeldBack ? undefined : ending?.outcome,
    cause: ending?.cause,
    verified: closure && isSuccess(closure.status) ? closure.verified : undefined,
    isChecked: review ? review.basis === 'check' : assignment.check !== undefined,
    rejections: review?.rejections ?? [],
  };
}

/** From the result to the first close. */
function waitOf({ closure, worker: { seen } }: Task): number | undefined {
  if (!closure || !seen?.marker_at) return undefined;
  return Math.max(Date.parse(closure.firstAt ?? closure.at) - Date.parse(seen.marker_at), 0);
}
