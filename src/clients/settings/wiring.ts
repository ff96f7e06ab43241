import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { causeOf, messageOf } from '../../domain/errors.js';
import { isoTime } from '../../domain/time.js';
import { orUndefined } from '../../system/debug.js';
import { findCheckout, foldersUpFrom } from '../../system/git/checkout.js';
import { isWorkspace } from '../../system/workspace/find-workspace.js';
import { oneLine, shorten } from '../../views/text.js';
import { HOOK_SECONDS, type Scope } from '../client.js';
import { CLIENT_NAMES, CLIENTS, type ClientName, projectPaths } from '../clients.js';
import { lastCallMs } from '../last-call.js';
import { TRIAL_EVENT } from '../payload.js';
import { findProgram, hookProgram, mayFetch, pluginCommand, pluginProgram } from './hook-program.js';
import { isThisInstallation, usersPath } from './launcher.js';
import { type HookSource, obstaclesTo, settingsView } from './obstacles.js';
import { findOurHooks, hookCommand, type OurHook } from './settings.js';
import { readSettings } from './settings-file.js';
import { worktreeWarnings } from './worktrees.js';

/** Our hooks in one settings file of an agent client. */
export interface Wiring {
  client: ClientName;
  scope: Scope;
  /** The hooks are the plugin's, and `settings_path` is in the client's copy of that. */
  plugin: boolean;
  settings_path: string;
  /** How the hooks start `watcher`. */
  command: string;
  command_found: boolean;
  /** Null if the command was not tried, because it is not exactly one that this release installs. */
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

/** Finds our hooks in every settings file and plugin of every client, for `doctor`. */
export function findWirings(projectDir: string, workspaceRoot: string): Wirings {
  const found: Wirings = { clients: [], last_called: {}, warnings: [] };
  for (const client of CLIENT_NAMES) {
    const calledMs = lastCallMs(workspaceRoot, client);
    if (calledMs !== undefined) found.last_called[client] = isoTime(calledMs);
    const wirings = placesOfHooks(client, projectDir).flatMap(({ path, ...place }) => {
      try {
        return inspect({ client, projectDir, file: readSettings(path), ...place }, calledMs) ?? [];
      } catch (error) {
        found.warnings.push(messageOf(error));
        return [];
      }
    });
    const isWiredEverywhere = wirings.some(({ scope }) => scope === 'user');
    found.clients.push(...wirings);
    found.warnings.push(
      ...new Set(wirings.flatMap(({ obstacles }) => obstacles)),
      ...wirings.filter(({ command }) => mayFetch(command)).map(fetchWarning),
      ...(isWiredEverywhere ? [] : worktreeWarnings(client, projectDir)),
    );
  }
  return found;
}

function placesOfHooks(
  client: ClientName,
  projectDir: string,
): (Pick<HookSource, 'scope' | 'plugin'> & { path: string })[] {
  const { userFile, findPlugin } = CLIENTS[client].settings;
  const inProject = projectPaths(client, projectDir).filter((path) => path !== userFile());
  const plugin = findPlugin?.(settingsView(client, projectDir));
  const scopeOf = (path = ''): Scope => (inProject.includes(path) ? 'project' : 'user');
  return [
    ...[...inProject, userFile()].map((path) => ({ path, scope: scopeOf(path) })),
    ...(plugin ? [{ path: plugin.hooksFile, scope: scopeOf(plugin.enabledIn), plugin }] : []),
  ];
}

function inspect(source: HookSource, calledMs: number | undefined): Wiring | undefined {
  const { client, scope, projectDir, file, plugin } = source;
  const hooks = findOurHooks(file.text, client, file.path);
  const lost = hooks.find(({ program }) => !findProgram(program, client, projectDir));
  const hook = lost ?? hooks[0];
  if (!hook) return undefined;

  const events = plugin ? [] : CLIENTS[client].settings.registrations.map(({ event }) => event);
  const trial = lost ? undefined : tryHook(hooks, source);
  const { blocked, unapproved } = obstaclesTo(source, calledMs);
  const remedy = plugin ? 'install the package delegation-watcher globally' : reinstall(source);
  return {
    client,
    scope,
    plugin: plugin !== undefined,
    settings_path: file.path,
    command: hook.program,
    command_found: !lost,
    command_works: trial ? !trial.failure : null,
    missing_events: events.filter((event) => !hooks.some((each) => each.event === event)),
    obstacles: [
      ...blocked,
      ...unapproved,
      ...(lost ? [`the command of the hooks in ${file.path} cannot be found; ${remedy}`] : []),
      ...(trial?.failure
        ? [`the command of the hooks in ${file.path} failed a trial: ${trial.failure}`]
        : []),
    ],
  };
}

function fetchWarning(wiring: Wiring): string {
  return `the hooks in ${wiring.settings_path} would fetch a stranger's package wherever ours is missing; ${reinstall(wiring)}`;
}

function reinstall({ client, scope }: Pick<Wiring, 'client' | 'scope'>): string {
  return `run \`watcher hook install --client ${client} --scope ${scope}\``;
}

const SAID_CHARS = 200;

/**
 * Runs a hook's command with an event that reads no task and uses up no news. The settings may be a stranger's, so
 * only if it is to the letter what we would install, and starts the very program that is running. Otherwise undefined.
 */
function tryHook(
  hooks: readonly OurHook[],
  { client, scope, projectDir, plugin }: HookSource,
): { failure: string | undefined } | undefined {
  const program = plugin ? pluginProgram(client) : hookProgram(client, scope, projectDir);
  const command = plugin ? `${pluginCommand(client)} || true` : hookCommand(program, client);
  const file = findProgram(program, client, projectDir);
  const startsThis = file !== undefined && (program.startsWith('yarn ') || isThisInstallation(file));
  if (!startsThis || !hooks.some((hook) => hook.command === command)) return undefined;

  const { stdout, stderr, error } = spawnSync('/bin/sh', ['-c', command], {
    cwd: projectDir,
    env: clientsEnvironment(),
    input: JSON.stringify({ hook_event_name: TRIAL_EVENT, cwd: projectDir }),
    encoding: 'utf8',
    timeout: HOOK_SECONDS * 1000,
  });
  if (orUndefined(() => 'workspace' in JSON.parse(stdout))) return { failure: undefined };
  const said = stderr || stdout || (error ? causeOf(error) : 'it printed nothing');
  return { failure: shorten(oneLine(said), SAID_CHARS) };
}

/** Without what a client or a worker around `doctor` has set, and what a package manager has added to PATH. */
function clientsEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/_PROJECT_DIR$|^WATCHER_TASK_ID$/.test(name));
  return { ...Object.fromEntries(kept), PATH: usersPath().join(delimiter) };
}
