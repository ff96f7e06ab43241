import type { EventOf } from '../ledger/events.js';
import { isSuccess } from '../ledger/vocabulary.js';
import type { EndedAttempt } from './advance.js';
import type { HoldHorizon } from './hold-horizon.js';
import { type KeyValueStore, StaleCache, Table } from './key-value-store.js';
import { keyOf, type OutcomeHistory, type Subject, subjectsOf, withEnding } from './outcome-history.js';

/** A digest of the failures and empty sources in the history of one agent or series. */
interface FailureSummary {
  readonly subject: Subject;
  readonly endings: number;
  /** The last of them, or the reset of a usage limit if that is later. */
  readonly lastMs: number;
  readonly hasEmpty: boolean;
}

/** The agents and series that their ended attempts may still hold. Those beyond `bound` have been dropped. */
export interface FailureSummaries {
  readonly list: readonly FailureSummary[];
  readonly bound: HoldHorizon;
}

const NO_HORIZON: HoldHorizon = {
  endingsOfSeries: 1,
  strikeSinceMs: Number.MIN_SAFE_INTEGER,
  emptySinceMs: Number.MIN_SAFE_INTEGER,
};

/** The outcome history of every agent and series. It knows no thresholds, so any policy can be applied to it. */
export class OutcomeHistories {
  readonly #histories: Table<OutcomeHistory>;
  readonly #summaries: Map<string, FailureSummary>;
  #bound: HoldHorizon;

  constructor(storage: KeyValueStore, { list, bound }: FailureSummaries = { list: [], bound: NO_HORIZON }) {
    this.#histories = new Table(storage, 'outcomes');
    this.#summaries = new Map(list.map((summary) => [keyOf(summary.subject), summary]));
    this.#bound = bound;
  }

  of(subject: Subject): OutcomeHistory {
    return this.#histories.get(keyOf(subject)) ?? { endings: [] };
  }

  storageKeyOf(subject: Subject): string {
    return this.#histories.keyOf(keyOf(subject));
  }

  mayBeHeld(horizon: HoldHorizon): Subject[] {
    if (!isWithin(horizon, this.#bound)) throw new StaleCache('was made for laxer breakers or a later time');
    return [...this.#summaries.values()].flatMap((each) => (mayStillHold(each, horizon) ? each.subject : []));
  }

  /** Drops the summaries beyond the horizon. Their histories stay in storage, for when a subject is asked about. */
  narrowTo(horizon: HoldHorizon): FailureSummaries {
    this.#bound = narrowest(this.#bound, horizon);
    for (const [key, summary] of this.#summaries)
      if (!mayStillHold(summary, horizon)) this.#summaries.delete(key);
    return { list: [...this.#summaries.values()], bound: this.#bound };
  }

  add({ task: attempt, ending }: EndedAttempt): void {
    if (!ending) return;
    for (const subject of subjectsOf(ending.agent, attempt.series)) {
      // An empty source says nothing about the agent.
      if (ending.outcome !== 'empty' || subject.kind === 'series')
        this.#set(subject, withEnding(this.of(subject), ending));
    }
    const diagnosed = attempt.assignment.diagnosis?.series;
    if (diagnosed !== undefined && attempt.closure && isSuccess(attempt.closure.status))
      this.#release({ kind: 'series', name: diagnosed }, attempt.id);
  }

  reset({ agent, series, seq, at }: EventOf<'reset'>): void {
    for (const subject of subjectsOf(agent, series)) this.#set(subject, { endings: [], reset: { seq, at } });
  }

  /** A diagnosis releases its own hold, and not one that came after it. */
  #release(series: Subject, diagnosis: string): void {
    const { endings, reset } = this.of(series);
    if (endings.some(({ empty }) => empty?.diagnosis === diagnosis))
      this.#set(series, { endings: endings.filter(({ empty }) => !empty), reset });
  }

  #set(subject: Subject, outcomes: OutcomeHistory): void {
    const key = keyOf(subject);
    this.#histories.set(key, outcomes);
    const summary = summaryOf(subject, outcomes);
    if (summary) this.#summaries.set(key, summary);
    else this.#summaries.delete(key);
  }
}

function summaryOf(subject: Subject, outcomes: OutcomeHistory): FailureSummary | undefined {
  const bad = outcomes.endings.filter(({ outcome }) => outcome !== 'success');
  if (bad.length === 0) return undefined;
  const times = bad
    .flatMap(({ at, empty, retryAt }) => [at, empty?.closedAt ?? retryAt ?? at])
    .map(Date.parse);
  const hasEmpty = bad.some(({ empty }) => empty);
  return { subject, endings: bad.length, lastMs: Math.max(...times), hasEmpty };
}

function mayStillHold({ subject, endings, lastMs, hasEmpty }: FailureSummary, horizon: HoldHorizon): boolean {
  const isRecent = lastMs >= horizon.strikeSinceMs || (hasEmpty && lastMs >= horizon.emptySinceMs);
  return isRecent && (subject.kind === 'agent' || endings >= horizon.endingsOfSeries);
}

function narrowest(a: HoldHorizon, b: HoldHorizon): HoldHorizon {
  return {
    endingsOfSeries: Math.max(a.endingsOfSeries, b.endingsOfSeries),
    strikeSinceMs: Math.max(a.strikeSinceMs, b.strikeSinceMs),
    emptySinceMs: Math.max(a.emptySinceMs, b.emptySinceMs),
  };
}

function isWithin(horizon: HoldHorizon, other: HoldHorizon): boolean {
  return (
    horizon.endingsOfSeries >= other.endingsOfSeries &&
    horizon.strikeSinceMs >= other.strikeSinceMs &&
    horizon.emptySinceMs >= other.emptySinceMs
  );
}
