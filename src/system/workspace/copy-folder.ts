import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { despiteFailure, orUndefined } from '../debug.js';
import { prepareIgnoredFolder } from './ignored-folder.js';
import type { Workspace } from './workspace.js';

// `git clean -xfd` and `git stash -a` take every file that git does not track, but nothing inside `.git`. So what
// cannot be made again has a copy there: the ledger, and the files of `ledger/.local`.

const LOCAL_PREFIX = 'local.';
/** A file in `ledger/.local` with no copy: if it is gone, so are the markers. It holds the time of the last cleaning. */
const CANARY = 'cleaned-at';

/** Creates the copy folder, and notes a cleaning as before `nowMs`. Call it before the events folder is made again. */
export function prepareCopyFolder({ copyDir, localDir, eventsDir }: Workspace, nowMs: number): void {
  const canary = join(localDir, CANARY);
  if (copyDir === undefined || [canary, eventsDir, copyDir].every(existsSync)) return;
  despiteFailure(`preparing ${copyDir}`, () => {
    prepareIgnoredFolder(localDir);
    writeFileSync(canary, existsSync(copyDir) ? String(nowMs) : '');
    mkdirSync(copyDir, { recursive: true });
  });
}

/** Markers from before this time may have been cleaned away. Undefined if the workspace was never cleaned. */
export function cleanedAtMs({ copyDir, localDir, eventsDir }: Workspace): number | undefined {
  if (copyDir === undefined) return undefined;
  return orUndefined(() => {
    const canary = join(localDir, CANARY);
    const stats = statSync(canary, { throwIfNoEntry: false });
    if (!stats || !existsSync(eventsDir)) return existsSync(copyDir) ? Date.now() : undefined;
    return stats.size === 0 ? undefined : Number(readFileSync(canary, 'utf8'));
  });
}

/** `name` is relative to `ledger/.local`. */
function copyOfLocal(copyDir: string, name: string): string {
  return join(copyDir, LOCAL_PREFIX + encodeURIComponent(name));
}

/** Brings a local file's copy up to date. Call `prepareWorkspace` first. */
export function copyLocalFile(workspace: Workspace, name: string): void {
  if (workspace.copyDir === undefined) return;
  const [original, copy] = [join(workspace.localDir, name), copyOfLocal(workspace.copyDir, name)];
  despiteFailure(`copying ${original}`, () => {
    if (!existsSync(copy) || !readFileSync(copy).equals(readFileSync(original))) copyWhole(original, copy);
  });
}

/** The copy first, or it would pass for a file that was lost. */
export function removeLocalFile({ copyDir, localDir }: Workspace, name: string): void {
  despiteFailure(`removing the copy of ${name}`, () => {
    if (copyDir !== undefined) rmSync(copyOfLocal(copyDir, name), { force: true });
  });
  rmSync(join(localDir, name), { force: true });
}

/** The files of `ledger/.local` that only the copy still has. */
export function lostLocalFiles({ copyDir, localDir }: Workspace): { name: string; path: string }[] {
  if (copyDir === undefined || !existsSync(copyDir)) return [];
  return readdirSync(copyDir)
    .filter((file) => file.startsWith(LOCAL_PREFIX))
    .map((file) => ({ name: decodeURIComponent(file.slice(LOCAL_PREFIX.length)), path: join(copyDir, file) }))
    .filter(({ name }) => !name.includes('..') && !existsSync(join(localDir, name)));
}

/** Does nothing unless the file is gone and has a copy. */
export function restoreLocalFile({ copyDir, localDir }: Workspace, name: string): void {
  const original = join(localDir, name);
  if (copyDir === undefined || existsSync(original) || !existsSync(copyOfLocal(copyDir, name))) return;
  prepareIgnoredFolder(localDir);
  mkdirSync(dirname(original), { recursive: true });
  copyWhole(copyOfLocal(copyDir, name), original);
}

/** Moves a file out of the copy folder, to where it is kept for good and never read. Returns that place. */
export function setAside(path: string): string {
  const folder = `${dirname(path)}-set-aside`;
  const target = join(folder, `${Date.now()}-${basename(path)}`);
  mkdirSync(folder, { recursive: true });
  renameSync(path, target);
  return target;
}

function copyWhole(from: string, to: string): void {
  const draft = join(dirname(to), `draft-${process.pid}`);
  copyFileSync(from, draft);
  renameSync(draft, to);
}
