import { type Facts, type FileFact, isPresent } from '../detection/facts.js';
import { WatcherError } from '../errors.js';
import type { Task } from '../tasks/task.js';
import { filesOf } from '../tasks/task-files.js';

/** The machine that is asking. */
export interface ThisHost {
  name(): string;
  /** Whether that is its name, or was before a renaming. */
  is(host: string): boolean;
  /** Whether the tasks that it records name it as their host. In a JSONL ledger they need not. */
  readonly signsTasks: boolean;
}

/** The host that the task belongs to, unless that is this one. */
export function otherHostOf({ assignment: { host } }: Task, here: ThisHost): string | undefined {
  return host === undefined || here.is(host) ? undefined : host;
}

/** The host of a dispatch that names none. */
export function defaultHost(before: Task | undefined, here: ThisHost): string | undefined {
  const host = before?.assignment.host;
  // Under a new name, an attempt that is under way would seem to have moved, and lose its process.
  if (host !== undefined && !before?.closure && here.is(host)) return host;
  return here.signsTasks || host !== undefined ? here.name() : undefined;
}

/** Facts for another host's task. Its files and process are unknown, which must not be read as gone. */
export function factsElsewhere(task: Task, eventsDir: string, nowMs: number): Facts {
  const files = filesOf(task, eventsDir).map((file) => ({
    ...file,
    state: 'unknown' as const,
    problem: 'is on another host',
  }));
  return { files, process: 'unknown', nowMs, elsewhere: true };
}

/** Whether a file shows that a task with no host is on this machine. A leftover artifact is in every clone. */
export function isTraceOf(task: Task, file: FileFact): boolean {
  return (
    isPresent(file) &&
    (file.role !== 'artifact' || !task.attempt.leftovers.some(({ path }) => path === file.path))
  );
}

/** A task with no host is another machine's once one has published what this one cannot see. */
export function isJudgedElsewhere(
  { assignment, worker: { seen } }: Task,
  { elsewhere = false }: Facts,
): boolean {
  return elsewhere && (assignment.host !== undefined || seen !== undefined);
}

export function assertJudgedHere(task: Task, facts: Facts): void {
  if (!isJudgedElsewhere(task, facts)) return;
  const { host } = task.assignment;
  throw new WatcherError(
    'other_host',
    `"${task.id}" belongs to ${host === undefined ? 'the machine that has its markers' : `the host ${host}`}, and the gate runs where the files are: run this command there`,
  );
}
