import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as z from 'zod/mini';
import { LIMITS } from '../../domain/limits.js';
import { DAY_MS } from '../../domain/time.js';
import { despiteFailure } from '../debug.js';
import { readText } from '../files/read.js';
import { prepareIgnoredFolder } from './ignored-folder.js';
import type { Workspace } from './workspace.js';

/** The cache is disposable: a file that is missing, damaged or from another release is no file. */
export function readCacheFile<Value>(
  workspace: Workspace,
  name: string,
  schema: z.ZodMiniType<Value>,
): Value | undefined {
  return despiteFailure(`reading ${name} in the cache`, () => {
    const content = readText(join(workspace.cacheDir, name), LIMITS.settingsBytes);
    if (!content) return undefined;
    if (content.text === undefined) throw new Error(`it ${content.problem}`);
    return schema.parse(JSON.parse(content.text));
  });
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
  if (Date.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0) < DAY_MS) return;
  writeFileSync(stamp, '');
  for (const name of readdirSync(join(workspace.cacheDir, folder))) {
    const stats = statSync(join(workspace.cacheDir, folder, name), { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > olderThanMs) removeCacheFile(workspace, join(folder, name));
  }
}
