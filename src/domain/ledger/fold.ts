import type { Concern } from '../admission/hold-horizon.js';
import { attemptEndedBy, Trails, type Troubles } from '../admission/outcome-histories.js';
import { type Subject, subjectsOfTask, type Trail } from '../admission/outcome-history.js';
import { LIMITS } from '../limits.js';
import type { Task } from '../tasks/task.js';
import type { EventOf, LedgerEvent } from './events.js';
import { Rack, type Shelf } from './key-value-store.js';
import { OpenTasks } from './open-tasks.js';
import { stretchOf } from './segment.js';
import { type LedgerState, taskAfter } from './state.js';

/** With its shelf, this is the whole state. Its size follows the open tasks, not the history. */
export interface HotState {
  readonly headSeq: number;
  readonly open: readonly Task[];
  readonly troubles: Troubles;
}

/** The state that a ledger's events add up to. */
export class Fold implements LedgerState {
  headSeq: number;
  readonly #open: OpenTasks;
  readonly #trails: Trails;
  readonly #closed: Rack<Task>;
  readonly #idsByKey: Rack<string>;
  readonly #childIds: Rack<readonly string[]>;

  constructor(shelf: Shelf, hot?: HotState) {
    this.headSeq = hot?.headSeq ?? 0;
    this.#open = new OpenTasks(hot?.open ?? []);
    this.#trails = new Trails(shelf, hot?.troubles);
    this.#closed = new Rack(shelf, 'task');
    this.#idsByKey = new Rack(shelf, 'key');
    this.#childIds = new Rack(shelf, 'children');
  }

  apply(event: LedgerEvent): void {
    this.headSeq = event.seq;
    if (event.type === 'reset') this.#trails.reset(event);
    if (!('task_id' in event)) return;
    if (event.type === 'dispatch') this.#link(event);
    const before = this.task(event.task_id);
    const after = taskAfter(this, event, before);
    const ended = attemptEndedBy(event, before, after);
    if (ended) this.#trails.add(ended);

    const stretch = stretchOf(event.seq);
    const task =
      after.stretches.at(-1) === stretch ? after : { ...after, stretches: [...after.stretches, stretch] };
    this.#open.update(task);
    if (task.closure) this.#closed.set(task.id, task);
  }

  /** `warmKeys` are those on the shelf that every `status` asks for. */
  hot(concern: Concern): { state: HotState; warmKeys: Set<string> } {
    const open = [...this.#open.all()];
    const troubles = this.#trails.narrowTo(concern);
    const subjects = [...open.flatMap(subjectsOfTask), ...troubles.list.map(({ subject }) => subject)];
    const warmKeys = new Set(subjects.map((subject) => this.#trails.shelfKeyOf(subject)));
    return { state: { headSeq: this.headSeq, open, troubles }, warmKeys };
  }

  task(id: string): Task | undefined {
    return this.#open.get(id) ?? this.#closed.get(id);
  }

  openTask(id: string): Task | undefined {
    return this.#open.get(id);
  }

  openTasks(): Iterable<Task> {
    return this.#open.all();
  }

  openTasksKnownBy(name: string): Task[] {
    return this.#open.knownBy(name);
  }

  taskWithKey(key: string): Task | undefined {
    const id = this.#idsByKey.get(key);
    return id === undefined ? undefined : this.task(id);
  }

  childrenOf(id: string): Task[] {
    const children = (this.#childIds.get(id) ?? []).flatMap((child) => this.task(child) ?? []);
    return children.filter(({ assignment }) => assignment.parent === id);
  }

  trailOf(subject: Subject): Trail {
    return this.#trails.of(subject);
  }

  troubled(concern: Concern): Subject[] {
    return this.#trails.troubled(concern);
  }

  #link({ task_id, key, parent }: EventOf<'dispatch'>): void {
    if (key !== undefined) this.#idsByKey.set(key, task_id);
    if (parent === undefined) return;
    const others = (this.#childIds.get(parent) ?? []).filter((id) => id !== task_id);
    this.#childIds.set(parent, [...others, task_id].slice(-LIMITS.childrenOfATask));
  }
}
