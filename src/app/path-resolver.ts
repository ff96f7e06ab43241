import { isAbsolute, resolve, sep } from 'node:path';
import type { Task } from '../domain/tasks/task.js';
import { forAMoment } from '../system/for-a-moment.js';
import { findCheckout, worktreesByBranch } from '../system/git/checkout.js';
import { shortPath } from '../system/workspace/workspace.js';

/** Turns paths into the form that the ledger stores (relative to the workspace if inside it), and back. */
export class PathResolver {
  readonly #root: string;
  readonly #cwd: string;
  /** Worktrees come and go, so they are looked up for each report, and only if a task has a branch. */
  readonly #worktrees = forAMoment(() => {
    const checkout = findCheckout(this.#root);
    return checkout && worktreesByBranch(checkout);
  });

  /** `cwd` is what the caller's relative paths are relative to. */
  constructor(root: string, cwd: string) {
    this.#root = root;
    this.#cwd = cwd;
  }

  stored(path: string): string {
    return shortPath(this.#root, resolve(this.#cwd, path));
  }

  /** Not by `resolve`: this runs for each marker of each task, and stored paths need no normalising. */
  absolute(storedPath: string): string {
    const isPlain = sep === '/' && this.#root !== '/' && storedPath !== '.' && !isAbsolute(storedPath);
    return isPlain ? `${this.#root}/${storedPath}` : resolve(this.#root, storedPath);
  }

  workDirOf({ assignment: { dir, branch, worktree } }: Task): string {
    return this.absolute(dir ?? (branch && this.#worktrees()?.get(branch)) ?? worktree ?? '.');
  }
}
