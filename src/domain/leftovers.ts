import type { Leftover } from './events.js';
import type { FileFact, PresentFile } from './facts.js';
import type { Task } from './task.js';

/** Linux stamps files from a clock that can lag by up to this much. */
export const FILE_CLOCK_TICK_MS = 11;
/** tar keeps whole seconds of a file's time, and zip even ones. */
const ARCHIVE_ROUNDING_MS = 2000;

/** Times in the ledger have whole milliseconds; those of files are finer. */
export function modifiedAfter(file: PresentFile, time: string): boolean {
  return Math.floor(file.mtimeMs) > Date.parse(time);
}

/** A first attempt's markers are its own, because a fast worker can finish before it is recorded. */
export function leftoverCandidates(task: Task, files: readonly FileFact[]): FileFact[] {
  return files.filter((file) => file.role === 'artifact' || task.attempt > 1);
}

export interface AttemptStart {
  readonly at: string;
  /** Whether the worker was launched at `at`. If not, all that is there now came before it. */
  readonly isLaunch: boolean;
  readonly previous?: Task;
}

/** Fingerprints the files that were there before the attempt. */
export function findLeftovers(files: readonly FileFact[], start: AttemptStart): Leftover[] | undefined {
  const leftovers = files.flatMap((file): Leftover | [] => {
    if (file.state === 'unknown') return { path: file.path, mtime_ms: oldUntilMs(start) };
    if (file.state === 'absent' || (start.isLaunch && isFromLaunch(file, start))) return [];
    return { path: file.path, mtime_ms: file.mtimeMs, size: file.size };
  });
  return leftovers.length > 0 ? leftovers : undefined;
}

/** For a file that cannot be checked. It may be on a host whose clock is ahead of ours. */
function oldUntilMs({ at, isLaunch, previous }: AttemptStart): number {
  const markerAt = isLaunch ? undefined : previous?.seen?.marker_at;
  return Math.max(Date.parse(at), markerAt === undefined ? 0 : Date.parse(markerAt) + 1);
}

function isFromLaunch(file: PresentFile, { at, previous }: AttemptStart): boolean {
  if (modifiedAfter(file, at)) return true;
  // A very fast worker's file can seem a little older than its launch. It is new if the close did not see it.
  const seen = previous?.closure && previous.seen;
  if (!seen || file.mtimeMs <= Date.parse(at) - FILE_CLOCK_TICK_MS || isLeftover(previous, file))
    return false;
  return seen.marker_at === undefined || modifiedAfter(file, seen.marker_at);
}

/** Inode and change time play no part, so a workspace keeps its left-overs when it is copied or restored. */
export function isLeftover(task: Task, file: PresentFile): boolean {
  return task.leftovers.some(({ path, mtime_ms, size }) => {
    if (path !== file.path || file.mtimeMs > mtime_ms) return false;
    return size === undefined || (size === file.size && mtime_ms - file.mtimeMs < ARCHIVE_ROUNDING_MS);
  });
}
