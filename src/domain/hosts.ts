import { WatcherError } from './errors.js';
import type { Facts } from './facts.js';
import { isSameHost } from './host-name.js';
import type { Task } from './task.js';
import { filesOf } from './task-files.js';

/** The machine that is asking. */
export interface ThisHost {
  name(): string;
  /** Whether its tasks carry its name. In a JSONL ledger they need not, and so outlast a renaming. */
  readonly signsTasks: boolean;
}

/** The host that the task belongs to, unless that is this one. */
export function otherHostOf({ assignment: { host } }: Task, here: ThisHost): string | undefined {
  return host === undefined || isSameHost(host, here.name()) ? undefined : host;
}

/** For a dispatch that names none. */
export function defaultHost(before: Task | undefined, here: ThisHost): string | undefined {
  return here.signsTasks || before?.assignment.host !== undefined ? here.name() : undefined;
}

/** Nothing is known of another host's files and process, least of all that they are gone. */
export function factsElsewhere(task: Task, eventsDir: string, nowMs: number): Facts {
  const files = filesOf(task, eventsDir).map((file) => ({
    ...file,
    state: 'unknown' as const,
    problem: 'is on another host',
  }));
  return { files, process: 'unknown', nowMs, elsewhere: true };
}

export function assertJudgedHere(task: Task, here: ThisHost): void {
  const host = otherHostOf(task, here);
  if (host === undefined) return;
  throw new WatcherError(
    'other_host',
    `"${task.id}" belongs to the host ${host}, and the gate runs where the files are: run this command there`,
  );
}
