import { isStrike } from '../../domain/admission/endings.js';
import { assert } from '../../domain/errors.js';
import { nameKey } from '../../domain/input/names.js';
import type { AttemptResult } from '../../domain/ledger/attempt-result.js';
import { type KeyValueStore, Table } from '../../domain/ledger/key-value-store.js';
import { isSuccess } from '../../domain/ledger/vocabulary.js';
import { readable, titleBehindSeries } from '../../domain/tasks/series.js';
import type { DatedTitle, Task } from '../../domain/tasks/task.js';
import { type CountedAttempt, type Figures, type Kind, Sums } from './figures.js';
import { NumberRows } from './number-rows.js';

export interface Statistics {
  total: Figures;
  /** Those with the most failures first. */
  agents: ({ agent: string | null } & Figures)[];
  series: ({ series: string; title: string | null } & Figures)[];
  series_omitted: number;
}

interface Label {
  readonly series: string;
  readonly named: DatedTitle | undefined;
}

const CELLS_OF_AN_ATTEMPT = 6;

/** Counts attempts, in any order. It keeps a row of numbers for each; the series' names are in the `KeyValueStore`. */
export class Tally {
  readonly #since: string | null;
  /** By the `seq` at which each attempt began. */
  readonly #rows = new NumberRows(CELLS_OF_AN_ATTEMPT);
  readonly #kinds: Kind[] = [];
  readonly #kindNumbers = new Map<string, number>();
  readonly #seriesNumbers: Table<number>;
  readonly #labels: Table<Label>;
  #seriesCount = 0;

  /** With `since`, an attempt that was dispatched earlier does not count. */
  constructor(storage: KeyValueStore, since: string | null) {
    this.#since = since;
    this.#seriesNumbers = new Table(storage, 'series');
    this.#labels = new Table(storage, 'label');
  }

  /** Counting an attempt again, as after an amended close, replaces its row. */
  count(attempt: AttemptResult): void {
    const { task } = attempt;
    if (this.#since !== null && task.dispatchedAt < this.#since) return;
    const { cost_usd, input_tokens, output_tokens } = task.usage ?? {};
    const kind = this.#numberOfKind(kindOf(attempt));
    const series = this.#numberOfSeries(task);
    this.#rows.set(task.startSeq, [kind, series, waitOf(task), cost_usd, input_tokens, output_tokens]);
  }

  statistics(maxSeries: number): Statistics {
    const total = new Sums();
    const agents = new Map<string, { agent: string | null; sums: Sums }>();
    const ranked = this.#rankedSeries();
    const series = new Map(ranked.slice(0, maxSeries).map((number) => [number, new Sums()]));
    for (const attempt of this.#attempts()) {
      const { agent = null } = attempt.kind;
      const key = nameKey(agent ?? '');
      const sums = agents.get(key)?.sums ?? new Sums();
      // The name as it was last written.
      agents.set(key, { agent, sums });
      for (const each of [total, sums, series.get(attempt.series)]) each?.add(attempt);
    }
    return {
      total: total.figures(),
      agents: [...agents.values()]
        .map(({ agent, sums }) => ({ agent, ...sums.figures() }))
        .sort((a, b) => b.failures - a.failures || b.attempts - a.attempts),
      series: [...series].map(([number, sums]) => ({ ...this.#nameOfSeries(number), ...sums.figures() })),
      series_omitted: ranked.length - series.size,
    };
  }

  *#attempts(): Generator<CountedAttempt & { series: number }> {
    for (const [number = 0, series = 0, waitedMs, cost_usd, input_tokens, output_tokens] of this.#rows) {
      const kind = this.#kinds[number];
      assert(kind, 'each row has a kind');
      yield { kind, series, waitedMs, usage: { cost_usd, input_tokens, output_tokens } };
    }
  }

  /** Those with the most failures first, then the largest, then the oldest. */
  #rankedSeries(): number[] {
    const [sizes, failures] = [new Uint32Array(this.#seriesCount), new Uint32Array(this.#seriesCount)];
    const oldestFirst: number[] = [];
    for (const { series, kind } of this.#attempts()) {
      if (sizes[series] === 0) oldestFirst.push(series);
      sizes[series] = (sizes[series] ?? 0) + 1;
      failures[series] = (failures[series] ?? 0) + Number(isStrike(kind.outcome));
    }
    return oldestFirst.sort(
      (a, b) => (failures[b] ?? 0) - (failures[a] ?? 0) || (sizes[b] ?? 0) - (sizes[a] ?? 0),
    );
  }

  #numberOfKind(kind: Kind): number {
    const key = JSON.stringify(kind);
    const number = this.#kindNumbers.get(key) ?? this.#kinds.push(kind) - 1;
    this.#kindNumbers.set(key, number);
    return number;
  }

  #numberOfSeries(task: Task): number {
    const name = nameKey(task.series);
    const number = this.#seriesNumbers.get(name) ?? this.#seriesCount++;
    this.#seriesNumbers.set(name, number);
    this.#labels.set(String(number), { series: task.series, named: titleBehindSeries(task) });
    return number;
  }

  #nameOfSeries(number: number): { series: string; title: string | null } {
    const label = this.#labels.get(String(number));
    assert(label, 'each series has a label');
    return { series: label.series, title: label.named ? readable(label.series, label.named) : null };
  }
}

function kindOf({ task: { assignment, closure, rejections = [] }, status, ending }: AttemptResult): Kind {
  return {
    agent: assignment.agent,
    status,
    outcome: ending?.outcome === 'empty' ? undefined : ending?.outcome,
    cause: ending?.cause,
    verified: closure && isSuccess(closure.status) ? closure.verified : undefined,
    rejections,
  };
}

/** From the result to the first close. */
function waitOf({ closure, seen }: Task): number | undefined {
  if (!closure || !seen?.marker_at) return undefined;
  return Math.max(Date.parse(closure.firstAt ?? closure.at) - Date.parse(seen.marker_at), 0);
}
