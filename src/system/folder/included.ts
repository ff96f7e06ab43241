import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { causeOf } from '../../domain/errors.js';
import { orUndefined } from '../debug.js';
import { isWithin, realPathOf } from '../gate/roots.js';
import { Git } from '../git/git.js';
import { CHECKOUT_MS } from '../git/worktrees.js';

// The ignored files that a new folder gets from the main checkout.

export const INCLUDE_FILE = '.worktreeinclude';

/** Copies those that `.worktreeinclude` names, and those in git's hooks folder. Gives a warning for what it left out. */
export function copyIncluded(main: string, folder: string): string[] {
  const warnings: string[] = [];
  const copied: string[] = [];
  for (const path of includedPaths(main)) {
    try {
      if (copyUnlessThere(main, folder, path)) copied.push(path);
    } catch (error) {
      warnings.push(`${path} was not copied to ${folder}: ${causeOf(error)}`);
    }
  }
  // A relative link whose target did not come along.
  for (const path of copied.filter((each) => !existsSync(join(folder, each)))) {
    rmSync(join(folder, path));
    symlinkSync(realPathOf(join(main, path)), join(folder, path));
  }
  // Only now, because a copy may be the `.gitignore` that covers the others.
  const ignored = new Set(ignoredOf(folder, copied));
  const exposed = copied.filter((path) => !ignored.has(path));
  for (const path of exposed) rmSync(join(folder, path));
  if (exposed.length > 0)
    warnings.push(
      `${exposed[0]}${exposed.length > 1 ? ` and ${exposed.length - 1} more were` : ' was'} not copied to ${folder}, where git would commit it: commit the line of .gitignore that covers it`,
    );
  return warnings;
}

/** Whether the main checkout has the same file in the same place, so that nothing is lost with this one. */
export function isUnchangedCopy(main: string, folder: string, path: string): boolean {
  const [original, copy] = [join(main, path), join(folder, path)];
  const isSame = orUndefined(() => {
    const [theirs, ours] = [lstatSync(original), lstatSync(copy)];
    // Through a link, the "original" could be this very file.
    if (isWithin(realPathOf(dirname(original)), folder)) return false;
    if (ours.isSymbolicLink())
      return [readlinkSync(original), realPathOf(original)].includes(readlinkSync(copy));
    const mayBeSame = ours.isFile() && theirs.isFile() && ours.size === theirs.size;
    return mayBeSame && readFileSync(original).equals(readFileSync(copy));
  });
  return isSame === true;
}

/** `core.hooksPath`, if it is relative, and so means another folder in each worktree. */
export function relativeHooksPath(main: string): string | undefined {
  const path = new Git(main).find('config', '--type=path', 'core.hooksPath');
  return path && !path.startsWith('/') ? join(path, '.') : undefined;
}

function includedPaths(main: string): string[] {
  const hooks = relativeHooksPath(main);
  const patterns = [
    ...(existsSync(join(main, INCLUDE_FILE)) ? [`--exclude-from=${INCLUDE_FILE}`] : []),
    ...(hooks ? [`--exclude=/${hooks}`] : []),
  ];
  if (patterns.length === 0) return [];
  const git = new Git(main, Date.now() + CHECKOUT_MS);
  // A name that ends in a slash is a repository of its own, such as a worktree.
  const named = git.names('ls-files', '-z', '--others', '--ignored', ...patterns);
  return ignoredOf(
    main,
    named.filter((path) => !path.endsWith('/')),
  );
}

function ignoredOf(folder: string, paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  // With `./`, so that a leading colon is no magic to git.
  const input = paths.map((path) => `./${path}\0`).join('');
  return new Git(folder, Date.now() + CHECKOUT_MS, { GIT_LITERAL_PATHSPECS: '0' })
    .run(['check-ignore', '-z', '--stdin', '--no-index'], [1], input)
    .stdout.split('\0')
    .flatMap((path) => path.slice('./'.length) || []);
}

function copyUnlessThere(main: string, folder: string, path: string): boolean {
  const [from, to] = [join(main, path), resolve(folder, path)];
  if (lstatSync(to, { throwIfNoEntry: false })) return false;
  if (realPathOf(dirname(to)) !== dirname(to)) throw new Error('a link stands in the place of its folder');
  mkdirSync(dirname(to), { recursive: true });
  if (lstatSync(from).isSymbolicLink()) {
    symlinkSync(readlinkSync(from), to);
    return true;
  }
  // Nothing is ever overwritten, so half a copy under its own name would stay.
  const draft = `${to}.watcher-draft`;
  rmSync(draft, { force: true });
  copyFileSync(from, draft, constants.COPYFILE_FICLONE);
  renameSync(draft, to);
  return true;
}
