import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, relative, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { orUndefined } from '../../system/debug.js';
import { findCheckout, foldersUpFrom, inMainCheckout } from '../../system/git/checkout.js';
import { shellWord } from '../../views/text.js';
import type { Scope } from '../client.js';
import { CLIENTS, type ClientName } from '../clients.js';
import {
  BIN_FOLDER,
  findIn,
  isThisInstallation,
  launcher,
  localBin,
  THROUGH_YARN,
  usersPath,
  yarnFolder,
} from './launcher.js';
import { MAIN_CHECKOUT, type Place } from './site.js';

// A hook's "program" is the part of its command that starts `watcher`.

/** A project's settings are often committed, so there it should work for a teammate, and in a new worktree. */
export function hookProgram(client: ClientName, scope: Scope, projectDir: string): string {
  const places = scope === 'project' ? [CLIENTS[client].settings.project, MAIN_CHECKOUT] : [];
  const [own, main] = places.map((place) => (path: string) => seenFrom(place, projectDir, path));

  const yarn = yarnFolder();
  if (yarn) {
    const folder = (isInstalledByYarn(inMainCheckout(yarn)) ? main?.(yarn) : undefined) ?? own?.(yarn);
    return `yarn --cwd ${folder ?? shellWord(yarn)} ${THROUGH_YARN}`;
  }
  const local = localBin(projectDir);
  if (local) {
    const folders = [own, main].flatMap((nameOf) => nameOf?.(dirname(local)) ?? []);
    return folders.length > 0 ? `PATH=${folders.join(':')}:"$PATH" watcher` : shellWord(local);
  }
  const links = [launcher(), ...usersPath().map((folder) => resolve(folder, 'watcher'))];
  const link = links.find((path) => basename(path) === 'watcher' && isThisInstallation(path));
  // A client that was started from the desktop may not have the global folder on its PATH.
  return link ? `PATH="$PATH":${shellWord(dirname(link))} watcher` : `node ${shellWord(launcher())}`;
}

/** A client copies the plugin away from the package, so it uses whichever `watcher` the user has installed. */
export function pathOfPlugin(project: Place): string {
  const folders = [project, MAIN_CHECKOUT].map(({ inShell }) => `${inShell}/${BIN_FOLDER}`);
  return `PATH="$PATH":${folders.join(':')}`;
}

export function pluginProgram(client: ClientName): string {
  return `${pathOfPlugin(CLIENTS[client].settings.project)} watcher`;
}

export function pluginCommand(client: ClientName): string {
  return `${pluginProgram(client)} hook run --client ${client} --wired --plugin`;
}

/** Shell text for a path that is the same in every clone and worktree. */
function seenFrom({ inShell, folder }: Place, projectDir: string, path: string): string | undefined {
  const base = folder(projectDir);
  if (base === undefined) return undefined;
  const rest = relative(inMainCheckout(base), inMainCheckout(path));
  return rest ? `${inShell}/${shellWord(rest)}` : inShell;
}

function isInstalledByYarn(folder: string): boolean {
  return [...foldersUpFrom(folder)].some((above) => existsSync(join(above, '.pnp.cjs')));
}

/** It looks `watcher` up, rather than naming one file of one machine. */
export function isPortable(program: string): boolean {
  return /(^| )watcher$/.test(program) && !mayFetch(program);
}

export function mayFetch(program: string): boolean {
  return /(^| )(npx|pnpx|bunx|dlx|npm exec|bun x) /.test(program) && !program.includes(' --no');
}

/** The file that a program would start. It is not run for this: the settings may come from a stranger's repository. */
export function findProgram(program: string, client: ClientName, projectDir: string): string | undefined {
  const words = wordsOf(program, client, projectDir);
  const [first = '', last = ''] = [words[0], words.at(-1)];
  if (first === 'yarn' && words[1] === '--cwd')
    return isInstalledByYarn(resolve(projectDir, words[2] ?? '')) ? findIn(usersPath(), 'yarn') : undefined;
  if (last.includes('/')) return findIn([projectDir], last.replace(/^~(?=\/)/, homedir()));
  if (first.startsWith('PATH=')) return findIn(first.slice('PATH='.length).split(delimiter), last);
  // After another word, as in `pnpm watcher`, a package manager looks for it in the project first.
  return findIn([...(words.length > 1 ? [join(projectDir, BIN_FOLDER)] : []), ...usersPath()], last);
}

/** The words of the program's last command, as the shell would expand them in this project. */
function wordsOf(program: string, client: ClientName, projectDir: string): string[] {
  const top = findCheckout(projectDir)?.root ?? projectDir;
  const placed = [CLIENTS[client].settings.project, MAIN_CHECKOUT].reduce(
    (text, { inShell, folder }) => text.replaceAll(inShell, () => shellWord(folder(projectDir) ?? top)),
    program,
  );
  const variable = (name: string): string | undefined => {
    if (name === 'PATH') return usersPath().join(delimiter);
    return name.endsWith('_PROJECT_DIR') ? projectDir : process.env[name];
  };
  const tokens = orUndefined(() => parse(placed, variable)) ?? [];
  return tokens.slice(tokens.findLastIndex((token) => typeof token !== 'string') + 1).map(String);
}
