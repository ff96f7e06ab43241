import { accessSync, constants, existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { causeOf, errnoOf } from '../../domain/errors.js';
import { listFolder } from '../files/read.js';
import { foldersUpFrom } from '../git/checkout.js';
import type { Workspace } from './workspace.js';

/** What this user cannot write, as after one run under `sudo`. What is merely absent will be created. */
export function accessProblems(workspace: Workspace): string[] {
  const { databaseUrl, ledgerPath, eventsDir, cacheDir, logsDir, localDir, copyDir } = workspace;
  // The final separator makes a file in a folder's place fail.
  const needs: [what: string, paths: string[], consequence?: string][] = [
    ['the ledger', databaseUrl ? [] : [ledgerPath]],
    ['the events folder', [eventsDir + sep]],
    ['the cache', withEntries(cacheDir), 'no stop is held and commands are slower; delete it, or chown it'],
    ['the logs folder', [logsDir + sep], "workers' output is not kept"],
    ['the local folder', withEntries(localDir), 'records cannot be kept for later, and checks may not run'],
    [
      "the ledger's copy",
      copyDir ? [[...foldersUpFrom(copyDir)].find(existsSync) ?? copyDir, ...withEntries(copyDir)] : [],
      '`git clean` can take the history',
    ],
  ];
  return needs.flatMap(([what, paths, consequence]) => {
    const problem = paths.map(whyNotWritable).find(Boolean);
    return problem ? `${what} ${problem}${consequence ? `, so ${consequence}` : ''}` : [];
  });
}

function whyNotWritable(path: string): string | undefined {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return undefined;
  } catch (error) {
    return errnoOf(error) === 'ENOENT' ? undefined : `${path} cannot be written (${causeOf(error)})`;
  }
}

/** A `.gitignore` is written once, so it does not matter whose it is. */
function withEntries(folder: string): string[] {
  const names = listFolder(folder).filter((name) => name !== '.gitignore');
  return [folder + sep, ...names.map((name) => join(folder, name))];
}
