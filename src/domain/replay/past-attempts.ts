import { factOf, isRunning, type KnownAttempt, type OpenAttempts } from '../admission/open-attempts.js';
import { stallsAtMs } from '../detection/classify.js';
import type { HandOut, StoredAdmission } from '../ledger/events.js';
import {
  type AttemptFact,
  type EventOf,
  isHandOut,
  NOTHING_SEEN,
  type Observation,
} from '../ledger/events.js';
import { LIMITS } from '../limits.js';
import { endingOf } from '../state/endings.js';
import { keyOf, type Subject, subjectsOfTask } from '../state/outcome-history.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';

export type Start = HandOut | EventOf<'reopen'>;

interface Entry {
  readonly task: Task;
  /** What its files said in the end. */
  readonly lastSeen: Observation | undefined;
  /** The dates that its ending can have: by what the ledger has so far, and by `lastSeen`. */
  readonly endDates: readonly number[];
}

interface End {
  readonly atMs: number;
  readonly entry: Entry;
}

interface OfSubject {
  readonly all: Set<Entry>;
  /** Those that have not been found ended or stalled since their last event. */
  readonly mayRun: Set<Entry>;
  /** By date. */
  readonly ends: End[];
}

/** The attempts that were open at a point of a replay, kept so that a dispatch need not go through them all. */
export class PastAttempts {
  readonly #byId = new Map<string, Entry>();
  readonly #bySubject = new Map<string, OfSubject>();
  readonly #mayRun = new Set<Entry>();
  readonly #stallAfterMs: number;

  constructor(stallAfterMs: number) {
    this.#stallAfterMs = stallAfterMs;
  }

  add(task: Task, lastSeen: Observation | undefined): void {
    const dates = [task.worker.seen, lastSeen].flatMap((seen) => endingOf(task, seen)?.at ?? []);
    const entry = { task, lastSeen, endDates: [...new Set(dates)].map(Date.parse) };
    this.#byId.set(task.id, entry);
    this.#mayRun.add(entry);
    for (const subject of subjectsOfTask(task)) {
      const own = this.#of(subject);
      this.#bySubject.set(keyOf(subject), own);
      own.all.add(entry);
      own.mayRun.add(entry);
      for (const atMs of entry.endDates)
        own.ends.splice(placeOf(own.ends, { atMs, entry }), 0, { atMs, entry });
    }
  }

  remove(id: string): void {
    const entry = this.#byId.get(id);
    if (!entry) return;
    this.#byId.delete(id);
    this.#mayRun.delete(entry);
    for (const subject of subjectsOfTask(entry.task)) {
      const { all, mayRun, ends } = this.#of(subject);
      all.delete(entry);
      mayRun.delete(entry);
      for (const atMs of entry.endDates) {
        ends.splice(placeOf(ends, { atMs, entry }), 1);
      }
      if (all.size === 0) this.#bySubject.delete(keyOf(subject));
    }
  }

  /** The attempts as the event found them. */
  at(event: Start): OpenAttempts {
    const inferred = this.#inferred(event);
    return isHandOut(event) && event.admission ? this.#stored(event.admission, inferred) : inferred;
  }

  #stored({ open, at_work, all_at_work }: StoredAdmission, inferred: OpenAttempts): OpenAttempts {
    const taskOf = (subject: Subject | undefined, id: string): Task[] => {
      const entry = this.#byId.get(id);
      return entry && (!subject || this.#of(subject).all.has(entry)) ? [entry.task] : [];
    };
    return {
      known: (subject) =>
        open.flatMap((fact) => taskOf(subject, fact.task_id).map((task) => ({ task, fact }))),
      plain: (subject) => {
        const listed = new Set(open.map(({ task_id }) => task_id));
        return [...this.#of(subject).all].flatMap(({ task }) => (listed.has(task.id) ? [] : task));
      },
      atWork: (agent) =>
        ((agent && at_work) ?? all_at_work)?.flatMap((id) => taskOf(agent, id)) ?? inferred.atWork(agent),
    };
  }

  #inferred(event: Start): OpenAttempts {
    const nowMs = Date.parse(event.at);
    const factAt = (entry: Entry): AttemptFact | undefined =>
      factOf(entry.task, this.#seenAt(entry, event), nowMs);
    const withFact = (entry: Entry): KnownAttempt | [] => {
      const fact = factAt(entry);
      return fact ? { task: entry.task, fact } : [];
    };
    const running = (subject?: Subject): Entry[] => {
      const mayRun = subject ? this.#of(subject).mayRun : this.#mayRun;
      for (const entry of mayRun)
        if (!isRunning(entry.task, this.#seenAt(entry, event))) mayRun.delete(entry);
      return [...mayRun];
    };
    return {
      known: (subject) => this.#lastToEnd(subject, event.task_id, nowMs).flatMap(withFact),
      plain: (subject) => running(subject).flatMap((entry) => (factAt(entry) ? [] : entry.task)),
      atWork: (agent) => running(agent).map(({ task }) => task),
    };
  }

  /** As many as the breakers look at, and the task whose attempt the event may be ending. */
  #lastToEnd(subject: Subject, ownId: string, nowMs: number): Entry[] {
    const { all, ends } = this.#of(subject);
    const count = countWhile(ends, ({ atMs }) => hasHappened(atMs, nowMs));
    const last = ends.slice(Math.max(count - LIMITS.endingsOfASubject, 0), count).map(({ entry }) => entry);
    const own = this.#byId.get(ownId);
    return [...new Set(own && all.has(own) ? [...last, own] : last)];
  }

  /** What an open task's files said at the event, if that stored no facts. Inferred from the marker's time. */
  #seenAt({ task, lastSeen }: Entry, event: Start): Observation {
    if (task.id === event.task_id && 'previous_outcome' in event && event.previous_outcome)
      return event.previous_outcome;
    if (lastSeen?.marker_at !== undefined && lastSeen.marker_at <= event.at) return lastSeen;
    const stalled = Date.parse(event.at) > stallsAtMs(task, this.#stallAfterMs);
    return task.worker.seen ?? { ...NOTHING_SEEN, stalled };
  }

  #of(subject: Subject): OfSubject {
    return this.#bySubject.get(keyOf(subject)) ?? { all: new Set(), mayRun: new Set(), ends: [] };
  }
}

function placeOf(ends: readonly End[], { atMs, entry }: End): number {
  return countWhile(
    ends,
    (end) => (end.atMs - atMs || end.entry.task.attempt.startSeq - entry.task.attempt.startSeq) < 0,
  );
}

/** A binary search: the items that pass must all come before those that do not. */
function countWhile<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
