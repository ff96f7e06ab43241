import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';

export interface WalkOptions {
  readonly maxEntries: number;
  skip?(path: string, name: string): boolean;
  /** Returns true to end the walk. */
  visit(path: string, stats: Stats): boolean;
}

/** Visits the files under a folder, nearest first, and follows no link. False if there were too many. */
export function walkFiles(root: string, { maxEntries, skip, visit }: WalkOptions): boolean {
  const folders = [root];
  let entries = 0;
  for (const folder of folders) {
    for (const name of readdirSync(folder)) {
      const path = join(folder, name);
      if (skip?.(path, name)) continue;
      if (++entries > maxEntries) return false;
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(path);
      else if (stats && visit(path, stats)) return true;
    }
  }
  return true;
}
