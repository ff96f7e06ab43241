import { type Stats, statSync } from 'node:fs';
import { relative } from 'node:path';
import type { EmptyScope } from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import { shortPath } from '../workspace/find-workspace.js';
import type { Workspace } from '../workspace/workspace.js';
import { matcher, walkFiles } from './walk.js';

/** Looks for new data in a source that was empty: the time of a file in its scope, not hidden, that `isWanted`. */
export function findArrival(
  workspace: Workspace,
  { scope, pattern }: EmptyScope,
  isWanted: (mtimeMs: number) => boolean,
): number | undefined {
  const { root, ledgerPath, eventsDir, logsDir } = workspace;
  const ours = [ledgerPath, `${ledgerPath}.lock`, eventsDir, logsDir];
  const matches = matcher(pattern);
  let found: number | undefined;
  for (const place of scope) {
    const visit = (path: string, { mtimeMs }: Stats): boolean => {
      const names = [relative(place, path), shortPath(root, path)];
      if (isWanted(mtimeMs) && (path === place || names.some(matches))) found = mtimeMs;
      return found !== undefined;
    };
    try {
      const stats = statSync(place);
      const skip = (path: string, name: string): boolean => name.startsWith('.') || ours.includes(path);
      if (stats.isDirectory()) walkFiles(place, { maxEntries: LIMITS.folderEntries, skip, visit });
      else visit(place, stats);
    } catch {
      // An unreadable scope has no new data. The hold has other ways to end.
    }
    if (found !== undefined) break;
  }
  return found;
}
