import * as z from 'zod/mini';
import type { SharedSettings } from '../../domain/hosts/shared-settings.js';
import { orUndefined } from '../../system/debug.js';
import type { Sharing, Store } from '../store.js';
import { type Address, locationOf, parseAddress } from './address.js';
import { PostgresCursor } from './cursor.js';
import { Database } from './database.js';
import { unavailable } from './failure.js';
import { Listener } from './listener.js';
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

const publication = z.tuple([z.string(), z.record(z.string(), z.string())]);

/**
 * A host's settings are a row of `hosts` too, under a name that no ledger can have. A column for them would take a
 * migration, which only the schema's owner may run.
 */
function postgresSharing(tables: Tables, address: Address): Sharing {
  const settingsList = `${address.ledger}/settings`;
  const failTo = (verb: string) => (error: unknown) => Promise.reject(unavailable(verb, address, error));
  return {
    name: `${address.dbname}/${address.ledger}`,
    announce: (host) => tables.announce(address.ledger, host).catch(failTo('write')),
    silences: () => tables.silences(address.ledger).catch(failTo('read')),
    publishSettings: (host, settings) =>
      tables.announce(settingsList, JSON.stringify([host, settings])).catch(failTo('write')),
    async settings(withinMs) {
      const latest = new Map<string, SharedSettings>();
      for (const [text, silenceMs] of await tables.silences(settingsList).catch(failTo('read'))) {
        const published = orUndefined(() => publication.parse(JSON.parse(text)));
        if (published && silenceMs <= withinMs) latest.set(...published);
      }
      return new Map([...latest].sort(([one], [other]) => (one < other ? -1 : 1)));
    },
  };
}
