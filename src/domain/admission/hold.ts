import type { AdmissionEnv } from '../decision-env.js';
import { assert } from '../errors.js';
import { seriesTitleOf } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { isoTime } from '../time.js';
import type { Hold } from './answer.js';
import { type Breaker, diagnosisOf } from './breaker.js';
import type { Trip } from './rules.js';
import type { History } from './subject-states.js';

export const NAMED_TASKS = 20;
const NAMED_IN_A_MESSAGE = 5;
const NAME_CHARS = 80;

const STREAKS: Record<Trip['rule'], (count: number) => string> = {
  agent_infra: (count) => `${count} of its attempts failed or crashed, with no success since`,
  agent_evidence: (count) => `${count} of its reports failed the gate, with no success since`,
  series_failing: (count) => `${count} of its attempts in a row failed`,
  series_zero_source: (count) => `${count} of its attempts in a row found the source empty`,
};

/** Describes the breakers that refuse dispatches now. */
export function holdsIn(breakers: readonly Breaker[], history: History, env: AdmissionEnv): Hold[] {
  return breakers.flatMap(({ subject, trip, retryAtMs, probe }) => {
    if (retryAtMs === undefined) return [];
    const { kind, name } = subject;
    const ids = [...new Set(trip.causes.map(({ taskId }) => taskId))];
    const lastId = ids.at(-1);
    assert(lastId !== undefined, 'a trip has a cause');
    const title = kind === 'series' ? titleOf(name, history.task(lastId)) : undefined;
    const retry_at = isoTime(retryAtMs);
    const next = probe
      ? `its probe ${probe.id} is under way, so try again when that ends, or at ${retry_at}`
      : whatNext(trip, env);
    return {
      rule: trip.rule,
      agent: kind === 'agent' ? name : null,
      series: kind === 'series' ? name : null,
      title: title ?? null,
      cause: trip.decisive?.cause ?? null,
      message: `the ${kind} ${quoted(title ?? name)} is held: ${whyHeld(trip)} (${listed(ids)}); ${next}${otherWaysOut(trip)}`,
      task_ids: ids.slice(-NAMED_TASKS),
      retry_at,
      probe_task_id: probe?.id ?? null,
      diagnosis_task_id: diagnosisOf(trip) ?? null,
    };
  });
}

function whyHeld({ rule, causes, decisive }: Trip): string {
  if (!decisive) return STREAKS[rule](causes.length);
  return decisive.cause === 'auth'
    ? 'its login, key or credit was refused'
    : 'it has reached its usage limit';
}

function whatNext({ decisive, untilMs }: Trip, env: AdmissionEnv): string {
  if (!decisive) return `try again at ${isoTime(untilMs)}`;
  const when = env.localTime(untilMs);
  if (decisive.cause === 'auth')
    return `mend that and try again on ${when}, or give the work to another agent`;
  const end = decisive.retryAt === isoTime(untilMs) ? `it resets on ${when}` : `try again on ${when}`;
  return `${end}; until then, give the work to another agent, or let \`run --when-admitted\` wait`;
}

function otherWaysOut(trip: Trip): string {
  if (trip.rule !== 'series_zero_source') return '';
  const diagnosis = diagnosisOf(trip);
  return `; new data releases it sooner${diagnosis ? `, as does a success of ${diagnosis}` : ''}`;
}

export function quoted(name: string): string {
  return JSON.stringify(name.slice(0, NAME_CHARS));
}

export function listed(ids: readonly string[]): string {
  return (ids.length > NAMED_IN_A_MESSAGE ? '…, ' : '') + ids.slice(-NAMED_IN_A_MESSAGE).join(', ');
}

/** The agent or the series that is held. Empty if all work is. */
export function heldName({ agent, series }: Hold): string {
  return agent ?? series ?? '';
}

/** The task may have gone to another series since. */
function titleOf(series: string, task: Task | undefined): string | undefined {
  return task?.series === series ? seriesTitleOf(task) : undefined;
}
