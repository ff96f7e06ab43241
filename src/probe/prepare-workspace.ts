import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { causeOf, WatcherError } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { MARKER_ENDINGS } from '../domain/task-files.js';
import { readText } from './read-text.js';
import { shortPath, type Workspace } from './workspace.js';

/** Creates what a write needs, and keeps the live files out of git. */
export function prepareWorkspace(workspace: Workspace): void {
  if (workspace.databaseUrl === undefined) prepareForFile(workspace);
  else prepareForDatabase(workspace);
}

function prepareForFile({ root, ledgerPath, eventsDir }: Workspace): void {
  const ledgerDir = dirname(ledgerPath);
  try {
    mkdirSync(ledgerDir, { recursive: true });
  } catch (error) {
    throw new WatcherError(
      'store_unavailable',
      `cannot create the ledger's folder ${ledgerDir}: ${causeOf(error)}; check its permissions and ledger_path`,
    );
  }
  try {
    const isFirstWrite = !existsSync(ledgerPath);
    const isNewEventsDir = mkdirSync(eventsDir, { recursive: true }) !== undefined;
    if (!isFirstWrite && !isNewEventsDir) return;
    const events = shortPath(ledgerDir, eventsDir);
    const besideLedger = events !== '.' && !isAbsolute(events) && ledgerDir !== root;
    const ledger = `/${basename(ledgerPath)}`;
    ignore(ledgerDir, [ledger, `${ledger}.lock/`, ...(besideLedger ? [`/${events}/`] : [])], root);
    if (!besideLedger) ignoreMarkers(eventsDir, isNewEventsDir, root);
  } catch {
    // Neither is worth the loss of a record. `doctor` names an events folder that cannot be used.
  }
}

/** With no ledger file, the local folder is what marks the workspace. */
function prepareForDatabase({ root, eventsDir, localDir }: Workspace): void {
  if (existsSync(localDir) && existsSync(eventsDir)) return;
  try {
    prepareIgnoredFolder(localDir);
    ignoreMarkers(eventsDir, mkdirSync(eventsDir, { recursive: true }) !== undefined, root);
  } catch {
    // The database takes the record all the same.
  }
}

/** A folder that was there before may hold the project's own files, so there only markers are ignored. */
function ignoreMarkers(eventsDir: string, isNew: boolean, root: string): void {
  ignore(eventsDir, isNew ? ['*'] : Object.values(MARKER_ENDINGS).map((ending) => `/*${ending}`), root);
}

/** For a folder that holds nothing but our own files. */
export function prepareIgnoredFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  ignore(folder, ['*']);
}

/** A `.gitignore` that we create ignores itself too, except at the root, where people will add to it. */
function ignore(folder: string, patterns: readonly string[], root?: string): void {
  const file = join(folder, '.gitignore');
  const existing = readText(file, LIMITS.settingsBytes);
  if (existing?.problem) return;
  const text = existing?.text ?? '';
  const present = text.split('\n').map((line) => line.trim());
  const wanted = existing || folder === root ? patterns : [...patterns, '/.gitignore'];
  const missing = wanted.filter((pattern) => !present.includes(pattern));
  if (missing.length > 0) appendFileSync(file, `${/[^\n]$/.test(text) ? '\n' : ''}${missing.join('\n')}\n`);
}
