import { join } from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { findCheckout, foldersUpFrom } from '../../system/git/checkout.js';
import { isWorkspace } from '../../system/workspace/find-workspace.js';
import type { Scope } from '../client.js';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients.js';
import { programExists } from './launcher.js';
import { findOurHooks, obstaclesIn } from './settings.js';
import { readSettings } from './settings-file.js';

/** Our hooks in one settings file of an agent client. */
export interface Wiring {
  client: ClientName;
  scope: Scope;
  settings_path: string;
  /** How the hooks start `watcher`. */
  command: string;
  command_found: boolean;
  /** Events that `hook install` would add. */
  missing_events: string[];
}

/** Where the user starts the client. Unlike the ledger, settings belong to each worktree and stay inside it. */
export function findProjectDir(cwd: string): string {
  const gitRoot = findCheckout(cwd)?.root;
  return [...foldersUpFrom(cwd)].find((folder) => folder === gitRoot || isWorkspace(folder)) ?? cwd;
}

/** Finds our hooks in every settings file of every client, for `doctor`. */
export function findWirings(projectDir: string): { clients: Wiring[]; warnings: string[] } {
  const clients: Wiring[] = [];
  const warnings: string[] = [];
  const inspect = (client: ClientName, scope: Scope, path: string): void => {
    try {
      const { text } = readSettings(path);
      const hooks = findOurHooks(text, client, path);
      const lost = hooks.find(({ program }) => !programExists(program, client, projectDir));
      const command = (lost ?? hooks[0])?.program;
      if (command === undefined) return;
      const events = CLIENTS[client].settings.registrations.map(({ event }) => event);
      const missing_events = events.filter((event) => !hooks.some((hook) => hook.event === event));
      clients.push({ client, scope, settings_path: path, command, command_found: !lost, missing_events });
      warnings.push(...obstaclesIn(text, client, path));
    } catch (error) {
      warnings.push(messageOf(error));
    }
  };
  for (const client of CLIENT_NAMES) {
    const { projectFiles, userFile } = CLIENTS[client].settings;
    for (const file of projectFiles) inspect(client, 'project', join(projectDir, file));
    inspect(client, 'user', userFile());
  }
  for (const { client, scope, settings_path, command_found } of clients) {
    const remedy = `watcher hook install --client ${client} --scope ${scope}`;
    if (!command_found)
      warnings.push(`the command of the hooks in ${settings_path} cannot be found; run \`${remedy}\``);
  }
  return { clients, warnings };
}
