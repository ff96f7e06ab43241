import * as z from 'zod/mini';
import type { SharedSettings } from '../../domain/hosts/shared-settings.js';
import { orUndefined } from '../../system/debug.js';
import type { Sharing } from '../store.js';
import type { Address } from './address.js';
import { unavailable } from './failure.js';
import type { Tables } from './tables.js';

const publication = z.tuple([z.string(), z.record(z.string(), z.string())]);

/**
 * A host's settings are a row of `hosts` too, under a name that no ledger can have. A column for them would take a
 * migration, which only the schema's owner may run.
 */
export function postgresSharing(tables: Tables, address: Address): Sharing {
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
