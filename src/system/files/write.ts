import { rmSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
