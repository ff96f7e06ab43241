import type { Store } from '../store.js';
import { JsonlCursor } from './cursor.js';
import { withLock } from './lock.js';

type WatchFile = (path: string, wake: () => void, until: AbortSignal) => Promise<void>;

export function jsonlStore(path: string, watchFile: WatchFile): Store {
  return {
    location: path,
    cursor: () => new JsonlCursor(path),
    // Beside the ledger, not in a workspace's cache: two workspaces may name one ledger.
    inTurn: (work, patienceMs) => withLock(`${path}.lock`, patienceMs, work),
    subscribe: (wake, until) => watchFile(path, wake, until),
  };
}
