import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';
import { DAY_MS } from '../../domain/time.js';
import { withFolderLock } from '../../store/folder-lock.js';
import { despiteFailure } from '../../system/debug.js';
import { CALLS_FOLDER, callFile, setInTurn } from '../../system/session/call-files.js';
import {
  pruneCacheFolder,
  readCacheFile,
  removeCacheFile,
  writeCacheFile,
} from '../../system/workspace/cache-file.js';
import type { Workspace } from '../../system/workspace/workspace.js';
import { type Memory, NO_MEMORY } from '../../views/news.js';

// What each session has been told is in the cache, not the ledger: losing it repeats news and drops none.

const FOLDER = 'sessions';
const NAME_CHARS = 100;
const LOCK_TIMEOUT_MS = 2000;
const FORGET_AFTER_MS = 14 * DAY_MS;

const states = z.pipe(
  z.array(z.tuple([z.string(), z.string()])),
  z.transform((pairs) => Object.fromEntries(pairs)),
);
const memorySchema = z.object({
  told: states,
  woken: states,
  damage: z.array(z.string()),
  holds: z.array(z.string()),
  hasEnded: z.optional(z.boolean()),
  worksOn: z.optional(z.string()),
});

function fileOf(session: string): string {
  return join(FOLDER, `${session.replace(/[^\w-]/g, '_').slice(0, NAME_CHARS)}-${crc32(session)}.json`);
}

export function memoryPath({ cacheDir }: Workspace, session: string): string {
  return join(cacheDir, fileOf(session));
}

export function recall(workspace: Workspace, session: string): Memory | undefined {
  return readCacheFile(workspace, fileOf(session), memorySchema);
}

/** Updates a session's memory under a lock: a worker's last files fire several hooks, and only one should speak. */
export function withMemory<Result>(
  workspace: Workspace,
  session: string,
  use: (memory: Memory | undefined) => [Result, Memory],
): Promise<{ result: Result; saved: boolean }> {
  return withFolderLock(join(workspace.cacheDir, `${FOLDER}.lock`), LOCK_TIMEOUT_MS, async () => {
    const before = recall(workspace, session);
    const [result, after] = use(before);
    const saved = despiteFailure('remembering what the session was told', () => {
      // As pairs, because any word can be a task id, `__proto__` too.
      const stored = { ...after, told: Object.entries(after.told), woken: Object.entries(after.woken) };
      if (JSON.stringify(after) !== JSON.stringify(before))
        writeCacheFile(workspace, fileOf(session), stored);
      if (!before)
        for (const folder of [FOLDER, CALLS_FOLDER]) pruneCacheFolder(workspace, folder, FORGET_AFTER_MS);
      return true;
    });
    return { result, saved: saved === true };
  });
}

/** The news of its tasks is then any session's. */
export async function endSession(workspace: Workspace, session: string): Promise<void> {
  setInTurn(workspace.root, session, false);
  await withMemory(workspace, session, (memory = NO_MEMORY) => [undefined, { ...memory, hasEnded: true }]);
}

export function hasEnded(workspace: Workspace, session: string): boolean {
  return recall(workspace, session)?.hasEnded === true;
}

/** The session's next prompt gets the whole briefing. */
export function forget(workspace: Workspace, session: string): void {
  removeCacheFile(workspace, fileOf(session));
}

export type Caller = 'plugin' | 'settings';

/** Longer than a client lets the first of two hooks take. */
const SAME_CALL_MS = 20_000;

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
