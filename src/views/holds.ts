import type { Hold } from '../domain/admission/answer.js';
import { heldName } from '../domain/admission/hold.js';
import { nameKey } from '../domain/input/names.js';
import type { BreakerRule } from '../domain/ledger/vocabulary.js';
import { timeLeft } from './text.js';

const WHY_HELD: Record<BreakerRule, string> = {
  agent_infra: 'failures or crashes',
  agent_evidence: 'reports that failed the gate',
  series_failing: 'failures in a row',
  series_zero_source: 'an empty source',
  max_running: 'reaching its limit of running tasks',
  max_cost: 'spending its budget',
};

const REFUSED_LOGIN = 'a refused login, key or credit';

/** What follows "after". */
export function whyHeld({ rule, cause }: Hold): string {
  if (cause === null) return WHY_HELD[rule];
  return cause === 'auth' ? REFUSED_LOGIN : 'a usage limit';
}

/** What follows "waiting for". The reason is from the ledger, so one that is not known is not repeated. */
export function whatIsAwaited(reason: string): string {
  if (reason === 'usage_limit') return 'a usage limit to reset';
  if (reason === 'max_running') return 'a running task to end';
  if (reason === 'max_cost') return 'the cost of the last 24 hours to fall below its cap';
  if (reason === 'turn') return 'its turn';
  if (reason === 'check_turn') return 'its turn to be checked';
  if (reason === 'probe') return 'a probe to end';
  const why = { ...WHY_HELD, auth: REFUSED_LOGIN };
  return `a hold to end${Object.hasOwn(why, reason) ? `, which came after ${why[reason as keyof typeof why]}` : ''}`;
}

/** "agent", "series", or for a hold on all work "all agents". */
export function kindHeld({ agent, series }: Hold): string {
  if (agent !== null) return 'agent';
  return series === null ? 'all agents' : 'series';
}

export function concerns(hold: Hold, agent: string | undefined, series: string | undefined): boolean {
  if (heldName(hold) === '') return true;
  const asked = hold.agent === null ? series : agent;
  return asked !== undefined && nameKey(asked) === nameKey(heldName(hold));
}

/** "for 9m more", or "until its probe t1 ends". */
export function holdEnd({ rule, retry_at, probe_task_id }: Hold, nowMs: number): string {
  if (rule === 'max_running') return 'until one of them ends';
  if (probe_task_id !== null) return `until its probe ${probe_task_id} ends`;
  return `for ${timeLeft(Date.parse(retry_at) - nowMs)} more`;
}

/** A fingerprint that changes when a session should be told of the hold again. */
export function holdState(hold: Hold): string {
  // A cap that stays reached is no news, whichever tasks fill it.
  const lastId = hold.rule === 'max_running' || hold.rule === 'max_cost' ? undefined : hold.task_ids.at(-1);
  return JSON.stringify([hold.rule, nameKey(heldName(hold)), lastId]);
}

/** The holds of the agent, of every series and of all work. With no agent, all holds. */
export function holdsFacing(agent: string | undefined, holds: readonly Hold[]): Hold[] {
  return holds.filter((hold) => !agent || hold.agent === null || concerns(hold, agent, undefined));
}
