import { statSync } from 'node:fs';
import { messageOf } from '../../domain/errors.js';
import { isoTime } from '../../domain/time.js';
import { findCheckout, foldersUpFrom } from '../../system/git/checkout.js';
import { isWorkspace } from '../../system/workspace/find-workspace.js';
import type { Scope } from '../client.js';
import { CLIENT_NAMES, CLIENTS, type ClientName, projectPaths } from '../clients.js';
import { lastCallMs } from '../last-call.js';
import { findProgram, mayFetch } from './hook-program.js';
import { obstaclesTo } from './obstacles.js';
import { findOurHooks } from './settings.js';
import { readSettings } from './settings-file.js';
import { tryHook } from './trial.js';
import { worktreeWarnings } from './worktrees.js';

/** Our hooks in one settings file of an agent client. */
export interface Wiring {
  client: ClientName;
  scope: Scope;
  settings_path: string;
  /** How the hooks start `watcher`. */
  command: string;
  command_found: boolean;
  /** Null if the command was not tried, because it is not exactly the one that `hook install` would write. */
  command_works: boolean | null;
  /** Events that `hook install` would add. */
  missing_events: string[];
  /** Why the hooks do not run, each with its remedy. */
  obstacles: string[];
}

export interface Wirings {
  clients: Wiring[];
  last_called: Partial<Record<ClientName, string>>;
  warnings: string[];
}

/** Where the user starts the client. Unlike the ledger, settings belong to each worktree and stay inside it. */
export function findProjectDir(cwd: string): string {
  const gitRoot = findCheckout(cwd)?.root;
  return [...foldersUpFrom(cwd)].find((folder) => folder === gitRoot || isWorkspace(folder)) ?? cwd;
}

/** Finds our hooks in every settings file of every client, for `doctor`. */
export function findWirings(projectDir: string, workspaceRoot: string): Wirings {
  const found: Wirings = { clients: [], last_called: {}, warnings: [] };
  for (const client of CLIENT_NAMES) {
    const calledMs = lastCallMs(workspaceRoot, client);
    if (calledMs !== undefined) found.last_called[client] = isoTime(calledMs);
    const userFile = CLIENTS[client].settings.userFile();
    for (const path of new Set([...projectPaths(client, projectDir), userFile])) {
      try {
        const wiring = inspect(client, path === userFile ? 'user' : 'project', path, projectDir, calledMs);
        if (wiring) found.clients.push(wiring);
      } catch (error) {
        found.warnings.push(messageOf(error));
      }
    }
    const wirings = found.clients.filter((wiring) => wiring.client === client);
    found.warnings.push(
      ...new Set(wirings.flatMap(({ obstacles }) => obstacles)),
      ...wirings.filter(({ command }) => mayFetch(command)).map(fetchWarning),
      ...(wirings.some(({ scope }) => scope === 'user') ? [] : worktreeWarnings(client, projectDir)),
    );
  }
  return found;
}

function inspect(
  client: ClientName,
  scope: Scope,
  path: string,
  projectDir: string,
  calledMs = 0,
): Wiring | undefined {
  const file = readSettings(path);
  const hooks = findOurHooks(file.text, client, path);
  const lost = hooks.find(({ program }) => !findProgram(program, client, projectDir));
  const hook = lost ?? hooks[0];
  if (!hook) return undefined;

  const events = CLIENTS[client].settings.registrations.map(({ event }) => event);
  const trial = tryHook(hook.command, client, scope, projectDir);
  const { blocked, unapproved } = obstaclesTo(client, scope, projectDir, file);
  return {
    client,
    scope,
    settings_path: path,
    command: hook.program,
    command_found: !lost,
    command_works: trial ? !trial.failure : null,
    missing_events: events.filter((event) => !hooks.some((each) => each.event === event)),
    obstacles: [
      ...blocked,
      // A call since the last change proves more than our reading of the client's records.
      ...(calledMs > statSync(path).mtimeMs ? [] : unapproved),
      ...(lost
        ? [`the command of the hooks in ${path} cannot be found; ${reinstall({ client, scope })}`]
        : []),
      ...(trial?.failure ? [`the command of the hooks in ${path} failed a trial: ${trial.failure}`] : []),
    ],
  };
}

function fetchWarning(wiring: Wiring): string {
  return `the hooks in ${wiring.settings_path} would fetch a stranger's package wherever ours is missing; ${reinstall(wiring)}`;
}

function reinstall({ client, scope }: Pick<Wiring, 'client' | 'scope'>): string {
  return `run \`watcher hook install --client ${client} --scope ${scope}\``;
}
