import { existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { despiteFailure, orUndefined } from '../../system/debug.js';
import { findCheckout, inMainCheckout } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import { listedWorktrees } from '../../system/git/worktrees.js';
import { CLIENT_NAMES, CLIENTS, type ClientName, projectPaths, settingsPath } from '../clients.js';
import { findProgram } from './hook-program.js';
import { findOurHooks } from './settings.js';
import { readSettings } from './settings-file.js';

// A worktree has only what is committed: often neither the settings nor node_modules.

/** Lets the clients that can do so use the main checkout's hooks in a worktree. Git does not see an empty folder. */
export function shareHooksWith(worktree: string, clients: readonly ClientName[] = CLIENT_NAMES): void {
  for (const client of clients) {
    const { neededInWorktree } = CLIENTS[client].settings;
    if (neededInWorktree && existsSync(settingsPath(client, 'project', worktree)))
      despiteFailure('sharing the hooks', () =>
        mkdirSync(join(worktree, neededInWorktree), { recursive: true }),
      );
  }
}

/** Names the worktrees in which the hooks do not run, if they do here or in the main checkout. */
export function worktreeWarnings(client: ClientName, projectDir: string): string[] {
  const { title, settings } = CLIENTS[client];
  const programsIn = (folder: string): string[] =>
    projectPaths(client, folder)
      .flatMap((path) => orUndefined(() => findOurHooks(readSettings(path).text, client, path)) ?? [])
      .map(({ program }) => program);
  const works = (folder: string): boolean =>
    programsIn(folder).some((program) => findProgram(program, client, folder));
  if (![projectDir, inMainCheckout(projectDir)].some(works)) return [];

  const failing = sameFolderInWorktrees(projectDir).filter((folder) => !works(folder));
  const needed = settings.neededInWorktree;
  const byCause = Object.entries({
    [`, which has no ${needed} folder; create that, even empty`]: (folder) =>
      needed && !existsSync(join(folder, needed)),
    [`, which has none in ${settings.projectFiles[0]}; commit that file and bring it in, or install with --scope user`]:
      (folder) => programsIn(folder).length === 0,
    [`, where their command cannot be found; run \`watcher hook install --client ${client}\` there`]: () =>
      true,
  } satisfies Record<string, (folder: string) => unknown>);
  const causeIn = (folder: string): string | undefined => byCause.find(([, applies]) => applies(folder))?.[0];
  return byCause.flatMap(([cause]) => {
    const [first, ...others] = failing.filter((folder) => causeIn(folder) === cause);
    const more = others.length > 0 ? ` (and ${others.length} more like it)` : '';
    return first ? `${title} runs no hooks in the worktree ${first}${more}${cause}` : [];
  });
}

/** `projectDir`, then the folder at the same place in each other worktree. */
function sameFolderInWorktrees(projectDir: string): string[] {
  const checkout = findCheckout(projectDir);
  if (!checkout || !existsSync(join(checkout.commonDir, 'worktrees'))) return [];
  const roots = (orUndefined(() => listedWorktrees(new Git(checkout.root))) ?? []).filter((root) =>
    existsSync(join(root, '.git')),
  );
  const folders = roots.map((root) => join(root, relative(checkout.root, projectDir)));
  return [...new Set([projectDir, ...folders])].filter(existsSync);
}
