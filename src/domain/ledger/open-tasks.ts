import type { Task } from '../tasks/task.js';

/** The open tasks, in the order in which they were opened. */
export class OpenTasks {
  readonly #byId = new Map<string, Task>();
  /** Made when it is first asked, which reading alone never does. */
  #idsByName: Map<string, Set<string>> | undefined;

  constructor(tasks: readonly Task[]) {
    for (const task of tasks) this.#byId.set(task.id, task);
  }

  get(id: string): Task | undefined {
    return this.#byId.get(id);
  }

  all(): Iterable<Task> {
    return this.#byId.values();
  }

  knownBy(name: string): Task[] {
    if (!this.#idsByName) {
      this.#idsByName = new Map();
      for (const task of this.all()) this.#addNames(task);
    }
    const ids = [...(this.#idsByName.get(name.toLowerCase()) ?? [])].sort();
    return ids.flatMap((id) => this.get(id) ?? []);
  }

  /** A closed task leaves. */
  update(task: Task): void {
    this.#dropNames(task.id);
    if (task.closure) {
      this.#byId.delete(task.id);
    } else {
      this.#byId.set(task.id, task);
      this.#addNames(task);
    }
  }

  #addNames(task: Task): void {
    const index = this.#idsByName;
    if (!index) return;
    for (const name of namesOf(task)) index.set(name, (index.get(name) ?? new Set<string>()).add(task.id));
  }

  #dropNames(id: string): void {
    const task = this.#idsByName && this.get(id);
    for (const name of task ? namesOf(task) : []) {
      const ids = this.#idsByName?.get(name);
      if (ids?.delete(id) && ids.size === 0) this.#idsByName?.delete(name);
    }
  }
}

function namesOf({ id, assignment }: Task): string[] {
  return [id, ...assignment.expect].map((name) => name.toLowerCase());
}
