import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { readText } from '../files/read.js';

// Git's own files say all we need, and reading them takes a fraction of the time of starting git.

export interface Checkout {
  readonly root: string;
  /** The folder with what all worktrees of the repository share. */
  readonly commonDir: string;
  /** The folder with what is this worktree's own. */
  readonly gitDir: string;
  readonly linked: boolean;
}

export function* foldersUpFrom(start: string): Generator<string> {
  let folder = start;
  for (; folder !== dirname(folder); folder = dirname(folder)) yield folder;
  yield folder;
}

export function findCheckout(start: string): Checkout | undefined {
  const root = [...foldersUpFrom(start)].find((folder) => existsSync(join(folder, '.git')));
  if (root === undefined) return undefined;
  const gitDir = resolve(root, firstLine(join(root, '.git'))?.replace(/^gitdir: /, '') ?? '.git');
  // A submodule has a `.git` file too, but no `commondir`.
  const common = firstLine(join(gitDir, 'commondir'));
  return { root, gitDir, commonDir: resolve(gitDir, common ?? '.'), linked: common !== undefined };
}

/** A bare repository has no main checkout, so its own folder is what its worktrees have in common. */
export function mainCheckoutOf({ root, commonDir, linked }: Checkout): string {
  if (!linked) return root;
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

/** The worktrees of a repository, by the branch that each has checked out. */
export function worktreesByBranch(checkout: Checkout): Map<string, string> {
  const roots = new Map<string, string>();
  const add = (gitDir: string, root: string): void => {
    const branch = firstLine(join(gitDir, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
    if (branch !== undefined && existsSync(join(root, '.git'))) roots.set(branch, root);
  };
  add(checkout.commonDir, mainCheckoutOf(checkout));
  const registry = join(checkout.commonDir, 'worktrees');
  for (const name of namesIn(registry)) {
    const dotGit = firstLine(join(registry, name, 'gitdir'));
    if (dotGit !== undefined) add(join(registry, name), dirname(resolve(registry, name, dotGit)));
  }
  return roots;
}

/** Undefined if there is no such branch, or git keeps its refs in a table that only git can read. */
export function branchTip({ commonDir }: Checkout, branch: string): string | undefined {
  const ref = `refs/heads/${branch}`;
  const packed = (): string | undefined =>
    readText(join(commonDir, 'packed-refs'), LIMITS.workerFileBytes)
      ?.text?.split('\n')
      .find((line) => line.endsWith(` ${ref}`));
  return branch.includes('..')
    ? undefined
    : (firstLine(join(commonDir, ref)) ?? packed())?.match(/^[0-9a-f]{40,64}\b/)?.[0];
}

/** When git last stashed, unstashed or switched branches around this path, all of which make its files anew. */
export function lastSwitchMs(path: string): number {
  const checkout = findCheckout(path);
  const signs = checkout ? [join(checkout.commonDir, 'refs'), join(checkout.gitDir, 'HEAD')] : [];
  return Math.max(0, ...signs.filter(existsSync).map((sign) => statSync(sign).mtimeMs));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function firstLine(path: string): string | undefined {
  return readText(path, LIMITS.pathChars)?.text?.trim();
}
