import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as z from 'zod/mini';
import { DAY_MS } from '../../domain/time.js';
import { modifiedMs, readJson } from '../files/read.js';
import { removeOldFiles } from '../files/write.js';
import { prepareIgnoredFolder } from './ignored-folder.js';
import type { Workspace } from './workspace.js';

/** The cache is disposable: a file that is missing, damaged or from another release is no file. */
export function readCacheFile<Value>(
  workspace: Workspace,
  name: string,
  schema: z.ZodMiniType<Value>,
): Value | undefined {
  return readJson(join(workspace.cacheDir, name), schema);
}

export function writeCacheFile(workspace: Workspace, name: string, value: unknown): void {
  prepareIgnoredFolder(workspace.cacheDir);
  const path = join(workspace.cacheDir, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(value));
  renameSync(`${path}.${process.pid}`, path);
}

export function removeCacheFile(workspace: Workspace, name: string): void {
  rmSync(join(workspace.cacheDir, name), { force: true });
}

/** Deletes old files, once a day at most, because it looks at every one. */
export function pruneCacheFolder(workspace: Workspace, folder: string, olderThanMs: number): void {
  const stamp = join(workspace.cacheDir, `${folder}.pruned`);
  if (!existsSync(join(workspace.cacheDir, folder))) return;
  if (Date.now() - (modifiedMs(stamp) ?? 0) < DAY_MS) return;
  writeFileSync(stamp, '');
  removeOldFiles(join(workspace.cacheDir, folder), olderThanMs);
}
