import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { causeOf } from '../../domain/errors.js';
import { orUndefined } from '../../system/debug.js';
import { oneLine, shorten } from '../../views/text.js';
import { HOOK_SECONDS, type Scope } from '../client.js';
import type { ClientName } from '../clients.js';
import { TRIAL_EVENT } from '../payload.js';
import { findProgram, hookProgram } from './hook-program.js';
import { isThisInstallation, usersPath, yarnFolder } from './launcher.js';
import { hookCommand } from './settings.js';

const SAID_CHARS = 200;

/**
 * Runs a hook's command with an event that reads no task and uses up no news. The settings may be a stranger's, so
 * only if it is to the letter what we would install, and starts the very program that is running. Otherwise undefined.
 */
export function tryHook(
  command: string,
  client: ClientName,
  scope: Scope,
  projectDir: string,
): { failure: string | undefined } | undefined {
  const program = hookProgram(client, scope, projectDir);
  const file = findProgram(program, client, projectDir);
  if (command !== hookCommand(program, client) || !file || !(yarnFolder() || isThisInstallation(file)))
    return undefined;

  const { stdout, stderr, error } = spawnSync('/bin/sh', ['-c', command], {
    cwd: projectDir,
    env: clientsEnvironment(),
    input: JSON.stringify({ hook_event_name: TRIAL_EVENT, cwd: projectDir }),
    encoding: 'utf8',
    timeout: HOOK_SECONDS * 1000,
  });
  const answer = orUndefined(() => JSON.parse(stdout));
  if (answer?.workspace) return { failure: undefined };
  if (answer) return { failure: 'it finds no workspace, and is silent until a task is recorded here' };
  const said = stderr || stdout || (error ? causeOf(error) : 'it printed nothing');
  return { failure: shorten(oneLine(said), SAID_CHARS) };
}

/** Without what a client or a worker around `doctor` has set, and what a package manager has added to PATH. */
function clientsEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/_PROJECT_DIR$|^WATCHER_TASK_ID$/.test(name));
  return { ...Object.fromEntries(kept), PATH: usersPath().join(delimiter) };
}
