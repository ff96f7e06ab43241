import { join } from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { findCheckout, foldersUpFrom } from '../../system/git/checkout.js';
import { isWorkspace } from '../../system/workspace/workspace.js';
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

export function findWirings(projectDir: string): { clients: Wiring[]; warnings: string[] } {
  const files = CLIENT_NAMES.flatMap((client) => {
    const { projectFiles, userFile } = CLIENTS[client].settings;
    const inProject = projectFiles.map((file) => ({
      client,
      scope: 'project' as const,
      path: join(projectDir, file),
    }));
    return [...inProject, { client, scope: 'user' as const, path: userFile() }];
  });

  const warnings: string[] = [];
  const clients = files.flatMap(({ client, scope, path }) => {
    try {
      const { text } = readSettings(path);
      const wiring = wiringIn({ path, text }, client, scope, projectDir);
      if (wiring) warnings.push(...obstaclesIn(text, client, path));
      return wiring ?? [];
    } catch (error) {
      warnings.push(messageOf(error));
      return [];
    }
  });
  for (const { client, scope, settings_path, command_found } of clients) {
    const remedy = `watcher hook install --client ${client} --scope ${scope}`;
    if (!command_found)
      warnings.push(`the command of the hooks in ${settings_path} cannot be found; run \`${remedy}\``);
  }
  return { clients, warnings };
}

function wiringIn(
  { path, text }: { path: string; text: string },
  client: ClientName,
  scope: Scope,
  projectDir: string,
): Wiring | undefined {
  const hooks = findOurHooks(text, client, path);
  const lost = hooks.find(({ program }) => !programExists(program, client, projectDir));
  const shown = lost ?? hooks[0];
  if (!shown) return undefined;
  const events = CLIENTS[client].settings.registrations.map(({ event }) => event);
  const missing_events = events.filter((event) => !hooks.some((hook) => hook.event === event));
  return { client, scope, settings_path: path, command: shown.program, command_found: !lost, missing_events };
}
