import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../debug.js';
import { isUnchangedCopy } from '../folder/included.js';
import type { Checkout } from './checkout.js';
import { Git } from './git.js';

// What would go with a worktree or a branch, and is nowhere else. The folder is walked rather than git asked, because
// git shows neither a repository inside a tracked folder nor the files in a submodule that is not initialised.

/** A file, a link, or a folder without its contents. */
export interface Entry {
  /** From the top of the worktree. */
  readonly path: string;
  readonly stats: Stats;
}

/** A file, or a folder of which git tracks nothing. */
export interface Belonging {
  readonly path: string;
  /** Itself, and all under it. */
  readonly entries: readonly Entry[];
}

/** Folders that a tool makes again. */
const REMADE =
  /^(node_modules|__pycache__|\.(venv|tox|nox|gradle|turbo|next|nuxt|svelte-kit|parcel-cache|(pytest|mypy|ruff)_cache))$/;
/** Anyone may choose these names, so they count only beside tracked files. */
const REMADE_IN_A_PROJECT = /^(target|venv|\.cache)$/;
const SUBMODULE_MODE = '160000';

/** It stops early once it has more entries than can be saved. */
export function filesOnlyIn(worktree: string, mainCheckout: string): Belonging[] {
  const { tracked, edited } = trackedFiles(worktree, '');
  const trackedFolders = new Set<string>();
  for (const path of tracked)
    for (let up = dirname(path); up !== '.' && !trackedFolders.has(up); up = dirname(up))
      trackedFolders.add(up);

  const found: Belonging[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const child of readdirSync(join(worktree, folder), { withFileTypes: true })) {
      const path = join(folder, child.name);
      const isFolder = child.isDirectory();
      if (isFolder && trackedFolders.has(path)) folders.push(path);
      else if (isFolder || edited.has(path) || !tracked.has(path))
        found.push({ path, entries: entriesUnder(worktree, path) });
    }
  }
  const isLost = (entry: Entry): boolean =>
    !entry.stats.isDirectory() &&
    (edited.has(entry.path) || !isUnchangedCopy(mainCheckout, worktree, entry.path));
  return found.filter(({ entries }) => entries.length > LIMITS.folderEntries || entries.some(isLost));
}

/** Those of its submodules too, and the `.git` files that tie them all to the repository. */
function trackedFiles(worktree: string, under: string): { tracked: Set<string>; edited: Set<string> } {
  const git = new Git(join(worktree, under));
  const index = git.names('ls-files', '--stage', '-v', '-z').map((line) => {
    const [flag = '', mode = '', blob = ''] = line.split(' ');
    return { path: line.slice(line.indexOf('\t') + 1), flag, mode, blob };
  });
  const fromTop = (path: string): string => join(under, path);
  const tracked = new Set(['.git', ...index.map(({ path }) => path)].map(fromTop));
  const edited = new Set(editedFiles(git, index).map(fromTop));
  for (const { path, mode } of index) {
    if (mode !== SUBMODULE_MODE || !statsOf(join(git.folder, path, '.git'))?.isFile()) continue;
    const inner = trackedFiles(worktree, fromTop(path));
    for (const each of inner.tracked) tracked.add(each);
    for (const each of inner.edited) edited.add(each);
  }
  return { tracked, edited };
}

/** With the edits that `assume-unchanged`, `skip-worktree` or a filter hides. LFS keeps what it filters out. */
function editedFiles(git: Git, index: readonly { path: string; flag: string; blob: string }[]): string[] {
  const shown = git.names('status', '--porcelain', '--no-renames', '--untracked-files=no', '-z');
  const paths = index.map(({ path }) => `${path}\0`).join('');
  const { stdout } = git.run(['check-attr', '--stdin', '-z', 'filter'], [], paths);
  const filters = stdout.split('\0').filter((_, place) => place % 3 === 2);
  const hidden = index.filter(({ path, flag, blob }, place) => {
    const isFiltered = !/^(unspecified|unset|lfs)$/.test(filters[place] ?? '');
    const stats = (flag !== 'H' || isFiltered) && statsOf(join(git.folder, path));
    return stats && (!stats.isFile() || git.text('hash-object', '--no-filters', '--', path).trim() !== blob);
  });
  return [...shown.map((line) => line.slice(3)), ...hidden.map(({ path }) => path)];
}

/** It follows no link, and leaves out sockets and pipes, which hold nothing. */
function entriesUnder(worktree: string, top: string): Entry[] {
  const entries: Entry[] = [];
  const paths = [top];
  for (const path of paths) {
    if (entries.length > LIMITS.folderEntries) break;
    const stats = lstatSync(join(worktree, path));
    if (stats.isFile() || stats.isSymbolicLink()) entries.push({ path, stats });
    if (!stats.isDirectory() || isRemade(worktree, path, path === top)) continue;
    entries.push({ path, stats });
    for (const name of readdirSync(join(worktree, path))) paths.push(join(path, name));
  }
  return entries;
}

/** Tools mark their caches with `CACHEDIR.TAG`. */
function isRemade(worktree: string, path: string, isBesideTracked: boolean): boolean {
  const has = (name: string): boolean => existsSync(join(worktree, path, name));
  if (path.split('/').includes('.git') || has('.git')) return false;
  const name = basename(path);
  return REMADE.test(name) || (isBesideTracked && REMADE_IN_A_PROJECT.test(name)) || has('CACHEDIR.TAG');
}

function statsOf(path: string): Stats | undefined {
  return orUndefined(() => lstatSync(path));
}

/** What only the worktree's own refs and its reflog lead to, such as a commit that was made on a detached HEAD. */
export function commitsSeenIn(worktree: string): string[] {
  const git = new Git(worktree);
  return [
    ...git.lines('rev-list', '--walk-reflogs', 'HEAD', '--'),
    ...git.lines('for-each-ref', '--format=%(objectname)', 'refs/worktree', 'refs/rewritten'),
  ];
}

/** The fewest commits that keep all of `seen` that no ref has, apart from the branch that is `leaving` and its copies. */
export function commitsOnlyIn(git: Git, seen: readonly string[], leaving: string | undefined): string[] {
  const except = (pattern: string): string[] => (leaving === undefined ? [] : [`--exclude=${pattern}`]);
  const staying = [...except(`${leaving}`), '--branches', ...except(`*/${leaving}`), '--remotes', '--tags'];
  const { stdout } = git.run(
    ['rev-list', '--parents', '--stdin', '--not', ...staying, '--'],
    [],
    seen.join('\n'),
  );
  const lost = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  const parents = new Set(lost.flatMap((line) => line.slice(1)));
  return lost.flatMap(([commit = '']) => (parents.has(commit) ? [] : commit));
}

/** A worktree's submodules have their repositories in its git folder, even after a `deinit`, and go with that. */
export function submoduleWithOwnCommits({ gitDir, commonDir }: Checkout): string | undefined {
  const modules = join(gitDir, 'modules');
  const folders = existsSync(modules) ? [modules] : [];
  for (const folder of folders) {
    const isRepository = statsOf(join(folder, 'HEAD'))?.isFile();
    const name = relative(modules, folder);
    if (isRepository && hasOwnCommits(folder, join(commonDir, 'modules', name))) return name;
    for (const child of readdirSync(folder, { withFileTypes: true }))
      if (child.isDirectory() && (!isRepository || child.name === 'modules'))
        folders.push(join(folder, child.name));
  }
  return undefined;
}

/** Those that neither a remote nor the main checkout's copy has. One that was fetched by its id is in `FETCH_HEAD`. */
function hasOwnCommits(gitDir: string, ofMainCheckout: string): boolean {
  // With a work tree of our choosing, since the one that it names may be gone.
  const gitIn = (folder: string): Git =>
    new Git(folder, undefined, { GIT_DIR: folder, GIT_WORK_TREE: folder });
  const unpushed = ['HEAD', '--branches', '--reflog', '--not', '--remotes', 'FETCH_HEAD'];
  const commits = gitIn(gitDir).text('rev-list', '--ignore-missing', ...unpushed, '--');
  if (commits === '' || !existsSync(ofMainCheckout)) return commits !== '';
  return gitIn(ofMainCheckout).run(['cat-file', '--batch-check'], [], commits).stdout.includes(' missing');
}
