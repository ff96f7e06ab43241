import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type * as z from 'zod/mini';
import { LIMITS } from '../domain/limits.js';
import { prepareCache } from './prepare-workspace.js';
import { readText } from './read-text.js';
import type { Workspace } from './workspace.js';

/** The cache is disposable: a file that is missing, damaged or from another release is no file. */
export function readCacheFile<Value>(
  workspace: Workspace,
  name: string,
  schema: z.ZodMiniType<Value>,
): Value | undefined {
  try {
    return schema.parse(
      JSON.parse(readText(join(workspace.cacheDir, name), LIMITS.settingsBytes)?.text ?? ''),
    );
  } catch {
    return undefined;
  }
}

export function writeCacheFile(workspace: Workspace, name: string, value: unknown): void {
  prepareCache(workspace);
  writeFileAtomic.sync(join(workspace.cacheDir, name), JSON.stringify(value), { fsync: false });
}
