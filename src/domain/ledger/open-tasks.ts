import type { Task } from '../tasks/task.js';

/** A task, and the segments of the ledger in which it has events. */
export interface Entry {
  readonly task: Task;
  readonly segments: readonly number[];
}

/** The open tasks, in the order in which they were opened. */
export class OpenTasks {
  readonly #byId = new Map<string, Entry>();
  readonly #idsByName = new Map<string, Set<string>>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) this.update(entry);
  }

  get(id: string): Entry | undefined {
    return this.#byId.get(id);
  }

  entries(): Entry[] {
    return [...this.#byId.values()];
  }

  /** Those that have this as their id or as an expected path, in any letter case. */
  knownBy(name: string): Task[] {
    const ids = [...(this.#idsByName.get(name.toLowerCase()) ?? [])].sort();
    return ids.flatMap((id) => this.get(id)?.task ?? []);
  }

  /** A closed task leaves. */
  update(entry: Entry): void {
    const { id, closure } = entry.task;
    for (const name of namesOf(this.get(id))) {
      const ids = this.#idsByName.get(name);
      if (ids?.delete(id) && ids.size === 0) this.#idsByName.delete(name);
    }
    if (closure) this.#byId.delete(id);
    else this.#byId.set(id, entry);
    for (const name of namesOf(this.get(id)))
      this.#idsByName.set(name, (this.#idsByName.get(name) ?? new Set()).add(id));
  }
}

function namesOf(entry: Entry | undefined): string[] {
  return entry ? [entry.task.id, ...entry.task.assignment.expect].map((name) => name.toLowerCase()) : [];
}
