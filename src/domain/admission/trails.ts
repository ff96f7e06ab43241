import type { EventOf, TaskEvent } from '../events.js';
import type { Task } from '../task.js';
import { isSuccess } from '../verdicts.js';
import { type Ending, endingOf } from './endings.js';
import {
  keyOf,
  NO_TRAIL,
  type Subject,
  subjectsOf,
  subjectsOfTask,
  type Trail,
  withEnding,
} from './trail.js';

/** An attempt that an event has ended, or whose close it has amended, as it stands afterwards. */
export function attemptEndedBy(event: TaskEvent, before: Task | undefined, after: Task): Task | undefined {
  if (event.type === 'close') return after === before ? undefined : after;
  if (!before || before.closure || after.attempt === before.attempt) return undefined;
  return 'previous_outcome' in event && event.previous_outcome
    ? { ...before, seen: event.previous_outcome }
    : before;
}

/** The fold of the attempts that are over. It knows no threshold, so that any policy can be applied to it. */
export class Trails {
  readonly #trails = new Map<string, Trail>();
  readonly #troubled = new Map<string, Subject>();

  of(subject: Subject): Trail {
    return this.#trails.get(keyOf(subject)) ?? NO_TRAIL;
  }

  /** Those whose trail has anything but successes. */
  troubled(): Iterable<Subject> {
    return this.#troubled.values();
  }

  add(attempt: Task): void {
    const ending = endingOf(attempt);
    if (!ending) return;
    for (const subject of subjectsOfTask(attempt)) {
      // An empty source says nothing about the agent.
      if (ending.outcome !== 'empty' || subject.kind === 'series')
        this.#set(subject, withEnding(this.of(subject), ending));
    }
    const diagnosed = attempt.assignment.diagnosis?.series;
    if (diagnosed !== undefined && attempt.closure && isSuccess(attempt.closure.status))
      this.#release({ kind: 'series', name: diagnosed }, attempt.id);
  }

  reset({ agent, series, seq, at }: EventOf<'reset'>): void {
    for (const subject of subjectsOf(agent, series)) this.#set(subject, { endings: [], reset: { seq, at } });
  }

  /** A diagnosis releases its own hold, and not one that came after it. */
  #release(series: Subject, diagnosis: string): void {
    const trail = this.of(series);
    if (!trail.endings.some(({ empty }) => empty?.diagnosis === diagnosis)) return;
    this.#set(series, { ...trail, endings: trail.endings.filter(({ empty }) => !empty) });
  }

  #set(subject: Subject, trail: Trail): void {
    const key = keyOf(subject);
    this.#trails.set(key, trail);
    if (trail.endings.some(({ outcome }: Ending) => outcome !== 'success')) this.#troubled.set(key, subject);
    else this.#troubled.delete(key);
  }
}
