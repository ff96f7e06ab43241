import { lstatSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { causeOf } from '../domain/errors.js';
import type { FileFact } from '../domain/facts.js';
import { LIMITS } from '../domain/limits.js';
import type { Role, TaskFile } from '../domain/task-files.js';
import { readText } from './read-text.js';
import { walkFiles } from './walk.js';

const CONTENT_MATTERS: readonly Role[] = ['result', 'failure', 'pr'];

/** Looks at one place where a worker may have left a file. It never throws, and never writes. */
export function probeFile(file: TaskFile, absolutePath: string): FileFact {
  const { role, path } = file;
  try {
    const found = locate(absolutePath);
    if (!found) return { role, path, state: 'absent' };
    const { stats } = found;
    const present = { role, path, state: 'present', mtimeMs: stats.mtimeMs, size: stats.size } as const;
    if (role === 'artifact' && stats.isDirectory()) return { ...present, ...measureFolder(found.path) };
    if (role !== 'artifact' && !CONTENT_MATTERS.includes(role)) return present;
    // Not even opened: opening a FIFO would release a writer that waits on it.
    if (!stats.isFile()) return { ...present, size: 0, problem: 'is not a regular file' };
    if (role === 'artifact') return present;
    const content = readText(found.path, LIMITS.workerFileBytes);
    return content ? { ...present, ...content } : { role, path, state: 'absent' };
  } catch (error) {
    return { role, path, state: 'unknown', problem: `cannot be checked (${causeOf(error)})` };
  }
}

/** Ids are stored composed, but a worker names its files as the dispatcher spelled the id. */
function locate(path: string): { path: string; stats: Stats } | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  // Following a link that leads nowhere throws, which makes it a warning.
  if (stats) return { path, stats: stats.isSymbolicLink() ? statSync(path) : stats };
  if (path.normalize('NFD') === path) return undefined;
  const decomposed = join(dirname(path), basename(path).normalize('NFD'));
  return decomposed === path ? undefined : locate(decomposed);
}

/** A folder is as large as its files together, and as new as the newest of them. */
function measureFolder(root: string): { mtimeMs: number; size: number } {
  const total = { mtimeMs: 0, size: 0 };
  walkFiles(root, {
    maxEntries: LIMITS.artifactFolderEntries,
    visit(_path, { mtimeMs, size }) {
      total.mtimeMs = Math.max(total.mtimeMs, mtimeMs);
      total.size += size;
      return false;
    },
  });
  return total;
}
