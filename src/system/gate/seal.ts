import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../../domain/errors.js';
import { despiteFailure } from '../debug.js';
import { copyLocalFile, restoreLocalFile } from '../workspace/copy-folder.js';
import { prepareLocalFolder } from '../workspace/prepare-workspace.js';
import type { Workspace } from '../workspace/workspace.js';

const KEY_FILE = 'check.key';
const KEY_BYTES = 32;

/**
 * Signs a check with this workspace's key. Whoever can write to a database can put any host's name on a check, but
 * cannot forge this. Undefined if the key cannot be had, and then the check counts as another host's.
 */
export function sealCheck(workspace: Workspace, taskId: string, command = 'gate.check'): string | undefined {
  return despiteFailure('sealing a check', () => {
    // A new key in a lost one's place would disown every check so far.
    restoreLocalFile(workspace, KEY_FILE);
    if (!existsSync(join(workspace.localDir, KEY_FILE))) prepareLocalFolder(workspace);
    const key = readFileSync(keyFileIn(workspace.localDir));
    copyLocalFile(workspace, KEY_FILE);
    if (key.length < KEY_BYTES) return undefined;
    return createHmac('sha256', key)
      .update(JSON.stringify([taskId, command]))
      .digest('base64url');
  });
}

/** Linked into place, so that of several first users all get the same, whole key. */
function keyFileIn(folder: string): string {
  const file = join(folder, KEY_FILE);
  if (existsSync(file)) return file;
  const draft = `${file}.${randomBytes(6).toString('hex')}`;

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
