import { withFolderLock } from '../folder-lock.js';
import type { Store } from '../store.js';
import { JsonlCursor } from './cursor.js';

type WatchFiles = (paths: readonly string[], wake: () => void, until: AbortSignal) => Promise<unknown>;

/** `onSynced` is given the open ledger after each write is durable, and before it is acknowledged. */
export function jsonlStore(path: string, watchFiles: WatchFiles, onSynced?: (fd: number) => void): Store {
  return {
    location: path,
    cursor: (from) => new JsonlCursor(path, from, onSynced),
    // Beside the ledger, not in a workspace's cache: two workspaces may name one ledger.
    withLock: (work, lockTimeoutMs) => withFolderLock(`${path}.lock`, lockTimeoutMs, work),
    async subscribe(wake, until) {
      await watchFiles([path], wake, until);
    },
  };
}
