import { WatcherError } from './errors.js';
import type { LedgerEvent } from './events.js';
import { evolve, type Task } from './task.js';

/** The questions that commands ask of a ledger's events. */
export interface LedgerState {
  readonly headSeq: number;
  task(id: string): Task | undefined;
  openTasks(): Iterable<Task>;
  closedTasks(): Iterable<Task>;
  /** The task that was recorded with this idempotency key. */
  taskWithKey(key: string): Task | undefined;
}

export class FoldedState implements LedgerState {
  headSeq = 0;
  readonly #open = new Map<string, Task>();
  readonly #closed = new Map<string, Task>();
  readonly #idsByKey = new Map<string, string>();

  apply(event: LedgerEvent): void {
    this.headSeq = event.seq;
    if (event.type === 'repair') return;
    if (event.type === 'dispatch' && event.key !== undefined) this.#idsByKey.set(event.key, event.task_id);
    const task = evolve(this.task(event.task_id), event);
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
