import { WatcherError } from '../errors.js';
import { isSameHost } from '../input/names.js';
import type { LedgerState } from '../state/state.js';
import type { Task } from '../tasks/task.js';
import { filesOf, MARKER_ENDINGS } from '../tasks/task-files.js';

/** Refuses a marker path that two tasks would share. Case is ignored, as macOS and Windows ignore it. */
export class MarkerOwners {
  readonly #owners = new Map<string, Task[]>();
  readonly #eventsDir: string;

  constructor(eventsDir: string, openTasks: Iterable<Task>) {
    this.#eventsDir = eventsDir;
    for (const task of openTasks) {
      for (const path of this.#markersOf(task)) this.#add(path, task);
    }
  }

  claim(task: Task): void {
    for (const path of this.#markersOf(task)) {
      const owner = this.#ownersOf(path).find((other) => other.id !== task.id && mayShareDisk(other, task));
      if (owner) {
        throw new WatcherError(
          'marker_conflict',
          `"${task.id}" would share the marker ${path} with the open task "${owner.id}" (letter case is ignored): close that task, or use another id or path`,
        );
      }
      this.#add(path, task);
    }
  }

  #ownersOf(path: string): Task[] {
    return this.#owners.get(path.toLowerCase()) ?? [];
  }

  #add(path: string, task: Task): void {
    this.#owners.set(path.toLowerCase(), [...this.#ownersOf(path), task]);
  }

  #markersOf(task: Task): string[] {
    return filesOf(task, this.#eventsDir).flatMap(({ role, path }) => (role === 'artifact' ? [] : path));
  }
}

function mayShareDisk({ assignment: { host: one } }: Task, { assignment: { host: other } }: Task): boolean {
  return one === undefined || other === undefined || isSameHost(one, other);
}

/** The same check for one task, at a cost that does not grow with the number of open ones. */
export function assertOwnMarkers(task: Task, state: LedgerState, eventsDir: string): void {
  const rivals = filesOf(task, eventsDir).flatMap(({ role, path }) => {
    if (role === 'artifact') return [];
    const defaultOwner = path.slice(path.lastIndexOf('/') + 1, -MARKER_ENDINGS[role].length);
    return [...state.openTasksKnownBy(path), ...state.openTasksKnownBy(defaultOwner)];
  });
  new MarkerOwners(
    eventsDir,
    rivals.filter(({ id }) => id !== task.id),
  ).claim(task);
}
