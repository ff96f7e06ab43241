import { isSuccess } from '../gate/verdicts.js';
import type { EventOf, TaskEvent } from '../ledger/events.js';
import { Rack, type Shelf, StaleCache } from '../ledger/key-value-store.js';
import type { Task } from '../tasks/task.js';
import { endingOf } from './endings.js';
import {
  ANY_CONCERN,
  type Concern,
  isOfConcern,
  isWithin,
  narrowest,
  type Trouble,
  troubleIn,
} from './hold-horizon.js';
import { keyOf, NO_TRAIL, type Subject, subjectsOf, type Trail, withEnding } from './outcome-history.js';

/** An attempt that an event has ended, or whose close it has amended, as it stands afterwards. */
export function attemptEndedBy(event: TaskEvent, before: Task | undefined, after: Task): Task | undefined {
  if (event.type === 'close') return after === before ? undefined : after;
  if (!before || before.closure || after.attempt === before.attempt) return undefined;
  const seen = ('previous_outcome' in event && event.previous_outcome) || before.seen;
  // A routine that is recorded again after its `.done` has succeeded, even if nobody closes it.
  return { ...before, seen, setAside: event.type === 'reopen' || seen?.status_detected !== 'done' };
}

/** The subjects that may be held by their trail alone, and the concern beyond which others have been left out. */
export interface Troubles {
  readonly list: readonly Trouble[];
  readonly bound: Concern;
}

/** The fold of the attempts that are over. It knows no threshold, so that any policy can be applied to it. */
export class Trails {
  readonly #trails: Rack<Trail>;
  readonly #troubles: Map<string, Trouble>;
  #bound: Concern;

  constructor(shelf: Shelf, { list, bound }: Troubles = { list: [], bound: ANY_CONCERN }) {
    this.#trails = new Rack(shelf, 'trail');
    this.#troubles = new Map(list.map((trouble) => [keyOf(trouble.subject), trouble]));
    this.#bound = bound;
  }

  of(subject: Subject): Trail {
    return this.#trails.get(keyOf(subject)) ?? NO_TRAIL;
  }

  shelfKeyOf(subject: Subject): string {
    return this.#trails.keyOf(keyOf(subject));
  }

  troubled(concern: Concern): Subject[] {
    if (!isWithin(concern, this.#bound)) throw new StaleCache('was made for laxer breakers or a later time');
    return [...this.#troubles.values()].flatMap((each) => (isOfConcern(each, concern) ? each.subject : []));
  }

  /** The trails stay on the shelf, and count again as soon as their subject has an open task or is asked about. */
  narrowTo(concern: Concern): Troubles {
    this.#bound = narrowest(this.#bound, concern);
    for (const [key, trouble] of this.#troubles)
      if (!isOfConcern(trouble, concern)) this.#troubles.delete(key);
    return { list: [...this.#troubles.values()], bound: this.#bound };
  }

  add(attempt: Task): void {
    const ending = endingOf(attempt);
    if (!ending) return;
    for (const subject of subjectsOf(ending.agent, attempt.series)) {
      // An empty source says nothing about the agent.
      if (ending.outcome !== 'empty' || subject.kind === 'series')
        this.#change(subject, (trail) => withEnding(trail, ending));
    }
    const diagnosed = attempt.assignment.diagnosis?.series;
    if (diagnosed !== undefined && attempt.closure && isSuccess(attempt.closure.status))
      this.#release({ kind: 'series', name: diagnosed }, attempt.id);
  }

  reset({ agent, series, seq, at }: EventOf<'reset'>): void {
    for (const subject of subjectsOf(agent, series))
      this.#change(subject, () => ({ endings: [], reset: { seq, at } }));
  }

  /** A diagnosis releases its own hold, and not one that came after it. */
  #release(series: Subject, diagnosis: string): void {
    if (!this.of(series).endings.some(({ empty }) => empty?.diagnosis === diagnosis)) return;
    this.#change(series, (trail) => ({ ...trail, endings: trail.endings.filter(({ empty }) => !empty) }));
  }

  #change(subject: Subject, change: (trail: Trail) => Trail): void {
    const key = keyOf(subject);
    const trail = change(this.#trails.get(key) ?? NO_TRAIL);
    this.#trails.set(key, trail);
    const trouble = troubleIn(subject, trail);
    if (trouble) this.#troubles.set(key, trouble);
    else this.#troubles.delete(key);
  }
}
