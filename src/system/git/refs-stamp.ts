import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { FILE_CLOCK_TICK_MS } from '../../domain/time.js';
import { findCheckout } from './checkout.js';

/**
 * Changes whenever a branch, a HEAD or a worktree may have, and costs no process: git replaces a ref by renaming, which
 * dates its folder. Undefined just after a change, when a second one could still get the same date.
 */
export function refsStamp(repo: string): string | undefined {
  if (!existsSync(join(commonDirOf(repo), 'HEAD'))) return undefined;
  const times = placesOfRefs(repo).map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const isSettled = times.every((ms) => Math.abs(Date.now() - ms) > 2 * FILE_CLOCK_TICK_MS);
  return isSettled ? String(crc32(times.join())) : undefined;
}

export function placesOfRefs(repo: string): string[] {
  const commonDir = commonDirOf(repo);
  const ofEachWorktree = existsSync(`${commonDir}/reftable`)
    ? ['HEAD', 'gitdir', 'reftable']
    : ['HEAD', 'gitdir'];
  return [
    ...['HEAD', 'packed-refs', 'reftable', 'worktrees'].map((name) => `${commonDir}/${name}`),
    ...['heads', 'remotes'].flatMap((name) => withSubfolders(`${commonDir}/refs/${name}`)),
    ...foldersIn(`${commonDir}/worktrees`).flatMap((folder) =>
      ofEachWorktree.map((name) => `${folder}/${name}`),
    ),
  ];
}

function commonDirOf(repo: string): string {
  const checkout = findCheckout(repo);
  // A bare repository is its own git folder.
  return checkout?.root === repo ? checkout.commonDir : repo;
}

function withSubfolders(folder: string): string[] {
  return [folder, ...foldersIn(folder).flatMap(withSubfolders)];
}

function foldersIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${folder}/${name}`);
}
