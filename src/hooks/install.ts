import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { causeOf, WatcherError } from '../domain/errors.js';
import { validate } from '../domain/fields.js';
import { LIMITS } from '../domain/limits.js';
import { findCheckout, foldersUpFrom } from '../probe/git.js';
import { readText } from '../probe/read-text.js';
import { isWorkspace } from '../probe/workspace.js';
import { type Client, clientName } from './clients.js';
import { hookProgram } from './launcher.js';
import { withSessionStartHook } from './settings.js';

const TIMEOUT_SECONDS = 10;

export interface InstallReport {
  client: Client;
  settings_path: string;
  command: string;
  /** False if the hook was there already. */
  changed: boolean;
}

export function installHook(clientArgument: string | undefined, projectDir: string): InstallReport {
  const client = validate(clientName, clientArgument, '--client: ');
  const file = join(projectDir, '.claude', 'settings.json');
  // `|| true`, so that a launcher that has gone missing cannot break the client.
  const command = `${hookProgram(projectDir)} hook run --client ${client} || true`;

  const { text = '', problem } = readText(file, LIMITS.settingsBytes) ?? {};
  if (problem)
    throw new WatcherError(
      'bad_input',
      `${file} ${problem} and was left as it is; correct it and install again`,
    );
  const updated = withSessionStartHook(text, { type: 'command', command, timeout: TIMEOUT_SECONDS }, file);
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (updated !== text) writeFileAtomic.sync(file, updated);
  } catch (error) {
    throw new WatcherError('bad_input', `cannot write ${file}: ${causeOf(error)}; check its permissions`);
  }
  return { client, settings_path: file, command, changed: updated !== text };
}

/** Where the user starts the client. Unlike the ledger, settings belong to each worktree and stay inside it. */
export function findProjectDir(cwd: string): string {
  const gitRoot = findCheckout(cwd)?.root;
  return [...foldersUpFrom(cwd)].find((folder) => folder === gitRoot || isWorkspace(folder)) ?? cwd;
}
