import type { Config } from '../config/config.js';
import { nameKey } from '../input/names.js';

/** For each setting that the hosts of a ledger must share, a text that is equal where the values are. */
export type SharedSettings = Readonly<Record<string, string>>;

/** `eventsDir` is as the ledger stores it, so that two spellings of one folder agree. */
export function sharedSettings(
  { stall_after, breakers }: Config,
  eventsDir: string,
  digest: (text: string) => string,
): SharedSettings {
  const values: [string, unknown][] = [
    ['events_dir', eventsDir],
    ['stall_after', stall_after],
    ...Object.entries(breakers).map(([key, value]): [string, unknown] => [`breakers.${key}`, value]),
  ];
  return Object.fromEntries(values.map(([name, value]) => [name, digest(JSON.stringify(value, inOneOrder))]));
}

/** A setting that the other host's release does not have is no difference. */
export function differingSettings(ours: SharedSettings, theirs: SharedSettings): string[] {
  return Object.keys(ours).filter((name) => Object.hasOwn(theirs, name) && theirs[name] !== ours[name]);
}

/** Agents may be listed in any order and letter case. */
function inOneOrder(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => [nameKey(key), inner] as const);
  return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
}
