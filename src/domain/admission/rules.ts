import type { BreakerRule } from '../ledger/vocabulary.js';
import { type Ending, isStrike } from './endings.js';
import type { Subject } from './outcome-history.js';
import type { Thresholds } from './policy.js';

/** A rule that has tripped and that no success has cleared. */
export interface Trip {
  readonly rule: BreakerRule;
  readonly causes: readonly Ending[];
  /** When the wait began, and when it is over. After that, one probe at a time is let in. */
  readonly sinceMs: number;
  readonly untilMs: number;
}

interface Rule {
  readonly name: BreakerRule;
  /** Whether the ending at this place in the streak is one of those that the rule counts. */
  counts(ending: Ending, index: number, streak: readonly Ending[]): boolean;
  /** Of the endings counted so far, those that trip the rule. */
  trips(counted: readonly Ending[]): readonly Ending[] | undefined;
  /** Whether a probe that ends like this, although the rule does not count it, has failed. */
  failsProbe(ending: Ending): boolean;
  waitMs(failedProbes: number): number;
}

/** `streak` is a subject's endings since its last success. */
export function tripsOf(kind: Subject['kind'], streak: readonly Ending[], thresholds: Thresholds): Trip[] {
  const rules = kind === 'agent' ? [agentInfra, agentEvidence] : [seriesFailing, seriesZeroSource];
  return rules.flatMap((rule) => tripOf(rule(thresholds), streak) ?? []);
}

function tripOf(rule: Rule, streak: readonly Ending[]): Trip | undefined {
  let trip: Trip | undefined;
  let failedProbes = 0;
  const counted: Ending[] = [];
  for (const [index, ending] of streak.entries()) {
    const wasProbe = trip !== undefined && Date.parse(ending.startedAt) >= trip.untilMs;
    if (!rule.counts(ending, index, streak) && !(wasProbe && rule.failsProbe(ending))) continue;
    counted.push(ending);
    failedProbes += Number(wasProbe);
    const causes = trip ? [...trip.causes, ending] : rule.trips(counted);
    const sinceMs = Date.parse(ending.empty?.closedAt ?? ending.at);
    if (causes) trip = { rule: rule.name, causes, sinceMs, untilMs: sinceMs + rule.waitMs(failedProbes) };
  }
  return trip;
}

function agentInfra({ agent_infra, transient_from }: Thresholds): Rule {
  const isTransient = (ending: Ending): boolean => ending.outcome === 'transient';
  const counts: Rule['counts'] = (ending, index, streak) =>
    ending.outcome === 'infra' ||
    (index + 1 >= transient_from && streak.slice(index + 1 - transient_from, index + 1).every(isTransient));
  return strikesInWindow('agent_infra', agent_infra, counts);
}

function agentEvidence({ agent_evidence }: Thresholds): Rule {
  return strikesInWindow('agent_evidence', agent_evidence, ({ outcome }) => outcome === 'evidence');
}

function strikesInWindow(name: BreakerRule, limits: Thresholds['agent_infra'], counts: Rule['counts']): Rule {
  const { strikes, window, wait } = limits;
  return {
    name,
    counts,
    trips(counted) {
      const [first, last] = [counted.at(-strikes), counted.at(-1)];
      if (!first || !last) return undefined;
      return Date.parse(last.at) - Date.parse(first.at) <= window ? counted.slice(-strikes) : undefined;
    },
    failsProbe: ({ outcome }) => isStrike(outcome),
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

/** A transient failure, such as a rate limit, counts against the agent and not against the work. */
function isStrikeOfSeries({ outcome }: Ending): boolean {
  return isStrike(outcome) && outcome !== 'transient';
}
