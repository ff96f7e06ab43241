import { realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative, resolve } from 'node:path';
import { foldersUpFrom } from '../probe/git.js';
import { shellWord } from '../views/text.js';

// How to start this same installation again from a shell, whichever way it was installed.

const LOCAL_BIN = join('node_modules', '.bin', 'watcher');

/** As it was started: through npm's link, if there is one. */
function launcher(): string {
  return resolve(process.argv[1] ?? 'watcher');
}

function isThisInstallation(path: string): boolean {
  try {
    return realpathSync(path) === realpathSync(launcher());
  } catch {
    return false;
  }
}

function localBinAbove(folder: string): string | undefined {
  return [...foldersUpFrom(folder)].map((above) => join(above, LOCAL_BIN)).find(isThisInstallation);
}

function binOnPath(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.map((folder) => resolve(folder, 'watcher')).find(isThisInstallation);
}

/** For the client's settings, which are often committed: it should work on a teammate's machine too. */
export function hookProgram(projectDir: string): string {
  const local = localBinAbove(projectDir);
  if (local) return `"\${CLAUDE_PROJECT_DIR:-.}"/${shellWord(relative(projectDir, local))}`;
  const link = basename(launcher()) === 'watcher' ? launcher() : binOnPath();
  // A client that was started from the desktop may not have npm's global folder on its PATH.
  return link ? `PATH="$PATH":${shellWord(dirname(link))} watcher` : `node ${shellWord(launcher())}`;
}

/** For the commands in a briefing, which the agent runs in its own shell. */
export function programFor(cwd: string): string {
  if (localBinAbove(cwd)) return 'npx watcher';
  return binOnPath() ? 'watcher' : shellWord(launcher());
}
