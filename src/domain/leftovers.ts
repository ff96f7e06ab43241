import type { Leftover } from './events.js';
import { type FileFact, isPresent, type PresentFile } from './facts.js';
import type { Task } from './task.js';

/** Times in the ledger have whole milliseconds; those of files are finer. */
export function modifiedAfter(file: PresentFile, time: string): boolean {
  return Math.floor(file.mtimeMs) > Date.parse(time);
}

/**
 * The files that were there before the attempt. Markers of a first attempt are never among them: a fast
 * worker can finish before it is recorded. Without `launchedAt`, all that is there now came before.
 */
export function findLeftovers(
  task: Task,
  files: readonly FileFact[],
  launchedAt: string | undefined,
): Leftover[] | undefined {
  const leftovers = files
    .filter(isPresent)
    .filter((file) => file.role === 'artifact' || task.attempt > 1)
    .filter((file) => launchedAt === undefined || !modifiedAfter(file, launchedAt))
    .map(({ path, mtimeMs, size }) => ({ path, mtime_ms: mtimeMs, size }));
  return leftovers.length > 0 ? leftovers : undefined;
}

/** Inode and change time are left out, so that a moved or copied workspace keeps its left-overs. */
export function isLeftover(task: Task, file: PresentFile): boolean {
  return task.leftovers.some(
    ({ path, mtime_ms, size }) => path === file.path && mtime_ms === file.mtimeMs && size === file.size,
  );
}
