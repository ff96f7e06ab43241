import { isStrike } from '../domain/admission/endings.js';
import { nameKey } from '../domain/input/names.js';
import type { AttemptResult } from '../domain/ledger/advance.js';
import { type KeyValueStore, Table } from '../domain/ledger/key-value-store.js';
import { type CloseStatus, type FailureKind, isSuccess } from '../domain/ledger/vocabulary.js';
import { readable, titleBehindSeries } from '../domain/tasks/series.js';
import type { DatedTitle, Task } from '../domain/tasks/task.js';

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

/** The fields that many attempts have in common. Equal ones share one object, to save memory. */
interface Kind {
  readonly agent: string | undefined;
  readonly status: keyof Figures['outcomes'];
  readonly outcome: 'success' | FailureKind | undefined;
  readonly cause: string | undefined;
  readonly verified: boolean | undefined;
}

/** What is kept in memory of one attempt. Series' names and titles are in the `KeyValueStore`. */
interface Entry {
  readonly startSeq: number;
  readonly kind: Kind;
  readonly series: number;
  readonly waitedMs: number | undefined;
}

interface Label {
  readonly series: string;
  readonly named: DatedTitle | undefined;
}

export class Tally {
  /** By the `seq` at which each attempt began. */
  readonly #entries = new Map<number, Entry>();
  readonly #reasons = new Map<number, string[]>();
  readonly #kinds = new Map<string, Kind>();
  readonly #seriesNumbers: Table<number>;
  readonly #labels: Table<Label>;
  #seriesCount = 0;

  constructor(storage: KeyValueStore) {
    this.#seriesNumbers = new Table(storage, 'series');
    this.#labels = new Table(storage, 'label');
  }

  /** Counting an attempt again, as after an amended close, replaces its entry. */
  count({ task, status, ending }: AttemptResult): void {
    const { closure, startSeq, seen } = task;
    const outcome = ending?.outcome;
    const waitedMs =
      closure && seen?.marker_at ? Date.parse(closure.at) - Date.parse(seen.marker_at) : undefined;
    this.#entries.set(startSeq, {
      startSeq,
      kind: this.#shared({
        agent: task.assignment.agent,
        status,
        outcome: outcome === 'empty' ? undefined : outcome,
        cause: ending?.cause,
        verified: closure && isSuccess(closure.status) ? closure.verified : undefined,
      }),
      series: this.#seriesOf(task),
      waitedMs: this.#entries.get(startSeq)?.waitedMs ?? (waitedMs && Math.max(waitedMs, 0)),
    });
  }

  noteRejection({ startSeq }: Task, codes: readonly string[]): void {
    this.#reasons.set(startSeq, [...(this.#reasons.get(startSeq) ?? []), ...new Set(codes)]);
  }

  statistics(maxSeries: number): Statistics {
    const all = [...this.#entries.values()];
    const names = [...new Set([...this.#kinds.values()].map(({ agent }) => nameKey(agent ?? '')))];
    const agents = worstGroups(all, names.length, ({ kind }) => names.indexOf(nameKey(kind.agent ?? '')));
    const series = worstGroups(all, this.#seriesCount, (entry) => entry.series, maxSeries);
    return {
      total: this.#figuresOf(all),
      agents: agents.groups.map((group) => ({
        agent: group.at(-1)?.kind.agent ?? null,
        ...this.#figuresOf(group),
      })),
      series: series.groups.flatMap((group) => {
        const label = this.#labels.get(String(group[0]?.series));
        if (!label) return [];
        const title = label.named ? readable(label.series, label.named) : null;
        return { series: label.series, title, ...this.#figuresOf(group) };
      }),
      series_omitted: series.omitted,
    };
  }

  #shared(kind: Kind): Kind {
    const key = `${kind.status} ${kind.outcome} ${kind.cause} ${kind.verified} ${kind.agent ?? ''}`;
    if (!this.#kinds.has(key)) this.#kinds.set(key, kind);
    return this.#kinds.get(key) ?? kind;
  }

  #seriesOf(task: Task): number {
    const name = nameKey(task.series);
    const number = this.#seriesNumbers.get(name) ?? this.#seriesCount++;
    this.#seriesNumbers.set(name, number);
    this.#labels.set(String(number), { series: task.series, named: titleBehindSeries(task) });
    return number;
  }

  #figuresOf(entries: readonly Entry[]): Figures {
    const kinds = entries.flatMap(({ kind: { outcome } }) => (isStrike(outcome) ? outcome : []));
    const successes = entries.filter(({ kind }) => kind.outcome === 'success').length;
    const sample_size = successes + kinds.length;
    const verified = entries.flatMap(({ kind }) => kind.verified ?? []);
    const waits = Float64Array.from(entries.flatMap(({ waitedMs }) => waitedMs ?? [])).sort();
    const percentile = (share: number): number => waits[Math.ceil(waits.length * share) - 1] ?? 0;
    return {
      attempts: entries.length,
      outcomes: countsOf(entries.map(({ kind }) => kind.status)),
      successes,
      failures: kinds.length,
      failure_kinds: countsOf(kinds),
      failure_causes: countsOf(entries.flatMap(({ kind }) => kind.cause ?? [])),
      failure_rate: shareOf(kinds.length, sample_size),
      sample_size,
      small_sample: sample_size < SMALL_SAMPLE,
      verified_share: shareOf(verified.filter(Boolean).length, verified.length),
      rejection_reasons: countsOf(entries.flatMap(({ startSeq }) => this.#reasons.get(startSeq) ?? [])),
      result_to_close:
        waits.length === 0
          ? null
          : { median_ms: percentile(0.5), p90_ms: percentile(0.9), sample_size: waits.length },
    };
  }
}

/** Groups are numbered from 0 to below `count`. Those with the most failures come first, then the largest. */
function worstGroups(
  entries: readonly Entry[],
  count: number,
  groupOf: (entry: Entry) => number,
  most = count,
): { groups: Entry[][]; omitted: number } {
  const [sizes, failures] = [new Uint32Array(count), new Uint32Array(count)];
  for (const entry of entries) {
    const group = groupOf(entry);
    sizes[group] = (sizes[group] ?? 0) + 1;
    failures[group] = (failures[group] ?? 0) + Number(isStrike(entry.kind.outcome));
  }
  const ranked = [...sizes.keys()]
    .filter((group) => sizes[group])
    .sort((a, b) => (failures[b] ?? 0) - (failures[a] ?? 0) || (sizes[b] ?? 0) - (sizes[a] ?? 0));
  const members = new Map(ranked.slice(0, most).map((group): [number, Entry[]] => [group, []]));
  for (const entry of entries) members.get(groupOf(entry))?.push(entry);
  return { groups: [...members.values()], omitted: ranked.length - members.size };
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
