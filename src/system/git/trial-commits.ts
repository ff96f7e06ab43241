import { WatcherError } from '../../domain/errors.js';
import type { Git } from './git.js';

// Commits that are made only to be checked. No ref leads to them, and git prunes them in time.

/** How a git before 2.38 exits when it is asked for `merge-tree --write-tree`. */
export const OLD_GIT_USAGE = 129;

/** The tree that a merge gives. It is of use only if no file conflicts. */
export function mergeTrees(git: Git, ours: string, theirs: string): { tree: string; conflicts: string[] } {
  const args = ['merge-tree', '--write-tree', '--no-messages', '--name-only', '-z', ours, theirs];
  const { code, stdout } = git.run(args, [1, OLD_GIT_USAGE]);
  const [tree, ...conflicts] = stdout.split('\0').filter(Boolean);
  if (code === OLD_GIT_USAGE || tree === undefined)
    throw new WatcherError(
      'git_unavailable',
      `git could not try a merge in ${git.folder}; that takes git 2.38`,
    );
  // Some conflicts, as of a folder that was split in two, are in no one file.
  return {
    tree,
    conflicts: code === 1 && conflicts.length === 0 ? ['a renamed folder'] : [...new Set(conflicts)],
  };
}

export function trialCommit(git: Git, tree: string, parents: readonly string[]): string {
  const anyone = ['-c', 'user.name=watcher', '-c', 'user.email=watcher@invalid'];
  const lineage = parents.flatMap((parent) => ['-p', parent]);
  return git.text(...anyone, 'commit-tree', '--no-gpg-sign', '-m', 'Trial', ...lineage, tree).trim();
}
