import { tmpdir } from 'node:os';
import { isAbsolute, join, relative } from 'node:path';
import { hasCode } from '../../domain/errors.js';
import type { Found } from '../../domain/gate/findings.js';
import { LIMITS } from '../../domain/limits.js';
import { debug } from '../debug.js';
import { walkFiles } from '../files/walk.js';
import { findCheckout } from '../git/checkout.js';
import type { EvidenceFiles } from './files.js';
import { isWithin, realPathOf } from './roots.js';

/** What running tests leaves behind. */
export const LITTER =
  /(^|\/)(__pycache__|node_modules|target|coverage|[^/]*\.egg-info|\.[^/]*cache|\.(git|tox|venv|coverage))(\/|$)/;
const MOST_FILES = 200;

/** Those of a client's listed files that are work. One that is gone was scratch, and so is one in a temporary folder. */
export function listedWork(paths: readonly string[], files: EvidenceFiles, sinceMs: number): Found[] {
  const temporary = [tmpdir(), '/tmp', '/var/tmp'].flatMap((folder) => [folder, realPathOf(folder)]);
  // A client keeps its plans and memories in hidden folders.
  const isScratch = (path: string): boolean =>
    !isAbsolute(path) || path.includes('/.') || temporary.some((folder) => isWithin(path, folder));
  return paths.flatMap((path) => {
    const found = files.artifact({ path, spellings: [] }, sinceMs);
    const isWork = found?.state === 'outside' ? !isScratch(path) : isFresh(found, sinceMs);
    return found && isWork ? found : [];
  });
}

/** What has changed in a folder since then. A client lists no file that a shell command wrote. */
export async function changedIn(folder: string, files: EvidenceFiles, sinceMs: number): Promise<Found[]> {
  const changed: Found[] = [];
  const root = realPathOf(folder);
  for (const path of (await changedByGit(root, sinceMs)) ?? changedByTime(root, sinceMs)) {
    const name = relative(root, path);
    if (!isWithin(path, root) || LITTER.test(name)) continue;
    const found = files.artifact({ path, spellings: [] }, sinceMs);
    if (isFresh(found, sinceMs) && changed.push({ ...found, path: name }) === MOST_FILES) break;
  }
  return changed;
}

function isFresh(found: Found | undefined, sinceMs: number): found is Extract<Found, { state: 'present' }> {
  return found?.state === 'present' && found.mtimeMs >= sinceMs && found.size > 0;
}

/** Committed or not, and not ignored. Undefined where git cannot tell. */
async function changedByGit(folder: string, sinceMs: number): Promise<string[] | undefined> {
  const root = findCheckout(folder)?.root;
  if (root === undefined) return undefined;
  const { pathsCommittedSince, uncommittedPaths } = await import('../git/contents.js');
  try {
    const paths = [...uncommittedPaths(root).map(({ path }) => path), ...pathsCommittedSince(root, sinceMs)];
    return [...new Set(paths)].map((path) => join(root, path));
  } catch (error) {
    if (!hasCode(error, 'git_unavailable')) throw error;
    return undefined;
  }
}

function changedByTime(folder: string, sinceMs: number): string[] {
  const paths: string[] = [];
  try {
    walkFiles(folder, {
      maxEntries: LIMITS.folderEntries,
      skip: (_, name) => name.startsWith('.') || LITTER.test(name),
      visit: (path, { mtimeMs }) => {
        if (mtimeMs >= sinceMs) paths.push(path);
        return false;
      },
    });
  } catch (error) {
    debug('looking for changed files', error);
  }
  return paths;
}
