import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { LIMITS } from '../../domain/limits.js';
import { plainText } from '../../domain/report/words.js';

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

/** Matching takes time that grows as a power of the number of stars. */
const MAX_STARS = 6;

/** Tests paths against a glob, or a list of them. One that cannot be used matches everything, so it hides nothing. */
export function matcher(pattern: string | undefined): (path: string) => boolean {
  if (!pattern || pattern.length > LIMITS.nameChars || pattern.split('*').length > MAX_STARS + 1)
    return () => true;
  const patterns = pattern.includes('{') ? [pattern] : pattern.split(/, ?/).filter(Boolean);
  const tests = patterns.map((each) =>
    picomatch(each, { nocase: true, noextglob: true, basename: !each.includes('/') }),
  );
  return (path) => tests.length === 0 || tests.some((test) => test(plainText(path)));
}
