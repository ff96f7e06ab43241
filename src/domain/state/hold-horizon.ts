import type { Policy } from '../config/config.js';
import { thresholdsFor } from '../config/policy.js';

/**
 * How recent and how many failures must be to hold an agent or series that has no open task. Most tasks are a series
 * of their own, so without this cut-off every failure in the ledger would be looked at for ever.
 */
export interface HoldHorizon {
  readonly endingsOfSeries: number;
  readonly strikeSinceMs: number;
  readonly emptySinceMs: number;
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
