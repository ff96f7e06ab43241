import { accessSync, constants } from 'node:fs';
import { sep } from 'node:path';
import { causeOf, errnoOf } from '../domain/errors.js';
import type { Workspace } from './workspace.js';

/** What would stop the next record, or the next worker's marker. What is merely absent will be created. */
export function accessProblems({ databaseUrl, ledgerPath, eventsDir }: Workspace): string[] {
  // The final separator makes a file in the folder's place fail.
  const needs = {
    ...(databaseUrl ? {} : { 'the ledger': ledgerPath }),
    'the events folder': eventsDir + sep,
  };
  return Object.entries(needs).flatMap(([what, path]) => {
    try {
      accessSync(path, constants.R_OK | constants.W_OK);
      return [];
    } catch (error) {
      return errnoOf(error) === 'ENOENT' ? [] : `${what} ${path} cannot be written (${causeOf(error)})`;
    }
  });
}
