import { endingOf, isStrike } from '../domain/admission/endings.js';
import { titleOf } from '../domain/admission/hold.js';
import { foldName } from '../domain/admission/series.js';
import type { CloseStatus, FailureKind, Sighting } from '../domain/events.js';
import type { Task } from '../domain/task.js';
import { isSuccess } from '../domain/verdicts.js';

/** Figures over a set of attempts. Rates are shares from 0 to 1, and null where there is nothing to go on. */
export interface Figures {
  attempts: number;
  /** By close status. `superseded` attempts were ended by the next one, and never closed. */
  outcomes: Partial<Record<CloseStatus | 'open' | 'superseded', number>>;
  /** As the breakers count them, so with the open attempts that have delivered or failed. */
  successes: number;
  failures: number;
  failure_kinds: Partial<Record<FailureKind, number>>;
  failure_rate: number | null;
  /** The successes and failures behind that rate. */
  sample_size: number;
  /** There are too few of them for the rate to mean much. */
  small_sample: boolean;
  /** Of the attempts closed as a success, those that the gate bore out. */
  verified_share: number | null;
  /** How many `rejected` or `failed` verdicts gave each reason code. */
  rejection_reasons: Record<string, number>;
  result_to_close: { median_ms: number; p90_ms: number; sample_size: number } | null;
}

export interface Statistics {
  total: Figures;
  /** Those with the most failures first. */
  agents: ({ agent: string | null } & Figures)[];
  series: ({ series: string; title: string | null } & Figures)[];
  series_omitted: number;
}

export const SMALL_SAMPLE = 10;

/** All that is kept of one attempt, so that a long history fits in memory. */
interface Entry {
  readonly agent: string | undefined;
  readonly series: string;
  readonly title: string | undefined;
  readonly status: keyof Figures['outcomes'];
  readonly outcome: 'success' | FailureKind | undefined;
  readonly verified: boolean | undefined;
  readonly waitedMs: number | undefined;
}

export class Tally {
  /** By the `seq` at which each attempt began. */
  readonly #entries = new Map<number, Entry>();
  readonly #reasons = new Map<number, string[]>();

  /** An attempt that was counted before, as an amended close is, is counted anew. */
  count(task: Task, status: Entry['status'], seen: Sighting | undefined): void {
    const { closure, startSeq } = task;
    const outcome = endingOf(task, seen)?.outcome;
    const waitedMs =
      closure && seen?.marker_at ? Date.parse(closure.at) - Date.parse(seen.marker_at) : undefined;
    this.#entries.set(startSeq, {
      agent: task.assignment.agent,
      series: task.series,
      title: titleOf(task.series, task),
      status,
      outcome: outcome === 'empty' ? undefined : outcome,
      verified: closure && isSuccess(closure.status) ? closure.verified : undefined,
      waitedMs: this.#entries.get(startSeq)?.waitedMs ?? (waitedMs && Math.max(waitedMs, 0)),
    });
  }

  noteRejection({ startSeq }: Task, codes: readonly string[]): void {
    this.#reasons.set(startSeq, [...(this.#reasons.get(startSeq) ?? []), ...new Set(codes)]);
  }

  statistics(maxSeries: number): Statistics {
    const series = this.#groupedBy((entry) => entry.series);
    const last = (group: readonly number[]): Entry | undefined => this.#entries.get(group.at(-1) ?? 0);
    return {
      total: this.#figuresOf([...this.#entries.keys()]),
      agents: this.#groupedBy(({ agent }) => agent ?? '').map((group) => ({
        agent: last(group)?.agent ?? null,
        ...this.#figuresOf(group),
      })),
      series: series.slice(0, maxSeries).map((group) => ({
        series: last(group)?.series ?? '',
        title: last(group)?.title ?? null,
        ...this.#figuresOf(group),
      })),
      series_omitted: Math.max(series.length - maxSeries, 0),
    };
  }

  #groupedBy(nameOf: (entry: Entry) => string): number[][] {
    const groups = new Map<string, { members: number[]; failures: number }>();
    for (const [startSeq, entry] of this.#entries) {
      const key = foldName(nameOf(entry));
      const group = groups.get(key) ?? { members: [], failures: 0 };
      group.members.push(startSeq);
      group.failures += Number(isStrike(entry.outcome));
      groups.set(key, group);
    }
    return [...groups.values()]
      .sort((a, b) => b.failures - a.failures || b.members.length - a.members.length)
      .map(({ members }) => members);
  }

  #figuresOf(group: readonly number[]): Figures {
    const entries = group.flatMap((startSeq) => this.#entries.get(startSeq) ?? []);
    const kinds = entries.flatMap(({ outcome }) => (isStrike(outcome) ? outcome : []));
    const successes = entries.filter(({ outcome }) => outcome === 'success').length;
    const sample_size = successes + kinds.length;
    const verified = entries.flatMap((entry) => entry.verified ?? []);
    const waits = Float64Array.from(entries.flatMap(({ waitedMs }) => waitedMs ?? [])).sort();
    const percentile = (share: number): number => waits[Math.ceil(waits.length * share) - 1] ?? 0;
    return {
      attempts: entries.length,
      outcomes: countsOf(entries.map(({ status }) => status)),
      successes,
      failures: kinds.length,
      failure_kinds: countsOf(kinds),
      failure_rate: shareOf(kinds.length, sample_size),
      sample_size,
      small_sample: sample_size < SMALL_SAMPLE,
      verified_share: shareOf(verified.filter(Boolean).length, verified.length),
      rejection_reasons: countsOf(group.flatMap((startSeq) => this.#reasons.get(startSeq) ?? [])),
      result_to_close:
        waits.length === 0
          ? null
          : { median_ms: percentile(0.5), p90_ms: percentile(0.9), sample_size: waits.length },
    };
  }
}

function shareOf(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** The most frequent first. */
function countsOf(words: readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a));
}
