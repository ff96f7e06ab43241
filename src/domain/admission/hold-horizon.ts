import type { Policy } from '../config/config.js';
import type { OutcomeHistory, Subject } from './outcome-history.js';
import { thresholdsFor } from './policy.js';

/** A digest of the failures and empty sources in the history of one agent or series. */
export interface FailureSummary {
  readonly subject: Subject;
  readonly endings: number;
  readonly lastMs: number;
  readonly hasEmpty: boolean;
}

/**
 * How recent and how many failures must be to hold an agent or series that has no open task. Most tasks are a series
 * of their own, so without this cut-off every failure in the ledger would be looked at for ever.
 */
export interface HoldHorizon {
  readonly endingsOfSeries: number;
  readonly strikeSinceMs: number;
  readonly emptySinceMs: number;
}

export const NO_HORIZON: HoldHorizon = {
  endingsOfSeries: 1,
  strikeSinceMs: Number.MIN_SAFE_INTEGER,
  emptySinceMs: Number.MIN_SAFE_INTEGER,
};

export function summaryOf(subject: Subject, outcomes: OutcomeHistory): FailureSummary | undefined {
  const bad = outcomes.endings.filter(({ outcome }) => outcome !== 'success');
  if (bad.length === 0) return undefined;
  const times = bad.flatMap(({ at, empty }) => [at, empty?.closedAt ?? at]).map(Date.parse);
  const hasEmpty = bad.some(({ empty }) => empty);
  return { subject, endings: bad.length, lastMs: Math.max(...times), hasEmpty };
}

export function horizonOf(policy: Policy, nowMs: number): HoldHorizon {
  const all = [undefined, ...Object.keys(policy.breakers.agents)].map((agent) =>
    thresholdsFor(policy, agent),
  );
  const counts = all.flatMap((each) => [each.series_failing.strikes, each.series_zero_source.closes]);
  const waits = all.flatMap(({ agent_infra, agent_evidence, series_failing: { wait, max_wait } }) => [
    agent_infra.wait,
    agent_evidence.wait,
    wait,
    max_wait,
  ]);
  return {
    endingsOfSeries: Math.min(...counts),
    strikeSinceMs: nowMs - Math.max(...waits),
    emptySinceMs: nowMs - Math.max(...all.map((each) => each.series_zero_source.wait)),
  };
}

export function mayStillHold(
  { subject, endings, lastMs, hasEmpty }: FailureSummary,
  horizon: HoldHorizon,
): boolean {
  const isRecent = lastMs >= horizon.strikeSinceMs || (hasEmpty && lastMs >= horizon.emptySinceMs);
  return isRecent && (subject.kind === 'agent' || endings >= horizon.endingsOfSeries);
}

export function narrowest(a: HoldHorizon, b: HoldHorizon): HoldHorizon {
  return {
    endingsOfSeries: Math.max(a.endingsOfSeries, b.endingsOfSeries),
    strikeSinceMs: Math.max(a.strikeSinceMs, b.strikeSinceMs),
    emptySinceMs: Math.max(a.emptySinceMs, b.emptySinceMs),
  };
}

export function isWithin(horizon: HoldHorizon, other: HoldHorizon): boolean {
  return (
    horizon.endingsOfSeries >= other.endingsOfSeries &&
    horizon.strikeSinceMs >= other.strikeSinceMs &&
    horizon.emptySinceMs >= other.emptySinceMs
  );
}
