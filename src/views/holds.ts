import type { Hold } from '../domain/admission/answer.js';
import { heldName } from '../domain/admission/hold.js';
import { nameKey } from '../domain/input/names.js';
import type { BreakerRule } from '../domain/ledger/vocabulary.js';
import { span } from './text.js';

export const WHY_HELD: Record<BreakerRule, string> = {
  agent_infra: 'failures or crashes',
  agent_evidence: 'reports that failed the gate',
  series_failing: 'failures in a row',
  series_zero_source: 'an empty source',
};

export function concerns(hold: Hold, agent: string | undefined, series: string | undefined): boolean {
  const asked = hold.agent === null ? series : agent;
  return asked !== undefined && nameKey(asked) === nameKey(heldName(hold));
}

/** "for 9m more", or "until its probe t1 ends". */
export function holdEnd({ retry_at, probe_task_id }: Hold, nowMs: number): string {
  if (probe_task_id !== null) return `until its probe ${probe_task_id} ends`;
  return `for ${span(Date.parse(retry_at) - nowMs, Math.ceil)} more`;
}

/** A fingerprint that changes when a session should be told of the hold again. */
export function holdState(hold: Hold): string {
  return JSON.stringify([hold.rule, nameKey(heldName(hold)), hold.task_ids.at(-1)]);
}

/** The agent's holds and those of every series. With no agent, all holds. */
export function holdsFacing(agent: string | undefined, holds: readonly Hold[]): Hold[] {
  return holds.filter((hold) => !agent || hold.agent === null || concerns(hold, agent, undefined));
}
