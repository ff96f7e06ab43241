import { isAbsolute, resolve, sep } from 'node:path';
import type { Task } from '../domain/tasks/task.js';
import { isBranchTask } from '../domain/tasks/work.js';
import { shortPath } from '../system/workspace/find-workspace.js';
import type { Branches } from './branch/branches.js';

/** Turns paths into the form that the ledger stores (relative to the workspace if inside it), and back. */
export class PathResolver {
  readonly #root: string;
  readonly #cwd: string;
  readonly #branches: Branches;

  /** `cwd` is what the caller's relative paths are relative to. */
  constructor(root: string, cwd: string, branches: Branches) {
    this.#branches = branches;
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

  workDirOf(task: Task): string {
    const { dir, worktree, repo } = task.assignment;
    return this.absolute(
      dir ?? this.#branches.worktreeOf(task) ?? worktree ?? (isBranchTask(task) ? repo : undefined) ?? '.',
    );
  }
}
