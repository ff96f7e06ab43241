import { isRepoNamed } from '../domain/config/repo-settings.js';
import { nameKey } from '../domain/input/names.js';

/** A task, or a refused dispatch. */
export interface InRepo {
  readonly repo: string | null;
  readonly remote?: boolean;
}

/** `wanted` is a repository's path, or the end of it, such as its folder's name. */
export function isInRepo(item: InRepo, wanted: string, workspace: string): boolean {
  const path = pathOf(item, workspace);
  if (path === null) return false;
  // Hosts keep one repository in different places.
  if (item.remote) return nameKey(endOf(path)) === nameKey(endOf(wanted));
  return isRepoNamed(path, wanted);
}

/**
 * Names the items' repositories by their folders, with the folder above where two have one name. The names are empty
 * if all are in the workspace's own repository, as there is then nothing to tell apart.
 */
export function repoNamer(items: readonly InRepo[], workspace: string): (item: InRepo) => string {
  const pathsOf = (some: readonly InRepo[]): string[] => [
    ...new Set(some.flatMap((item) => pathOf(item, workspace) ?? [])),
  ];
  if (pathsOf(items).every((path) => `${workspace}/`.startsWith(`${path}/`))) return () => '';
  const here = pathsOf(items.filter(({ remote }) => !remote));
  return (item) => {
    const path = pathOf(item, workspace) ?? '';
    const hasNamesake = !item.remote && here.some((other) => other !== path && endOf(other) === endOf(path));
    return endOf(path, hasNamesake ? 2 : 1);
  };
}

/** Another host's paths are relative to its workspace. */
function pathOf({ repo }: InRepo, workspace: string): string | null {
  return repo === '.' ? workspace : repo;
}

function endOf(path: string, folders = 1): string {
  return path.split('/').slice(-folders).join('/');
}
