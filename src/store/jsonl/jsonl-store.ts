import { withLock } from '../folder-lock.js';
import type { Store } from '../store.js';
import { JsonlCursor } from './cursor.js';

type WatchFiles = (paths: readonly string[], wake: () => void, until: AbortSignal) => Promise<unknown>;

export function jsonlStore(path: string, watchFiles: WatchFiles): Store {
  return {
    location: path,
    cursor: (from) => new JsonlCursor(path, from),
    // Beside the ledger, not in a workspace's cache: two workspaces may name one ledger.
    inTurn: (work, patienceMs) => withLock(`${path}.lock`, patienceMs, work),
    async subscribe(wake, until) {
      await watchFiles([path], wake, until);
    },
  };
}
