import type { World } from '../decision-env.js';
import { isTaskId } from '../input/task-id.js';
import type { Draft, EventOf } from '../ledger/events.js';
import { type LedgerState, taskAfter } from '../ledger/state.js';
import { titleFields } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { DAY_MS } from '../time.js';
import { diagnosisOf, rowIn, sourceOf } from './breaker.js';
import { endingOf } from './endings.js';
import { titleOf } from './hold.js';
import { keyOf, type Subject, type Trail, withEnding } from './outcome-history.js';
import { thresholdsFor } from './policy.js';
import { type Trip, tripsOf } from './rules.js';
import { Dossiers, type History, lookingAt } from './subject-states.js';

type Close = Draft<EventOf<'close'>>;

const NAME_CHARS = 200;

/** The closes, and after each one that makes a series' source count as empty, the task of finding out why. */
export function withDiagnoses(state: LedgerState, closes: readonly Close[], world: World): Draft[] {
  const history = new WithClosesSoFar(state);
  const newIds = new Set<string>();
  const isTaken = (id: string): boolean =>
    newIds.has(id.toLowerCase()) || state.task(id) !== undefined || state.openTasksKnownBy(id).length > 0;

  return closes.flatMap((close): Draft[] => {
    if (close.status !== 'zero_source') return [close];
    const task = taskAfter(state, close);
    history.close(task);
    const trip = task.assignment.diagnosis ? undefined : emptySourceTrip(task, history, world);
    if (!trip) return [close];

    // Every close during a hold names its diagnosis, which is how the hold keeps to one.
    const known = diagnosisOf(trip);
    const named = { ...close, diagnosis: known ?? freeId(task, isTaken) };
    history.close(taskAfter(state, named));
    newIds.add(named.diagnosis.toLowerCase());
    return known ? [named] : [named, diagnosisTask(named.diagnosis, task, trip, world)];
  });
}

function emptySourceTrip(task: Task, history: History, world: World): Trip | undefined {
  const nowMs = Math.max(Date.parse(world.now()), Date.parse(task.closure?.at ?? ''));
  const dossier = new Dossiers(history, lookingAt(world, nowMs), nowMs).of({
    kind: 'series',
    name: task.series,
  });
  const trips = tripsOf('series', rowIn(dossier), thresholdsFor(world.policy, task.assignment.agent));
  return trips.find(({ rule }) => rule === 'series_zero_source');
}

function freeId({ id, startSeq }: Task, isTaken: (id: string) => boolean): string {
  for (let count = 1; ; count++) {
    const suffix = count === 1 ? '' : `-${count}`;
    const candidate = [id, startSeq].map((name) => `diagnose-${name}${suffix}`).find(isTaskId);
    if (candidate && !isTaken(candidate)) return candidate;
  }
}

function diagnosisTask(id: string, last: Task, trip: Trip, world: World): Draft {
  const source = sourceOf(trip);
  const at = last.closure?.at ?? world.now();
  const emptySince = source?.newest_item_at ?? trip.causes[0]?.at ?? at;
  const days = Math.max(Math.floor((Date.parse(at) - Date.parse(emptySince)) / DAY_MS), 0);
  const span = `${source?.newest_item_at ? '' : 'at least '}${days} ${days === 1 ? 'day' : 'days'}`;
  const name = (titleOf(last.series, last) ?? last.series).slice(0, NAME_CHARS);
  return {
    type: 'dispatch',
    at,
    task_id: id,
    attempt: 1,
    agent: world.policy.diagnosis_agent,
    ...titleFields(`No data for ${span} in ${name}: find out why`),
    series: id,
    diagnosis: { series: last.series, last_task_id: last.id, source },
  };
}

/** One command can close several tasks of a series, and each close must see those before it. */
class WithClosesSoFar implements History {
  readonly #state: LedgerState;
  readonly #trails = new Map<string, Trail>();
  readonly #closedIds = new Set<string>();

  constructor(state: LedgerState) {
    this.#state = state;
  }

  close(task: Task): void {
    const series: Subject = { kind: 'series', name: task.series };
    const ending = endingOf(task);
    if (ending) this.#trails.set(keyOf(series), withEnding(this.trailOf(series), ending));
    this.#closedIds.add(task.id);
  }

  task(id: string): Task | undefined {
    return this.#state.task(id);
  }

  openTasks(): Task[] {
    return [...this.#state.openTasks()].filter(({ id }) => !this.#closedIds.has(id));
  }

  trailOf(subject: Subject): Trail {
    return this.#trails.get(keyOf(subject)) ?? this.#state.trailOf(subject);
  }
}
