import type { Policy } from '../config/config.js';
import { capsOf } from '../config/policy.js';
import type { AdmissionEnv } from '../decision-env.js';
import { assert } from '../errors.js';
import { nameKey } from '../input/names.js';
import type { BreakerRule } from '../ledger/vocabulary.js';
import { keyOf } from '../state/outcome-history.js';
import type { Cost } from '../state/recent-costs.js';
import type { Task } from '../tasks/task.js';
import { dollars, rounded } from '../tasks/usage.js';
import { DAY_MS, isoTime } from '../time.js';
import type { Hold } from './answer.js';
import { listed, NAMED_TASKS, quoted } from './hold.js';
import type { AttemptsOnDisk } from './open-attempts.js';
import { placesTaken, type SubjectStates } from './subject-states.js';

// The limits that the owner sets on running tasks and on cost. Each is an agent's own, or with no agent is on all work.

/** Where a `max_cost_usd` stands. */
export interface Budget {
  /** Null if it is on all work. */
  agent: string | null;
  max_cost_usd: number;
  /** What is known of the last 24 hours. */
  cost_usd: number;
  /** Those that still run, or whose workers told none. They are not in `cost_usd`. */
  attempts_without_cost: number;
  message: string;
}

const ASK_FOR_A_PLACE_AFTER_MS = 10_000;

/** The caps that refuse the work now. */
export function capsReached(
  { agent, task }: { agent?: string; task?: Task },
  states: SubjectStates,
  env: AdmissionEnv,
): Hold[] {
  return scopesOf(agent).flatMap((scope) => holdsOfCaps(scope, states, env, task));
}

/** An agent is named as its open tasks spell it. */
export function allCapsReached(states: SubjectStates<AttemptsOnDisk>, env: AdmissionEnv): Hold[] {
  const spelt = (name: string): string =>
    states.open.busy().find((each) => keyOf(each) === keyOf({ kind: 'agent', name }))?.name ?? name;
  return allScopes(env.policy).flatMap((scope) => holdsOfCaps(scope && spelt(scope), states, env));
}

/** The budgets that the agent's work counts against. With no agent, all that are set. */
export function budgetsOf(
  agent: string | undefined,
  states: SubjectStates,
  { policy }: AdmissionEnv,
): Budget[] {
  const scopes = agent === undefined ? allScopes(policy) : scopesOf(agent);
  return scopes.flatMap((scope) => budgetOf(scope, states, policy) ?? []);
}

/** Whether some `max_running` counts the agent's tasks. */
export function isCapped(agent: string | undefined, policy: Policy): boolean {
  return scopesOf(agent).some((scope) => capsOf(policy, scope).max_running !== undefined);
}

function scopesOf(agent: string | undefined): (string | undefined)[] {
  return agent === undefined ? [undefined] : [undefined, agent];
}

function allScopes({ breakers }: Policy): (string | undefined)[] {
  return [undefined, ...Object.keys(breakers.agents)];
}

function holdsOfCaps(
  agent: string | undefined,
  states: SubjectStates,
  env: AdmissionEnv,
  own?: Task,
): Hold[] {
  const hold = (rule: BreakerRule, message: string, ids: readonly string[], untilMs: number): Hold => ({
    rule,
    agent: agent ?? null,
    series: null,
    title: null,
    cause: null,
    message,
    task_ids: ids.slice(-NAMED_TASKS),
    retry_at: isoTime(untilMs),
    probe_task_id: null,
    diagnosis_task_id: null,
  });
  const holds: Hold[] = [];

  const most = capsOf(env.policy, agent).max_running;
  const running = most === undefined ? [] : placesTaken(agent, states, own).map(({ id }) => id);
  if (most !== undefined && running.length >= most) {
    const full = `${whose(agent)} may run ${most} at once, and ${agent === undefined ? 'have' : 'has'} ${running.length} running (${listed(running)}); try again when one ends`;
    holds.push(hold('max_running', full, running, states.nowMs + ASK_FOR_A_PLACE_AFTER_MS));
  }

  const budget = budgetOf(agent, states, env.policy);
  if (budget && budget.cost_usd >= budget.max_cost_usd) {
    const known = costsOf(agent, states).filter(({ usd }) => usd);
    const untilMs = belowAgainAtMs(known, budget.max_cost_usd);
    const spent = `${budget.message}; it is below that again on ${env.localTime(untilMs)}`;
    holds.push(hold('max_cost', spent, idsIn(known), untilMs));
  }
  return holds;
}

function budgetOf(agent: string | undefined, states: SubjectStates, policy: Policy): Budget | undefined {
  const { max_cost_usd } = capsOf(policy, agent);
  if (max_cost_usd === undefined) return undefined;
  const costs = costsOf(agent, states);
  const cost_usd = rounded(costs.reduce((sum, { usd = 0 }) => sum + usd, 0));
  const unknown = costs.filter(({ usd }) => usd === undefined);
  const count = unknown.reduce((sum, { runs }) => sum + runs, 0);
  const besides = `, and an unknown sum on ${count} attempt${count === 1 ? '' : 's'} (${listed(idsIn(unknown))})`;
  return {
    agent: agent ?? null,
    max_cost_usd,
    cost_usd,
    attempts_without_cost: count,
    message: `${whose(agent)} spent ${dollars(cost_usd)} of ${dollars(max_cost_usd)} in the last 24 hours${count > 0 ? besides : ''}`,
  };
}

function costsOf(agent: string | undefined, states: SubjectStates): Cost[] {
  return states.costs().filter((cost) => agent === undefined || nameKey(cost.agent ?? '') === nameKey(agent));
}

/** The newest costs that reach the cap by themselves hold it until the oldest of them is a day old. */
function belowAgainAtMs(costs: readonly Cost[], most: number): number {
  let sum = 0;
  for (const { at, usd = 0 } of costs.toReversed()) {
    sum += usd;
    if (rounded(sum) >= most) return Date.parse(at) + DAY_MS;
  }
  assert(false, 'the costs reach the cap');
}

function idsIn(costs: readonly Cost[]): string[] {
  return [...new Set(costs.flatMap(({ ids }) => ids))];
}

function whose(agent: string | undefined): string {
  return agent === undefined ? 'all agents together' : `the agent ${quoted(agent)}`;
}
