import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../../system/debug.js';
import { readText } from '../../system/files/read.js';
import { foldersUpFrom, inMainCheckout } from '../../system/git/checkout.js';
import { shellWord } from '../../views/text.js';

// How to start this same installation again from a shell, whichever way it was installed. Never through `npx`, which
// would fetch a stranger's package of the same name wherever ours is missing.

export const BIN_FOLDER = join('node_modules', '.bin');
/** `-B`, or a script of that name in package.json would come first. */
export const THROUGH_YARN = 'run -B watcher';
const TARGET_OF_SHIM = /\$basedir\w*"?\/'?([^"'\n]*watcher\.js)/;

/** The path that this process was started by: npm's link, if there is one. */
export function launcher(): string {
  return resolve(process.argv[1] ?? 'watcher');
}

export function isThisInstallation(path: string): boolean {
  return orUndefined(() => realpathSync.native(targetOf(path)) === realpathSync.native(launcher())) === true;
}

/** Where npm makes a link, pnpm writes a shell script. */
function targetOf(path: string): string {
  if (!path.endsWith('/watcher') || lstatSync(path).isSymbolicLink()) return path;
  const target = readText(path, LIMITS.settingsBytes)?.text?.match(TARGET_OF_SHIM)?.[1];
  return target ? join(realpathSync.native(dirname(path)), target) : path;
}

/** This installation, if it is a dependency of the project around `folder`. A worktree may use the main checkout's. */
export function localBin(folder: string): string | undefined {
  return [folder, inMainCheckout(folder)]
    .flatMap((start) => [...foldersUpFrom(start)])
    .map((above) => join(above, BIN_FOLDER, 'watcher'))
    .find((bin) => existsSync(bin) && isThisInstallation(bin));
}

/** Under Plug'n'Play the package is in a zip file, and only Yarn can start it, from the package that depends on it. */
export function yarnFolder(): string | undefined {
  if (!process.versions.pnp) return undefined;
  return [...foldersUpFrom(process.cwd())].find((folder) => existsSync(join(folder, 'package.json')));
}

/** PATH without what a package manager has added for this one command. */
export function usersPath(): string[] {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  // Under Plug'n'Play a node_modules/.bin on PATH is the user's own, and may hold Yarn itself.
  const isAdded = (folder: string): boolean =>
    folder === process.env.BERRY_BIN_FOLDER || (!process.versions.pnp && folder.endsWith(BIN_FOLDER));
  return folders.filter((folder) => !isAdded(folder));
}

export function findIn(folders: readonly string[], name: string): string | undefined {
  return folders.map((folder) => resolve(folder, name)).find(existsSync);
}

/** How the agent starts `watcher` from its own shell, for the commands in a briefing. */
export function programFor(cwd: string): string {
  const yarn = yarnFolder();
  if (yarn) return `yarn ${yarn === cwd ? '' : `--cwd ${shellWord(yarn)} `}${THROUGH_YARN}`;
  // The last folder may be the one that the hook's command has added, which the agent's shell does not have.
  const onPath = findIn(usersPath().slice(0, -1), 'watcher');
  return onPath && isThisInstallation(onPath) ? 'watcher' : shellWord(localBin(cwd) ?? launcher());
}
