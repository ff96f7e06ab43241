import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative, resolve } from 'node:path';
import { foldersUpFrom } from '../../system/git/checkout.js';
import { shellWord } from '../../views/text.js';
import type { Scope } from '../client.js';
import { CLIENTS, type ClientName } from '../clients.js';

// How to start this same installation again from a shell, whichever way it was installed.

const LOCAL_BIN = join('node_modules', '.bin', 'watcher');
const ALSO_ON_PATH = 'PATH="$PATH":';

/** The path that this process was started by: npm's link, if there is one. */
function launcher(): string {
  return resolve(process.argv[1] ?? 'watcher');
}

function isThisInstallation(path: string): boolean {
  return (
    [path, launcher()].every(existsSync) && realpathSync.native(path) === realpathSync.native(launcher())
  );
}

function localBinAbove(folder: string): string | undefined {
  return [...foldersUpFrom(folder)].map((above) => join(above, LOCAL_BIN)).find(isThisInstallation);
}

function onPath(name: string): string[] {
  return (process.env.PATH?.split(delimiter) ?? []).map((folder) => resolve(folder, name));
}

/** How a hook starts `watcher`. A project's settings are often committed, so it should work for a teammate too. */
export function hookProgram(client: ClientName, scope: Scope, projectDir: string): string {
  const local = localBinAbove(projectDir);
  const { inShell, folder } = CLIENTS[client].settings.project;
  const base = scope === 'project' ? folder(projectDir) : undefined;
  if (local) return base ? `${inShell}/${shellWord(relative(base, local))}` : shellWord(local);
  const link = basename(launcher()) === 'watcher' ? launcher() : onPath('watcher').find(isThisInstallation);
  // A client that was started from the desktop may not have npm's global folder on its PATH.
  return link ? `${ALSO_ON_PATH}${shellWord(dirname(link))} watcher` : `node ${shellWord(launcher())}`;
}

/** Whether a `hookProgram` can be found. It is never run: the settings may come from a stranger's repository. */
export function programExists(program: string, client: ClientName, projectDir: string): boolean {
  const unquote = (word: string): string => word.replace(/^(['"])(.*)\1$/s, '$2').replaceAll("'\\''", "'");
  const [, last] = program.match(/^[^']*(?:&&|;) *(.*)$/s) ?? [];
  if (last) return programExists(last, client, projectDir);
  const { inShell, folder } = CLIENTS[client].settings.project;
  if (program.startsWith(`${inShell}/`))
    return existsSync(resolve(folder(projectDir) ?? projectDir, unquote(program.slice(inShell.length + 1))));
  if (program.startsWith(ALSO_ON_PATH)) {
    const folder = unquote(program.slice(ALSO_ON_PATH.length, -' watcher'.length));
    return [...onPath('watcher'), join(folder, 'watcher')].some(existsSync);
  }
  if (program.startsWith('npx ')) return [join(projectDir, LOCAL_BIN), ...onPath('watcher')].some(existsSync);
  const file = unquote(program.replace(/^node /, ''));
  return (file.includes('/') ? [resolve(projectDir, file)] : onPath(file)).some(existsSync);
}

/** How the agent starts `watcher` from its own shell, for the commands in a briefing. */
export function programFor(cwd: string): string {
  if (localBinAbove(cwd)) return 'npx watcher';
  return onPath('watcher').some(isThisInstallation) ? 'watcher' : shellWord(launcher());
}
