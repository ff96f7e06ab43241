import type { Leftover } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';
import { FILE_CLOCK_TICK_MS } from '../time.js';
import type { Facts, FileFact, PresentFile } from './facts.js';

// A leftover is a file from before an attempt began. It does not count as that attempt's work.

/** tar keeps whole seconds of a file's time, and zip even ones. */
const ARCHIVE_ROUNDING_MS = 2000;
/** How long copying may take: of one file, as a base and a rate, and of a workspace. */
const COPYING = { fileMs: 50, bytesPerMs: 10_000, workspaceMs: 10_000 };

/** Times in the ledger have whole milliseconds; those of files are finer. */
export function modifiedAfter(file: PresentFile, time: string): boolean {
  return Math.floor(file.mtimeMs) > Date.parse(time);
}

/** A first attempt's markers are its own, because a fast worker can finish before it is recorded. */
export function leftoverCandidates(task: Task, files: readonly FileFact[]): FileFact[] {
  return files.filter((file) => file.role === 'artifact' || task.attempt.number > 1);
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
    return {
      path: file.path,
      mtime_ms: file.mtimeMs,
      size: file.size,
      born_ms: file.bornMs,
      sha256: file.sha256?.(),
    };
  });
  return leftovers.length > 0 ? leftovers : undefined;
}

/** Up to when a file that cannot be checked counts as old. Its host's clock may be ahead of ours. */
function oldUntilMs({ at, isLaunch, previous }: AttemptStart): number {
  const markerAt = isLaunch ? undefined : previous?.worker.seen?.marker_at;
  return Math.max(Date.parse(at), markerAt === undefined ? 0 : Date.parse(markerAt) + 1);
}

function isFromLaunch(file: PresentFile, { at, previous }: AttemptStart): boolean {
  if (modifiedAfter(file, at)) return true;
  // A very fast worker's file can seem a little older than its launch. It is new if the close did not see it.
  const seen = previous?.closure && previous.worker.seen;
  if (!seen || file.mtimeMs <= Date.parse(at) - FILE_CLOCK_TICK_MS || isLeftover(previous, file))
    return false;
  return seen.marker_at === undefined || modifiedAfter(file, seen.marker_at);
}

/** Whether the file is one that was there before the attempt, or a copy of one. */
export function isLeftover(task: Task, file: PresentFile, facts: CopyClues = {}): boolean {
  return task.attempt.leftovers.some(
    (leftover) =>
      leftover.path === file.path && (isUnchanged(leftover, file) || isCopy(leftover, file, task, facts)),
  );
}

type CopyClues = Pick<Facts, 'foldersBornMs' | 'markersLost' | 'gitSwitchedAtMs'>;

function isUnchanged({ mtime_ms, size }: Leftover, file: PresentFile): boolean {
  if (file.mtimeMs > mtime_ms) return false;
  return size === undefined || (size === file.size && mtime_ms - file.mtimeMs < ARCHIVE_ROUNDING_MS);
}

/**
 * `cp -r` and `git stash pop` give an old file a new time. They leave a new file with the old bytes, not written
 * since it was made. So does a worker that builds the same output again, so there has to be a sign of the copying too.
 */
function isCopy(
  { born_ms = 0, size, sha256 }: Leftover,
  file: PresentFile,
  task: Task,
  clues: CopyClues,
): boolean {
  const { foldersBornMs, markersLost, gitSwitchedAtMs } = clues;
  const isNewFile =
    file.bornMs > born_ms && file.mtimeMs - file.bornMs < COPYING.fileMs + file.size / COPYING.bytesPerMs;
  if (!isNewFile || size !== file.size) return false;

  const startMs = Date.parse(task.attempt.dispatchedAt) - FILE_CLOCK_TICK_MS;
  const folderBornMs = (file.role === 'artifact' ? foldersBornMs?.workspace : foldersBornMs?.ledger) ?? 0;
  const cameWithWorkspace =
    !markersLost && folderBornMs > born_ms && Math.abs(file.bornMs - folderBornMs) < COPYING.workspaceMs;
  const cameFromGit = file.role === 'artifact' && (gitSwitchedAtMs?.(file.path) ?? 0) > startMs;
  return (cameWithWorkspace || cameFromGit) && sha256 !== undefined && sha256 === file.sha256?.();
}
