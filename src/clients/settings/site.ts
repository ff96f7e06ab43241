import { type Fields, fields } from '../output/fields.js';

/** One of our hooks, where a client's settings have it. */
export interface PlacedHook {
  readonly event: string;
  /** Its indexes: of the group among the event's, and of itself in the group. */
  readonly position: readonly [number, number];
  readonly matcher: unknown;
  readonly handler: Fields;
}

/** A settings file with our hooks, and a view of the files around it, for an adapter to say what is in their way. */
export interface Site {
  readonly path: string;
  readonly isUsersOwn: boolean;
  readonly projectDir: string;
  readonly hooks: readonly PlacedHook[];
  /** The client's settings files, the one that counts most first. */
  readonly files: readonly string[];
  /** JSON or TOML, by its name. Empty if it is missing or does not parse. */
  read(path: string): Fields;
  /** An obstacle, if the first of `files` that sets the dotted `key` gives it the value `off`. */
  switchedOff(files: readonly string[], key: string, off: boolean): string[];
}

/** The key has dots between its levels. */
export function valueAt(settings: Fields, key: string): unknown {
  return key.split('.').reduce<unknown>((value, name) => fields(value)[name], settings);
}
