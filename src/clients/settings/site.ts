import { type Fields, fields } from '../output/fields.js';

/** One of our hooks, where a client's settings have it. */
export interface PlacedHook {
  readonly event: string;
  /** Its indexes: of the group among the event's, and of itself in the group. */
  readonly position: readonly [number, number];
  readonly matcher: unknown;
  readonly handler: Fields;
}

/** A client's settings, as it reads them when it is started in a project. */
export interface SettingsView {
  readonly projectDir: string;
  /** The one that counts most first. */
  readonly files: readonly string[];
  /** JSON or TOML, by its name. Empty if it is missing or does not parse. */
  read(path: string): Fields;
  /** An obstacle, if the first of `files` that sets the dotted `key` gives it the value `off`. */
  switchedOff(files: readonly string[], key: string, off: boolean): string[];
}

/** A client's copy of our plugin. */
export interface InstalledPlugin {
  /** The client's name for it. */
  readonly id: string;
  readonly hooksFile: string;
  /** A settings file that the client has to be able to read, or it loses the plugin with it. */
  readonly enabledIn?: string;
}

/** A file with our hooks, and what is around it, for an adapter to say what is in their way. */
export interface Site extends SettingsView {
  readonly path: string;
  readonly isUsersOwn: boolean;
  readonly plugin: InstalledPlugin | undefined;
  readonly hooks: readonly PlacedHook[];
  /** Whether a hook was called after both the hooks' file and `path` last changed, which proves that they work. */
  wasCalledSince(path: string): boolean;
}

/** Clients call a plugin NAME@MARKETPLACE. */
export function isOurPlugin(id: string): boolean {
  return /^watcher@[\w.-]+$/.test(id);
}

/** The key has dots between its levels. */
export function valueAt(settings: Fields, key: string): unknown {
  return key.split('.').reduce<unknown>((value, name) => fields(value)[name], settings);
}
