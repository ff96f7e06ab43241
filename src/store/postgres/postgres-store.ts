import type { Store } from '../store.js';
import { locationOf, parseAddress } from './address.js';
import { PostgresCursor } from './cursor.js';
import { Session } from './database.js';
import { unavailable } from './failure.js';
import { Listener } from './listener.js';
import { Tables } from './tables.js';

/** Connects at its first use. */
export function postgresStore(url: string, env: NodeJS.ProcessEnv): Store {
  const address = parseAddress(url, env);
  const session = new Session(address);
  const tables = new Tables(session);
  const listener = new Listener(address);
  const failTo = (verb: string) => (error: unknown) => Promise.reject(unavailable(verb, address, error));
  return {
    location: locationOf(address),
    cursor: (from) => new PostgresCursor(tables, address, from),
    inTurn: (work, patienceMs) => session.inTurn(work, patienceMs),
    subscribe: (wake, until) => listener.subscribe(wake, until),
    dispose: () => session.dispose(),
    shared: {
      name: `${address.dbname}/${address.ledger}`,
      announce: (host) => tables.announce(host).catch(failTo('write')),
      silences: () => tables.silences().catch(failTo('read')),
    },
  };
}
