import { basename, dirname } from 'node:path';
import { findCheckout } from '../../system/git/checkout.js';
import { type Fields, fields } from '../output/fields.js';

/** How a hook's command can name its project: as shell text, and the folder that this text stands for. */
export interface Place {
  readonly inShell: string;
  folder(projectDir: string): string | undefined;
}

/** For a client that finds a project's hooks only when it is started in the top folder. */
export const WHERE_STARTED: Place = { inShell: '"$(pwd)"', folder: (projectDir) => projectDir };

/** For a client that runs hooks in whichever subfolder it was started in. */
export const TOP_OF_CHECKOUT: Place = {
  inShell: '"$(git rev-parse --show-toplevel)"',
  folder: (projectDir) => findCheckout(projectDir)?.root,
};

/** A new worktree has no node_modules of its own. */
export const MAIN_CHECKOUT: Place = {
  inShell: '"$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null)"/..',
  folder(projectDir) {
    const checkout = findCheckout(projectDir);
    // Of a submodule or a bare repository, the git folder is not inside the main checkout.
    return checkout && basename(checkout.commonDir) === '.git' ? dirname(checkout.commonDir) : undefined;
  },
};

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
