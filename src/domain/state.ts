import type { Subject, Trail } from './admission/trail.js';
import { attemptEndedBy, Trails } from './admission/trails.js';
import { WatcherError } from './errors.js';
import type { Draft, LedgerEvent, TaskEvent } from './events.js';
import { evolve, type Task } from './task.js';

/** The questions that commands ask of a ledger's events. */
export interface LedgerState {
  readonly headSeq: number;
  task(id: string): Task | undefined;
  openTasks(): Iterable<Task>;
  closedTasks(): Iterable<Task>;
  /** The open tasks that have this as their id or as an expected path, in any letter case. */
  openTasksKnownBy(name: string): Task[];
  /** The tasks, open or closed, that have this one as their parent. */
  childrenOf(id: string): Task[];
  /** The task that was recorded with this idempotency key. */
  taskWithKey(key: string): Task | undefined;
  /** How the attempts of an agent or a series have ended, apart from the open ones. */
  trailOf(subject: Subject): Trail;
  /** Among them is every subject that its trail alone may hold. */
  troubled(): Iterable<Subject>;
}

/** The task as the event leaves it. */
export function taskAfter(state: LedgerState, event: Draft<TaskEvent>): Task {
  const parent =
    event.type === 'dispatch' && event.parent !== undefined ? state.task(event.parent) : undefined;
  return evolve(state.task(event.task_id), event, parent);
}

export class FoldedState implements LedgerState {
  headSeq = 0;
  readonly #open = new Map<string, Task>();
  readonly #closed = new Map<string, Task>();
  readonly #openIdsByName = new Map<string, Set<string>>();
  readonly #idsByKey = new Map<string, string>();
  readonly #childIds = new Map<string, Set<string>>();
  readonly #trails = new Trails();

  apply(event: LedgerEvent): void {
    this.headSeq = event.seq;
    if (event.type === 'reset') this.#trails.reset(event);
    if (!('task_id' in event)) return;
    if (event.type === 'dispatch' && event.key !== undefined) this.#idsByKey.set(event.key, event.task_id);
    if (event.type === 'dispatch' && event.parent !== undefined)
      addTo(this.#childIds, event.parent, event.task_id);
    const before = this.task(event.task_id);
    const task = taskAfter(this, event);
    const ended = attemptEndedBy(event, before, task);
    if (ended) this.#trails.add(ended);
    if (before && !before.closure) this.#dropNames(before);
    if (!task.closure) this.#addNames(task);
    (task.closure ? this.#open : this.#closed).delete(task.id);
    (task.closure ? this.#closed : this.#open).set(task.id, task);
  }

  task(id: string): Task | undefined {
    return this.#open.get(id) ?? this.#closed.get(id);
  }

  openTasks(): Iterable<Task> {
    return this.#open.values();
  }

  closedTasks(): Iterable<Task> {
    return this.#closed.values();
  }

  taskWithKey(key: string): Task | undefined {
    const id = this.#idsByKey.get(key);
    return id === undefined ? undefined : this.task(id);
  }

  trailOf(subject: Subject): Trail {
    return this.#trails.of(subject);
  }

  troubled(): Iterable<Subject> {
    return this.#trails.troubled();
  }

  childrenOf(id: string): Task[] {
    const children = [...(this.#childIds.get(id) ?? [])].flatMap((child) => this.task(child) ?? []);
    return children.filter(({ assignment }) => assignment.parent === id);
  }

  openTasksKnownBy(name: string): Task[] {
    return [...(this.#openIdsByName.get(name.toLowerCase()) ?? [])].flatMap((id) => this.#open.get(id) ?? []);
  }

  #addNames(task: Task): void {
    for (const name of namesOf(task)) {
      addTo(this.#openIdsByName, name, task.id);
    }
  }

  #dropNames(task: Task): void {
    for (const name of namesOf(task)) {
      const ids = this.#openIdsByName.get(name);
      if (ids?.delete(task.id) && ids.size === 0) this.#openIdsByName.delete(name);
    }
  }
}

function addTo(index: Map<string, Set<string>>, key: string, id: string): void {
  index.set(key, (index.get(key) ?? new Set<string>()).add(id));
}

function namesOf({ id, assignment }: Task): string[] {
  return [id, ...assignment.expect].map((name) => name.toLowerCase());
}

export function requireTask(state: LedgerState, id: string): Task {
  const task = state.task(id);
  if (!task) throw unknownTask(id);
  return task;
}

export function unknownTask(id: string): WatcherError {
  return new WatcherError(
    'unknown_task',
    `unknown task "${id}": \`watcher status --all\` lists the tasks, and \`watcher record\` adds one`,
  );
}
