import { thresholdsFor } from '../config/policy.js';
import type { DecisionEnv } from '../decision-env.js';
import { assert } from '../errors.js';
import { isTaskId } from '../input/names.js';
import type { Draft, EventOf } from '../ledger/events.js';
import { endingOf } from '../state/endings.js';
import { keyOf, type OutcomeHistory, type Subject, withEnding } from '../state/outcome-history.js';
import { type LedgerState, taskAfter } from '../state/state.js';
import { keyOfTitle, seriesTitleOf } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { DAY_MS } from '../time.js';
import { diagnosisOf, sourceOf, streakIn } from './breaker.js';
import { type Trip, tripsOf } from './rules.js';
import { statesOnDisk } from './subject-states.js';

type Close = Draft<EventOf<'close'>>;
type History = Parameters<typeof statesOnDisk>[0];

const NAME_CHARS = 200;

/** The closes, plus a diagnosis task (find out why there is no data) after one that trips `series_zero_source`. */
export function withDiagnoses(state: LedgerState, closes: readonly Close[], env: DecisionEnv): Draft[] {
  // One command can close several tasks of a series, and each close must see those before it.
  const closedIds = new Set<string>();
  const changed = new Map<string, OutcomeHistory>();
  const history: History = {
    task: (id) => state.task(id),
    openTasks: () => [...state.openTasks()].filter(({ id }) => !closedIds.has(id)),
    outcomesOf: (subject) => changed.get(keyOf(subject)) ?? state.outcomesOf(subject),
    costsOfDayBefore: (nowMs) => state.costsOfDayBefore(nowMs),
  };
  const noteClosed = (task: Task): void => {
    const ending = endingOf(task);
    assert(ending, 'a zero_source close is an ending');
    changed.set(keyOf(seriesOf(task)), withEnding(history.outcomesOf(seriesOf(task)), ending));
    closedIds.add(task.id);
  };
  const newIds = new Set<string>();
  const isTaken = (id: string): boolean =>
    newIds.has(id.toLowerCase()) || state.task(id) !== undefined || state.openTasksKnownBy(id).length > 0;

  return closes.flatMap((close): Draft[] => {
    if (close.status !== 'zero_source') return [close];
    const task = taskAfter(state, close);
    noteClosed(task);
    const trip = task.assignment.diagnosis ? undefined : emptySourceTrip(task, close.at, history, env);
    if (!trip) return [close];

    // Each close during a hold names the diagnosis task, so that the hold gets only one.
    const known = diagnosisOf(trip);
    const named = { ...close, diagnosis: known ?? freeId(task, isTaken) };
    noteClosed(taskAfter(state, named));
    newIds.add(named.diagnosis.toLowerCase());
    return known ? [named] : [named, diagnosisTask(named.diagnosis, close.at, task, trip, env)];
  });
}

function seriesOf({ series }: Task): Subject {
  return { kind: 'series', name: series };
}

function emptySourceTrip(task: Task, closedAt: string, history: History, env: DecisionEnv): Trip | undefined {
  const nowMs = Math.max(Date.parse(env.now()), Date.parse(closedAt));
  const streak = streakIn(statesOnDisk(history, env, nowMs).of(seriesOf(task)));
  const trips = tripsOf('series', streak, thresholdsFor(env.policy, task.assignment.agent));
  return trips.find(({ rule }) => rule === 'series_zero_source');
}

function freeId({ id, attempt }: Task, isTaken: (id: string) => boolean): string {
  for (let count = 1; ; count++) {
    const suffix = count === 1 ? '' : `-${count}`;
    const candidate = [id, attempt.startSeq].map((name) => `diagnose-${name}${suffix}`).find(isTaskId);
    if (candidate && !isTaken(candidate)) return candidate;
  }
}

function diagnosisTask(id: string, at: string, last: Task, trip: Trip, env: DecisionEnv): Draft {
  const source = sourceOf(trip);
  const emptySince = source?.newest_item_at ?? trip.causes[0]?.at ?? at;
  const days = Math.max(Math.floor((Date.parse(at) - Date.parse(emptySince)) / DAY_MS), 0);
  const span = `${source?.newest_item_at ? '' : 'at least '}${days} ${days === 1 ? 'day' : 'days'}`;
  const name = (seriesTitleOf(last) ?? last.series).slice(0, NAME_CHARS);
  const title = `No data for ${span} in ${name}: find out why`;
  return {
    type: 'diagnose',
    at,
    task_id: id,
    attempt: 1,
    agent: env.policy.diagnosis_agent,
    title,
    title_key: keyOfTitle(title, at),
    diagnosis: { series: last.series, last_task_id: last.id, source },
  };
}
