import type { Thresholds } from '../config/policy.js';
import type { BreakerRule } from '../ledger/vocabulary.js';
import { type Ending, effectsOf } from '../state/endings.js';
import { type Subject, sinceLast } from '../state/outcome-history.js';

type StreakRule = Exclude<BreakerRule, 'max_running' | 'max_cost'>;

/** A rule that has tripped and that no success has cleared. */
export interface Trip {
  readonly rule: StreakRule;
  readonly causes: readonly Ending[];
  /** When the wait began, and when it is over. After that, one probe at a time is let in. */
  readonly sinceMs: number;
  readonly untilMs: number;
  /** The failure that set the wait on its own: a usage limit, or a refused login. */
  readonly decisive?: Ending;
}

interface Rule {
  readonly name: StreakRule;
  /** The part of a streak that the rule looks at. Without it, the whole. */
  heeds?(streak: readonly Ending[]): readonly Ending[];
  /** Whether the ending at this place in the streak is one of those that the rule counts. */
  counts(ending: Ending, index: number, streak: readonly Ending[]): boolean;
  /** Of the endings counted so far, those that trip the rule. */
  trips(counted: readonly Ending[]): readonly Ending[] | undefined;
  /** Whether one such ending is enough. */
  tripsAlone?(ending: Ending): boolean;
  /** Whether a probe that ends like this, although the rule does not count it, has failed. */
  failsProbe(ending: Ending): boolean;
  waitMs(failedProbes: number): number;
}

/** `streak` is a subject's endings since its last success. */
export function tripsOf(kind: Subject['kind'], streak: readonly Ending[], thresholds: Thresholds): Trip[] {
  const rules = kind === 'agent' ? [agentInfra, agentEvidence] : [seriesFailing, seriesZeroSource];
  return rules.flatMap((rule) => tripOf(rule(thresholds), streak) ?? []);
}

function tripOf(rule: Rule, wholeStreak: readonly Ending[]): Trip | undefined {
  const streak = rule.heeds?.(wholeStreak) ?? wholeStreak;
  let trip: Trip | undefined;
  let failedProbes = 0;
  const counted: Ending[] = [];
  for (const [index, ending] of streak.entries()) {
    const wasProbe = trip !== undefined && Date.parse(ending.startedAt) >= trip.untilMs;
    if (!rule.counts(ending, index, streak) && !(wasProbe && rule.failsProbe(ending))) continue;
    counted.push(ending);
    failedProbes += Number(wasProbe);
    const decisive = rule.tripsAlone?.(ending) ? ending : undefined;
    const causes = trip || decisive ? [...(trip?.causes ?? []), ending] : rule.trips(counted);
    if (!causes) continue;
    const sinceMs = Date.parse(ending.empty?.closedAt ?? ending.at);
    const resetMs = Date.parse(decisive?.retryAt ?? '');
    const untilMs = resetMs > sinceMs ? resetMs : sinceMs + rule.waitMs(failedProbes);
    // Work that was under way may fail after a usage limit was reached, and must not cut that wait short.
    const staysAsItIs = trip?.decisive?.retryAt !== undefined && !decisive?.retryAt && trip.untilMs > untilMs;
    trip =
      trip && staysAsItIs ? { ...trip, causes } : { rule: rule.name, causes, sinceMs, untilMs, decisive };
  }
  return trip;
}

function agentInfra({ agent_infra, transient_from }: Thresholds): Rule {
  const isTransient = (ending: Ending): boolean => ending.outcome === 'transient';
  const counts: Rule['counts'] = (ending, index, streak) =>
    ending.outcome === 'infra' ||
    holdsAgent(ending) ||
    (index + 1 >= transient_from && streak.slice(index + 1 - transient_from, index + 1).every(isTransient));
  return {
    ...strikesInWindow('agent_infra', agent_infra, counts),
    heeds: (streak) => sinceLast(showsAgentRuns, streak).filter(isAgainstAgent),
    tripsAlone: holdsAgent,
  };
}

function agentEvidence({ agent_evidence }: Thresholds): Rule {
  return {
    ...strikesInWindow('agent_evidence', agent_evidence, ({ outcome }) => outcome === 'evidence'),
    heeds: (streak) => streak.filter(isAgainstAgent),
  };
}

function strikesInWindow(name: StreakRule, limits: Thresholds['agent_infra'], counts: Rule['counts']): Rule {
  const { strikes, window, wait } = limits;
  return {
    name,
    counts,
    trips(counted) {
      const [first, last] = [counted.at(-strikes), counted.at(-1)];
      if (!first || !last) return undefined;
      return Date.parse(last.at) - Date.parse(first.at) <= window ? counted.slice(-strikes) : undefined;
    },
    failsProbe: isAgainstAgent,
    waitMs: () => wait,
  };
}

function seriesFailing({ series_failing: { strikes, wait, max_wait } }: Thresholds): Rule {
  return {
    name: 'series_failing',
    counts: isStrikeOfSeries,
    trips: (counted) => (counted.length >= strikes ? [...counted] : undefined),
    failsProbe: isStrikeOfSeries,
    waitMs: (failedProbes) => Math.min(wait * 2 ** failedProbes, Math.max(wait, max_wait)),
  };
}

function seriesZeroSource({ series_zero_source: { closes, apart, wait } }: Thresholds): Rule {
  const areApart = (earlier: string, later: string): boolean =>
    Math.abs(Date.parse(later) - Date.parse(earlier)) >= apart || utcDayOf(earlier) !== utcDayOf(later);
  // The reports' dates count as well as the closes', because a week's reports may all be judged in one minute.
  const isNewLook = (earlier: Ending | undefined, later: Ending): boolean =>
    !earlier?.empty ||
    areApart(earlier.at, later.at) ||
    areApart(earlier.empty.closedAt, later.empty?.closedAt ?? later.at);
  return {
    name: 'series_zero_source',
    counts: ({ outcome }) => outcome === 'empty',
    trips(counted) {
      const looks: Ending[] = [];
      for (const ending of counted) if (isNewLook(looks.at(-1), ending)) looks.push(ending);
      return looks.length >= closes ? [...counted] : undefined;
    },
    failsProbe: isStrikeOfSeries,
    waitMs: () => wait,
  };
}

/** Not the local day, or hosts in two zones would disagree about one hold. */
function utcDayOf(ledgerTime: string): string {
  return ledgerTime.slice(0, 'YYYY-MM-DD'.length);
}

function isStrikeOfSeries(ending: Ending): boolean {
  return effectsOf(ending)?.series === 'strike';
}

function isAgainstAgent(ending: Ending): boolean {
  return effectsOf(ending)?.agent === 'strike' || holdsAgent(ending);
}

function holdsAgent(ending: Ending): boolean {
  return effectsOf(ending)?.agent === 'held';
}

function showsAgentRuns(ending: Ending): boolean {
  return effectsOf(ending)?.agent === 'runs';
}
