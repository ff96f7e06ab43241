import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../domain/errors.js';
import { prepareIgnoredFolder } from './prepare-workspace.js';
import type { Workspace } from './workspace.js';

const KEY_FILE = 'check.key';
const KEY_BYTES = 32;

/**
 * Whoever can write to a database can put any host's name on a check, but cannot seal it with that host's key.
 * Undefined if the key cannot be had, and then the check counts as another's.
 */
export function sealCheck({ localDir }: Workspace, taskId: string, command: string): string | undefined {
  try {
    const key = readFileSync(keyFileIn(localDir));
    if (key.length < KEY_BYTES) return undefined;
    return createHmac('sha256', key)
      .update(JSON.stringify([taskId, command]))
      .digest('base64url');
  } catch {
    return undefined;
  }
}

/** Linked into place, so that of several first users all get the same, whole key. */
function keyFileIn(folder: string): string {
  const file = join(folder, KEY_FILE);
  if (existsSync(file)) return file;
  const draft = `${file}.${randomBytes(6).toString('hex')}`;
  prepareIgnoredFolder(folder);
  try {
    writeFileSync(draft, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return file;
}
