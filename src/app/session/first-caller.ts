import { join } from 'node:path';
import * as z from 'zod/mini';
import { withFolderLock } from '../../store/folder-lock.js';
import { despiteFailure } from '../../system/debug.js';
import { callFile } from '../../system/session/call-files.js';
import { readCacheFile, writeCacheFile } from '../../system/workspace/cache-file.js';
import type { Workspace } from '../../system/workspace/workspace.js';

export type Caller = 'plugin' | 'settings';

/** Longer than a client lets the first of two hooks take. */
const SAME_CALL_MS = 20_000;
const LOCK_TIMEOUT_MS = 2000;

const callSchema = z.object({ caller: z.string(), atMs: z.number() });

/**
 * A client that has both the plugin and our settings calls twice for each event, and only the first should act.
 * That is settled anew each time, so neither goes silent when the other is removed or has not been approved.
 */
export function isFirstCaller(
  workspace: Workspace,
  session: string,
  event: string,
  caller: Caller,
): Promise<boolean> {
  const file = callFile(`${session} ${event}`, 'caller');
  return withFolderLock(join(workspace.cacheDir, 'callers.lock'), LOCK_TIMEOUT_MS, async () => {
    const last = readCacheFile(workspace, file, callSchema);
    if (last && last.caller !== caller && Math.abs(Date.now() - last.atMs) < SAME_CALL_MS) return false;
    despiteFailure('noting who called the hook', () =>
      writeCacheFile(workspace, file, { caller, atMs: Date.now() }),
    );
    return true;
  });
}
