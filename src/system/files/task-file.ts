import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { FileFact, PresentFile } from '../../domain/detection/facts.js';
import { causeOf } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import type { Role, TaskFile } from '../../domain/tasks/task-files.js';
import { orUndefined } from '../debug.js';
import { readText } from './read.js';
import { walkFiles } from './walk.js';

type Measures = Pick<PresentFile, 'mtimeMs' | 'bornMs' | 'size' | 'sha256' | 'problem'>;

const CONTENT_MATTERS: readonly Role[] = ['result', 'failure', 'pr', 'crash'];

/** Looks at one place where a worker may have left a file. It never throws, and never writes. */
export function inspectFile(file: TaskFile, absolutePath: string): FileFact {
  const { role, path } = file;
  try {
    const found = locate(absolutePath);
    if (!found) return { role, path, state: 'absent' };
    const { stats } = found;
    const measures =
      role === 'artifact' && stats.isDirectory() ? measureFolder(found.path) : measureFile(found.path, stats);
    const present = { role, path, state: 'present', ...measures } as const;

    if (role === 'artifact' ? stats.isDirectory() : !CONTENT_MATTERS.includes(role)) return present;
    // Not even opened: opening a FIFO would release a writer that waits on it.
    if (!stats.isFile()) return { ...present, size: 0, problem: 'is not a regular file' };
    if (role === 'artifact') return present;
    const content = readText(found.path, LIMITS.workerFileBytes);
    if (!content) return { role, path, state: 'absent' };
    return { ...present, problem: content.problem, text: content.text };
  } catch (error) {
    return { role, path, state: 'unknown', problem: `cannot be checked (${causeOf(error)})` };
  }
}

export function birthOf(path: string): number | undefined {
  return orUndefined(() => statSync(path).birthtimeMs);
}

/** Ids are stored composed, but a worker names its files as the dispatcher spelled the id. */
export function spellingsOf(path: string): string[] {
  if (path.normalize('NFD') === path) return [path];
  return [...new Set([path, join(dirname(path), basename(path).normalize('NFD'))])];
}

function locate(stored: string): { path: string; stats: Stats } | undefined {
  for (const path of spellingsOf(stored)) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // Following a link that leads nowhere throws, which makes it a warning.
    if (stats) return { path, stats: stats.isSymbolicLink() ? statSync(path) : stats };
  }
  return undefined;
}

function measureFile(path: string, stats: Stats): Measures {
  const { mtimeMs, birthtimeMs: bornMs, size } = stats;
  return { mtimeMs, bornMs, size, sha256: stats.isFile() ? lateHash(path, [path], size) : undefined };
}

/** A folder is as large as its files together, and as new as the newest of them. */
export function measureFolder(root: string, maxEntries: number = LIMITS.folderEntries): Measures {
  const total = { mtimeMs: 0, bornMs: 0, size: 0 };
  const files: string[] = [];
  const isWhole = walkFiles(root, {
    maxEntries,
    visit(path, stats) {
      total.mtimeMs = Math.max(total.mtimeMs, stats.mtimeMs);
      total.bornMs = Math.max(total.bornMs, stats.birthtimeMs);
      total.size += stats.size;
      if (stats.isFile()) files.push(path);
      return false;
    },
  });
  if (isWhole) return { ...total, sha256: lateHash(root, files, total.size) };
  return {
    ...total,
    problem: `has more than the limit of ${maxEntries} entries, and the rest is not looked at; expect a smaller folder`,
  };
}

/** A hash of the files' names under `root` and their bytes, worked out on demand. Undefined if one cannot be read. */
function lateHash(root: string, files: readonly string[], size: number): PresentFile['sha256'] {
  if (size > LIMITS.workerFileBytes) return undefined;
  const hashAll = (): string => {
    const hash = createHash('sha256');
    for (const path of files.toSorted()) hash.update(relative(root, path)).update(readFileSync(path));
    return hash.digest('hex');
  };
  let digest: string | undefined;
  return () => (digest ??= orUndefined(hashAll));
}

/** Undefined for a folder, and for a file that is too large or cannot be read. */
export async function sha256Of(realPath: string): Promise<string | undefined> {
  try {
    const stats = statSync(realPath);
    if (!stats.isFile() || stats.size > LIMITS.hashedBytes) return undefined;
    const hash = createHash('sha256');
    await pipeline(createReadStream(realPath), hash);
    return hash.digest('hex');
  } catch {
    return undefined;
  }
}
