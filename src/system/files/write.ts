import { mkdirSync, rmSync, writeSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orUndefined } from '../debug.js';
import { makeFolder } from '../workspace/anchor.js';
import { listFolder, modifiedMs } from './read.js';

/** Atomic: a reader finds the old file or the whole new one. */
export function writeJsonFile(path: string, value: unknown): void {
  makeFolder(dirname(path));
  writeFileAtomic.sync(path, `${JSON.stringify(value)}\n`);
}

/** Writes without waiting, and returns the rest for a stream, which waits for a full pipe and reports errors. */
export function writeWhatFits(fd: number, bytes: Buffer): Buffer {
  return bytes.subarray(orUndefined(() => writeSync(fd, bytes)) ?? 0);
}

export function removeOldFiles(folder: string, ageMs: number): void {
  for (const path of listFolder(folder).map((name) => join(folder, name)))
    if ((modifiedMs(path) ?? Date.now()) < Date.now() - ageMs) rmSync(path, { force: true });
}

/** One of this user's own folders on this host, which no checkout, clone or shared ledger can write to. */
export function stateFolder(name: string): string {
  const { XDG_STATE_HOME: chosen = '' } = process.env;
  return join(isAbsolute(chosen) ? chosen : join(homedir(), '.local', 'state'), 'watcher', name);
}

/** Atomic, and only this user can read it. */
export function writePrivateFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text, { mode: 0o600, fsync: false });
}
