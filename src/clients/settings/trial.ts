import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { causeOf } from '../../domain/errors.js';
import { orUndefined } from '../../system/debug.js';
import { oneLine, shorten } from '../../views/text.js';
import { HOOK_SECONDS } from '../client.js';
import { TRIAL_EVENT } from '../payload.js';
import { findProgram, hookProgram, pluginCommand, pluginProgram } from './hook-program.js';
import { isThisInstallation, usersPath } from './launcher.js';
import type { HookSource } from './obstacles.js';
import { hookCommand, type OurHook } from './settings.js';

const SAID_CHARS = 200;

/**
 * Runs a hook's command with an event that reads no task and uses up no news. The settings may be a stranger's, so
 * only if it is to the letter what we would install, and starts the very program that is running. Otherwise undefined.
 */
export function tryHook(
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
