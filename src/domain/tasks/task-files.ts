import { WatcherError } from '../errors.js';
import { isSameHost } from '../hosts/host-name.js';
import type { LedgerState } from '../ledger/state.js';
import type { Task } from './task.js';

export const MARKER_ENDINGS = {
  done: '.done',
  failure: '.failure-envelope.json',
  result: '.result.json',
  pr: '.pr',
  crash: '.supervisor-crash-marker.json',
  heartbeat: '.heartbeat',
} as const;

export type Marker = keyof typeof MARKER_ENDINGS;
export type Role = Marker | 'artifact';

/** A place where a worker may leave something. The path is in the ledger's form. */
export interface TaskFile {
  readonly role: Role;
  readonly path: string;
}

const MARKERS = Object.keys(MARKER_ENDINGS) as Marker[];

function roleOf(path: string): Role {
  if (`/${path}`.endsWith('/result.json')) return 'result';
  return MARKERS.find((marker) => path.endsWith(MARKER_ENDINGS[marker])) ?? 'artifact';
}

export function isExpectedArtifact(path: string): boolean {
  return roleOf(path) === 'artifact';
}

export function defaultPath({ id }: Task, marker: Marker, eventsDir: string): string {
  return (eventsDir === '.' ? id : `${eventsDir}/${id}`) + MARKER_ENDINGS[marker];
}

/** The expected paths, and the default path of each marker that none of them replaces. */
export function filesOf(task: Task, eventsDir: string): TaskFile[] {
  const expected = task.assignment.expect.map((path) => ({ role: roleOf(path), path }));

  const unreplaced =
    expected.length === 0 ? MARKERS : MARKERS.filter((role) => !expected.some((file) => file.role === role));
  const defaults = unreplaced.map((role) => ({
    role,
    path: defaultPath(task, role, eventsDir),
  }));
  return expected.concat(defaults);
}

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
