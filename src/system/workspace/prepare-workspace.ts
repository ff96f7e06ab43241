import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { causeOf, WatcherError } from '../../domain/errors.js';
import { MARKER_ENDINGS } from '../../domain/tasks/task-files.js';
import { despiteFailure } from '../debug.js';
import { noteMainCheckout } from '../git/checkout.js';
import { makeFolder } from './anchor.js';
import { prepareCopyFolder } from './copy-folder.js';
import { shortPath } from './find-workspace.js';
import { hasEmptyGitignore, ignore, prepareIgnoredFolder } from './ignored-folder.js';
import type { Workspace } from './workspace.js';

/** Creates what a write needs, and keeps the live files out of git. `startMs` is when that write began. */
export function prepareWorkspace(workspace: Workspace, startMs = Date.now()): void {
  const { databaseUrl, ledgerPath, localDir } = workspace;
  prepareCopyFolder(workspace, startMs);
  if (databaseUrl === undefined) createLedgerFolder(dirname(ledgerPath));
  // None of it is worth the loss of a record. `doctor` names an events folder that cannot be used.
  despiteFailure('preparing the workspace', () => {
    if (databaseUrl === undefined) prepareForFile(workspace);
    else prepareForDatabase(workspace);
    if (hasEmptyGitignore(localDir)) prepareIgnoredFolder(localDir);
    noteMainCheckout(workspace.root);
  });
}

/** Before a file is written to `ledger/.local`, which has to work even where the ledger's folder cannot be made. */
export function prepareLocalFolder(workspace: Workspace): void {
  prepareIgnoredFolder(workspace.localDir);
  despiteFailure('preparing the workspace', () => prepareWorkspace(workspace));
}

function createLedgerFolder(folder: string): void {
  try {
    makeFolder(folder);
  } catch (error) {
    if (error instanceof WatcherError) throw error;
    throw new WatcherError(
      'store_unavailable',
      `cannot create the ledger's folder ${folder}: ${causeOf(error)}; check its permissions and ledger_path`,
    );
  }
}

function prepareForFile({ root, ledgerPath, eventsDir, copyDir }: Workspace): void {
  const ledgerDir = dirname(ledgerPath);
  const isFirstWrite = !existsSync(ledgerPath);
  const isNewEventsDir = makeFolder(eventsDir);
  // Popping a stash brings back no empty folder, and one that is gone would pass for markers that were cleaned away.
  const needsFile = copyDir !== undefined && !existsSync(join(eventsDir, '.gitignore'));
  if (!isFirstWrite && !isNewEventsDir && !needsFile && ![ledgerDir, eventsDir].some(hasEmptyGitignore))
    return;

  const events = shortPath(ledgerDir, eventsDir);
  const besideLedger = events !== '.' && !isAbsolute(events) && ledgerDir !== root;
  const ledger = `/${basename(ledgerPath)}`;
  ignore(ledgerDir, [ledger, `${ledger}.lock/`, ...(besideLedger ? [`/${events}/`] : [])], root);
  if (!besideLedger || needsFile) ignoreMarkers(eventsDir, isNewEventsDir, root);
}

/** With no ledger file, the local folder is what marks the workspace. */
function prepareForDatabase({ root, eventsDir, localDir }: Workspace): void {
  if ([join(localDir, '.gitignore'), eventsDir].every(existsSync) && !hasEmptyGitignore(eventsDir)) return;
  prepareIgnoredFolder(localDir);
  ignoreMarkers(eventsDir, makeFolder(eventsDir), root);
}

/** A folder that was there before may hold the project's own files, so there only markers are ignored. */
function ignoreMarkers(eventsDir: string, isNew: boolean, root: string): void {
  ignore(eventsDir, isNew ? ['*'] : Object.values(MARKER_ENDINGS).map((ending) => `/*${ending}`), root);
}
