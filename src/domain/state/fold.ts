import { nameKey } from '../input/names.js';
import type { HandOut } from '../ledger/events.js';
import { isHandOut, type LedgerEvent, segmentOf } from '../ledger/events.js';
import { LIMITS } from '../limits.js';
import { IN_REPO, titleBehindSeries } from '../tasks/series.js';
import type { Task } from '../tasks/task.js';
import { awaitsMerge } from '../tasks/work.js';
import { advance, currentResult } from './advance.js';
import type { HoldHorizon } from './hold-horizon.js';
import { type KeyValueStore, Table } from './key-value-store.js';
import { type FailureSummaries, OutcomeHistories } from './outcome-histories.js';
import { type OutcomeHistory, type Subject, subjectsOfTask } from './outcome-history.js';
import type { Cost } from './recent-costs.js';
import { RecentCosts } from './recent-costs.js';
import { type DatedSegment, SegmentDates } from './segment-dates.js';
import type { AttemptResult, LedgerState } from './state.js';

/** A task, and the segments of the ledger in which it has events. */
interface Entry {
  readonly task: Task;
  readonly segments: readonly number[];
}

/** The part of the state that is kept in memory. It grows with the open tasks; the rest is in the `KeyValueStore`. */
export interface HotState {
  readonly headSeq: number;
  readonly firstRepo?: string;
  readonly lastSegment?: DatedSegment;
  readonly open: readonly Entry[];
  readonly awaitingMerge: readonly Task[];
  readonly summaries: FailureSummaries;
}

/** The state that a ledger's events add up to. */
export class Fold implements LedgerState {
  headSeq: number;
  firstRepo: string | undefined;
  /** By id, in the order in which they were opened. */
  readonly #open = new Map<string, Entry>();
  readonly #openIdsByName = new Map<string, Set<string>>();
  readonly #awaitingMerge: Map<string, Task>;
  readonly #histories: OutcomeHistories;
  readonly #costs: RecentCosts;
  readonly #dates: SegmentDates;
  readonly #closed: Table<Entry>;
  readonly #earlierAttempts: Table<AttemptResult>;
  readonly #lastDispatches: Table<string>;
  readonly #idsByKey: Table<string>;
  readonly #childIds: Table<readonly string[]>;

  constructor(storage: KeyValueStore, hot?: HotState) {
    this.headSeq = hot?.headSeq ?? 0;
    this.firstRepo = hot?.firstRepo;
    this.#awaitingMerge = new Map(hot?.awaitingMerge.map((task) => [task.id, task]));
    this.#histories = new OutcomeHistories(storage, hot?.summaries);
    this.#costs = new RecentCosts(storage);
    this.#dates = new SegmentDates(storage, hot?.lastSegment);
    this.#closed = new Table(storage, 'task');
    this.#earlierAttempts = new Table(storage, 'attempt');
    this.#lastDispatches = new Table(storage, 'dispatched');
    this.#idsByKey = new Table(storage, 'key');
    this.#childIds = new Table(storage, 'children');
    for (const entry of hot?.open ?? []) this.#store(entry);
  }

  apply(event: LedgerEvent): void {
    this.headSeq = event.seq;
    this.#dates.note(event);
    if (event.type === 'reset') this.#histories.reset(event);
    if (!('task_id' in event)) return;
    if (isHandOut(event)) this.#link(event);
    const before = this.task(event.task_id);
    const { task, ended } = advance(this, event, before);
    if (ended) this.#histories.add(ended);
    this.#costs.note(event, task, before?.closure ? undefined : ended?.task);
    if (before && before.attempt.number !== task.attempt.number)
      this.#keepEarlier(before.closure ? currentResult(before) : ended);
    if (isHandOut(event) || task.worker.since !== before?.worker.since) this.#noteDispatch(task);

    const [known, segment] = [this.segmentsOf(task.id), segmentOf(event.seq)];
    this.#store({ task, segments: known.at(-1) === segment ? known : [...known, segment] });
    if (awaitsMerge(task)) this.#awaitingMerge.set(task.id, task);
    else this.#awaitingMerge.delete(task.id);
  }

  /** The state to cache. `warmKeys` are the storage keys that every `status` reads. */
  hot(horizon: HoldHorizon): { state: HotState; warmKeys: Set<string> } {
    const open = [...this.#open.values()];
    const summaries = this.#histories.narrowTo(horizon);
    const subjects = [
      ...open.flatMap(({ task }) => subjectsOfTask(task)),
      ...summaries.list.map(({ subject }) => subject),
    ];
    const warmKeys = new Set(subjects.map((subject) => this.#histories.storageKeyOf(subject)));
    return {
      state: {
        headSeq: this.headSeq,
        firstRepo: this.firstRepo,
        lastSegment: this.#dates.last,
        open,
        awaitingMerge: this.awaitingMerge(),
        summaries,
      },
      warmKeys,
    };
  }

  task(id: string): Task | undefined {
    return (this.#open.get(id) ?? this.#closed.get(id))?.task;
  }

  segmentsOf(id: string): readonly number[] {
    return (this.#open.get(id) ?? this.#closed.get(id))?.segments ?? [];
  }

  segmentsSince(time: string): number[] {
    return this.#dates.since(time);
  }

  earlierAttempt(id: string, attempt: number): AttemptResult | undefined {
    return this.#earlierAttempts.get(`${id} ${attempt}`);
  }

  lastDispatchOf(series: string): string | undefined {
    return this.#lastDispatches.get(nameKey(series));
  }

  openTask(id: string): Task | undefined {
    return this.#open.get(id)?.task;
  }

  openTasks(): Iterable<Task> {
    return [...this.#open.values()].map(({ task }) => task);
  }

  awaitingMerge(): Task[] {
    return [...this.#awaitingMerge.values()];
  }

  openTasksKnownBy(name: string): Task[] {
    const ids = [...(this.#openIdsByName.get(name.toLowerCase()) ?? [])].sort();
    return ids.flatMap((id) => this.openTask(id) ?? []);
  }

  taskWithKey(key: string): Task | undefined {
    const id = this.#idsByKey.get(key);
    return id === undefined ? undefined : this.task(id);
  }

  childrenOf(id: string): Task[] {
    const children = (this.#childIds.get(id) ?? []).flatMap((child) => this.task(child) ?? []);
    return children.filter(({ assignment }) => assignment.parent === id);
  }

  outcomesOf(subject: Subject): OutcomeHistory {
    return this.#histories.of(subject);
  }

  costsOfDayBefore(nowMs: number): Cost[] {
    return this.#costs.ofDayBefore(nowMs, this.openTasks());
  }

  mayBeHeld(horizon: HoldHorizon): Subject[] {
    return this.#histories.mayBeHeld(horizon);
  }

  #store(entry: Entry): void {
    const { id, closure } = entry.task;
    for (const name of namesOf(this.openTask(id))) {
      const ids = this.#openIdsByName.get(name);
      if (ids?.delete(id) && ids.size === 0) this.#openIdsByName.delete(name);
    }
    if (closure) {
      this.#open.delete(id);
      this.#closed.set(id, entry);
      return;
    }
    this.#open.set(id, entry);
    for (const name of namesOf(entry.task))
      this.#openIdsByName.set(name, (this.#openIdsByName.get(name) ?? new Set()).add(id));
  }

  #keepEarlier(result: AttemptResult | undefined): void {
    if (result) this.#earlierAttempts.set(`${result.task.id} ${result.task.attempt.number}`, result);
  }

  #noteDispatch(task: Task): void {
    if (task.worker.vacancy === 'to_do') return;
    // A routine that is named by its title may be in any repository.
    const bare = titleBehindSeries(task) && task.series.split(IN_REPO)[0];
    for (const series of new Set([task.series, bare || task.series]))
      if (task.worker.since > (this.lastDispatchOf(series) ?? ''))
        this.#lastDispatches.set(nameKey(series), task.worker.since);
  }

  #link({ task_id, key, parent, repo }: HandOut): void {
    this.firstRepo ??= repo;
    if (key !== undefined) this.#idsByKey.set(key, task_id);
    if (parent === undefined) return;
    const others = (this.#childIds.get(parent) ?? []).filter((id) => id !== task_id);
    this.#childIds.set(parent, [...others, task_id].slice(-LIMITS.childrenOfATask));
  }
}

/** What `openTasksKnownBy` finds a task by. */
function namesOf(task: Task | undefined): string[] {
  return task ? [task.id, ...task.assignment.expect].map((name) => name.toLowerCase()) : [];
}
