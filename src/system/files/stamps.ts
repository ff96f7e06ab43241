import { type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { FILE_CLOCK_TICK_MS } from '../../domain/time.js';

/** Some file systems keep only whole seconds, and FAT only even ones. */
const COARSE_TICK_MS = 2000;

/** Changes whenever the file does, or the list of a folder's entries. Unlike `mtime`, no program can set `ctime`. */
export function stampOf(path: string): string {
  const stats = statsOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : 'absent';
}

/** Whether it has been as it is, or absent, for so long that any change after `ms` would show in its stamp. */
export function wasSettledAt(path: string, ms: number): boolean {
  const stats = statsOf(path);
  if (!stats) return path === dirname(path) || wasSettledAt(dirname(path), ms);
  return stats.ctimeMs < ms - (stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : 2 * FILE_CLOCK_TICK_MS);
}

export function statsOf(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}
