import { existsSync, lstatSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { CONFIG_FILE, DEFAULT_LEDGER_PATH, JSONL } from '../../domain/config/names.js';
import { errnoOf } from '../../domain/errors.js';
import { listFolder } from '../files/read.js';
import { findCheckout, foldersUpFrom, inMainCheckout, mainCheckoutOf } from '../git/checkout.js';

export const CACHE_DIR = 'ledger/.cache';
export const LOCAL_DIR = 'ledger/.local';

/** The search starts from the same place in the main checkout, so that all worktrees share one ledger. */
export function findWorkspaceRoot(cwd: string): string {
  const checkout = findCheckout(cwd);
  if (!checkout) return [...foldersUpFrom(cwd)].find(isWorkspace) ?? cwd;
  const { root, commonDir, linked } = checkout;
  // A ledger that was begun in a git folder, or in a worktree's submodule, stays in use.
  const ownRoot = linked ? commonDir : root;
  const ownFolders = [...foldersUpFrom(join(ownRoot, relative(root, cwd)))];
  const isPlain = basename(commonDir) === '.git';
  const shared = foldersUpFrom(inMainCheckout(cwd, checkout));
  const places = isPlain
    ? shared
    : new Set([...ownFolders.slice(0, ownFolders.indexOf(ownRoot) + 1), ...shared, ...ownFolders, commonDir]);
  return [...places].find(isWorkspace) ?? inMainCheckout(root, checkout);
}

/** Whether a command that is typed in `cwd` finds this workspace with no `-C`. */
export function isFoundFrom(cwd: string, root: string): boolean {
  // The variable may have been set for one command only, so the search has to agree with it.
  return resolve(cwd, process.env.WATCHER_WORKSPACE || root) === root && findWorkspaceRoot(cwd) === root;
}

export function isWorkspace(folder: string): boolean {
  const signs = [CONFIG_FILE, DEFAULT_LEDGER_PATH, ...(environmentNamesDatabase() ? [LOCAL_DIR] : [])];
  return signs.some((sign) => mayExist(join(folder, sign))) || hasCopy(folder);
}

/** Cleaning the checkout can take every other sign of a workspace, and its folder too. */
export function hasCopy(root: string): boolean {
  const copyDir = copyDirOf(root);
  return copyDir !== undefined && listFolder(copyDir).length > 0;
}

/** It goes by the workspace's place in the checkout, so it still fits when the repository is moved. */
export function copyDirOf(root: string): string | undefined {
  const checkout = findCheckout(root);
  if (!checkout || !existsSync(join(checkout.commonDir, 'HEAD'))) return undefined;
  return join(checkout.commonDir, 'watcher', shortPath(mainCheckoutOf(checkout), root), 'ledger');
}

export function environmentNamesDatabase(): boolean {
  return (storeInEnvironment() ?? JSONL) !== JSONL;
}

export function storeInEnvironment(): string | undefined {
  return process.env.WATCHER_STORE?.trim() || undefined;
}

/** A ledger that may not be looked at must end the search, or it would pass for no ledger. */
function mayExist(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return errnoOf(error) !== 'ENOTDIR';
  }
}

/** Relative with `/` if inside `root`, else absolute. In this form a workspace's ledger can be moved with it. */
export function shortPath(root: string, absolutePath: string): string {
  const inside = relative(root, absolutePath).split(sep).join('/');
  return inside === '..' || inside.startsWith('../') || isAbsolute(inside) ? absolutePath : inside || '.';
}
