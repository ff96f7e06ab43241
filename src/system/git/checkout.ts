import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../debug.js';
import { readText } from '../files/read.js';

// Finds checkouts from git's own files, because every command asks, and starting git takes milliseconds.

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

const MAIN_CHECKOUT_NOTE = 'watcher-main-checkout';

/** A bare repository has no main checkout, so its own folder is what its worktrees have in common. */
export function mainCheckoutOf({ root, commonDir, linked }: Checkout): string {
  if (!linked) return root;
  if (basename(commonDir) === '.git') return dirname(commonDir);
  const config = readText(join(commonDir, 'config'), LIMITS.settingsBytes)?.text;
  const ofSubmodule = config?.match(/^\s*worktree = (.+)/m)?.[1];
  const noted = firstLine(join(commonDir, MAIN_CHECKOUT_NOTE));
  const candidates = ['..', ofSubmodule, noted].flatMap((place) => (place ? resolve(commonDir, place) : []));
  const leadsHere = (folder: string): boolean =>
    existsSync(join(folder, '.git')) && findCheckout(folder)?.gitDir === commonDir;
  return candidates.find(leadsHere) ?? commonDir;
}

/** `repo` is what `mainCheckoutOf` gives: a git folder itself, or a folder whose `.git` leads to one. */
function commonDirOf(repo: string): string {
  return (existsSync(join(repo, '.git')) && findCheckout(repo)?.commonDir) || repo;
}

export function isBare(repo: string): boolean {
  const config = readText(join(commonDirOf(repo), 'config'), LIMITS.settingsBytes)?.text;
  return /^\s*bare = true/m.test(config ?? '');
}

/** The oldest first. None if the repository is not bare. */
export function worktreesOfBare(repo: string): string[] {
  if (!isBare(repo)) return [];
  const notes = join(commonDirOf(repo), 'worktrees');
  return (orUndefined(() => readdirSync(notes)) ?? [])
    .map((name) => join(notes, name, 'gitdir'))
    .filter(existsSync)
    .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)
    .map((note) => dirname(resolve(dirname(note), firstLine(note) ?? '')));
}

/** The main checkout of the repository that a folder is in. */
export function repositoryAround(folder: string): string | undefined {
  const checkout = findCheckout(folder);
  return checkout && mainCheckoutOf(checkout);
}

/** With `--separate-git-dir`, git keeps no way back from a worktree to the main checkout. This leaves one. */
export function noteMainCheckout(start: string): void {
  const checkout = findCheckout(start);
  if (!checkout || checkout.linked || basename(checkout.commonDir) === '.git') return;
  if (mainCheckoutOf({ ...checkout, linked: true }) !== checkout.root)
    writeFileSync(join(checkout.commonDir, MAIN_CHECKOUT_NOTE), checkout.root);
}

/** The same place as seen from the main checkout. A submodule goes with the worktree that holds it. */
export function inMainCheckout(path: string, checkout = findCheckout(path)): string {
  if (checkout?.linked) return join(mainCheckoutOf(checkout), relative(checkout.root, path));
  const superproject =
    checkout?.gitDir.includes(`${sep}modules${sep}`) && findCheckout(dirname(checkout.root));
  return superproject && superproject.root !== checkout?.root ? inMainCheckout(path, superproject) : path;
}

/** When git last stashed, unstashed or switched branches around this path, all of which make its files anew. */
export function lastSwitchMs(path: string): number {
  const checkout = findCheckout(path);
  const signs = checkout ? [join(checkout.commonDir, 'refs'), join(checkout.gitDir, 'HEAD')] : [];
  return Math.max(0, ...signs.filter(existsSync).map((sign) => statSync(sign).mtimeMs));
}

export function firstLine(path: string): string | undefined {
  return readText(path, LIMITS.pathChars)?.text?.trim();
}

/** What git keeps in a checkout's own folder while it is in the middle of something. */
const UNFINISHED = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
};

export function unfinishedIn(folder: string): string | undefined {
  const gitDir = findCheckout(folder)?.gitDir;
  return Object.entries(UNFINISHED).find(([file]) => gitDir && existsSync(join(gitDir, file)))?.[1];
}
