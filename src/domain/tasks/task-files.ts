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
  const unreplaced = MARKERS.filter((role) => !expected.some((file) => file.role === role));
  return [...expected, ...unreplaced.map((role) => ({ role, path: defaultPath(task, role, eventsDir) }))];
}
