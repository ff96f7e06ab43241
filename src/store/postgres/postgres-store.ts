import type { Store } from '../store.js';
import { locationOf, parseAddress } from './address.js';
import { PostgresCursor } from './cursor.js';
import { Database } from './database.js';
import { Listener } from './listener.js';
import { postgresSharing } from './sharing.js';
import { Tables } from './tables.js';

/** Connects at its first use. */
export function postgresStore(url: string, env: NodeJS.ProcessEnv): Store {
  const address = parseAddress(url, env);
  const database = new Database(address);
  const tables = new Tables(database);
  const listener = new Listener(address);
  return {
    location: locationOf(address),
    cursor: (from) => new PostgresCursor(tables, address, from),
    withLock: (work, lockTimeoutMs) => database.withLock(work, lockTimeoutMs),
    subscribe: (wake, until) => listener.subscribe(wake, until),
    dispose: () => database.dispose(),
    shared: postgresSharing(tables, address),
  };
}
