import { assert } from '../errors.js';
import type { BreakerRule } from '../ledger/vocabulary.js';
import { seriesTitleOf } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { isoTime } from '../time.js';
import type { Hold } from './answer.js';
import { type Breaker, diagnosisOf } from './breaker.js';
import type { History } from './subject-states.js';

const NAMED_TASKS = 20;
const NAMED_IN_A_MESSAGE = 5;
const NAME_CHARS = 80;

const CAUSES: Record<BreakerRule, (count: number) => string> = {
  agent_infra: (count) => `${count} of its attempts failed or crashed, with no success since`,
  agent_evidence: (count) => `${count} of its reports failed the gate, with no success since`,
  series_failing: (count) => `${count} of its attempts in a row failed`,
  series_zero_source: (count) => `${count} of its attempts in a row found the source empty`,
};

/** Describes the breakers that refuse dispatches now. */
export function holdsIn(breakers: readonly Breaker[], history: History): Hold[] {
  return breakers.flatMap(({ subject: { kind, name }, trip, retryAtMs, probe }) => {
    if (retryAtMs === undefined) return [];
    const ids = [...new Set(trip.causes.map(({ taskId }) => taskId))];
    const lastId = ids.at(-1);
    assert(lastId !== undefined, 'a trip has a cause');
    const title = kind === 'series' ? titleOf(name, history.task(lastId)) : undefined;
    const retry_at = isoTime(retryAtMs);
    const diagnosis = trip.rule === 'series_zero_source' ? diagnosisOf(trip) : undefined;
    const named = (ids.length > NAMED_IN_A_MESSAGE ? '…, ' : '') + ids.slice(-NAMED_IN_A_MESSAGE).join(', ');
    const message = [
      `the ${kind} ${JSON.stringify((title ?? name).slice(0, NAME_CHARS))} is held: ${CAUSES[trip.rule](trip.causes.length)} (${named})`,
      probe
        ? `its probe ${probe.id} is under way, so try again when that ends, or at ${retry_at}`
        : `try again at ${retry_at}`,
      trip.rule === 'series_zero_source' &&
        `new data releases it sooner${diagnosis ? `, as does a success of ${diagnosis}` : ''}`,
    ];
    return {
      rule: trip.rule,
      agent: kind === 'agent' ? name : null,
      series: kind === 'series' ? name : null,
      title: title ?? null,
      message: message.filter(Boolean).join('; '),
      task_ids: ids.slice(-NAMED_TASKS),
      retry_at,
      probe_task_id: probe?.id ?? null,
      diagnosis_task_id: diagnosis ?? null,
    };
  });
}

/** The agent or the series that is held. */
export function heldName({ agent, series }: Hold): string {
  const name = agent ?? series;
  assert(name !== null, 'a hold has an agent or a series');
  return name;
}

/** The task may have gone to another series since. */
function titleOf(series: string, task: Task | undefined): string | undefined {
  return task?.series === series ? seriesTitleOf(task) : undefined;
}
