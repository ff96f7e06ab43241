import { copyFileSync, existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import picomatch from 'picomatch';
import type { Work } from '../../domain/ledger/events.js';
import { Git } from './git.js';

// What a task's work consists of: its paths, its diff, and what is not committed.

const LINK = '120000';

/** A path that differs between two commits. A renamed file is one that is gone and one that is new. */
export interface Change {
  readonly path: string;
  readonly before?: { readonly mode: string; readonly blob: string };
  readonly after?: Change['before'];
}

export function changesBetween(git: Git, from: string, to: string): Change[] {
  const raw = git.text('diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to, '--');
  const side = (mode = '', blob = ''): Change['before'] => (/^0+$/.test(mode) ? undefined : { mode, blob });
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldBlob, newBlob, path = '']) => ({
      path,
      before: side(oldMode, oldBlob),
      after: side(newMode, newBlob),
    }),
  );
}

/** Each as "PATH -> TARGET". */
export function linksLeaving(git: Git, changes: readonly Change[]): string[] {
  return changes.flatMap(({ path, after }) => {
    if (after?.mode !== LINK) return [];
    const target = git.text('cat-file', 'blob', after.blob);
    const leaves = isAbsolute(target) || join(dirname(path), target).split('/')[0] === '..';
    return leaves ? `${path} -> ${target}` : [];
  });
}

/** The files that have gained conflict markers on a branch with a merge. Without one, they may be a document's example. */
export function unsettledFiles(git: Git, { fork, tip }: Work): string[] {
  if (git.lines('rev-list', '--merges', '--max-count=1', `${fork}..${tip}`, '--').length === 0) return [];
  const hasMarker = (commit: string, path: string): boolean =>
    /^<{7} /m.test(git.text('cat-file', 'blob', `${commit}:${path}`));
  return git
    .names('diff-tree', '-r', '-z', '--name-only', '--diff-filter=M', '-G^<{7} ', fork, tip, '--')
    .filter((path) => hasMarker(tip, path) && !hasMarker(fork, path));
}

export function changesOnlyWhitespace(git: Git, { fork, tip }: Work, changes: readonly Change[]): boolean {
  if (changes.length === 0 || changes.some(({ before, after }) => before?.mode !== after?.mode)) return false;
  const counts = git.diff('--numstat', '--ignore-all-space', '--ignore-blank-lines', fork, tip, '--');
  return counts.split('\n').every((line) => line === '' || line.startsWith('0\t0\t'));
}

export function pathsCommittedSince(worktree: string, sinceMs: number): string[] {
  const since = `--max-age=${Math.floor(sinceMs / 1000)}`;
  return new Git(worktree).names(
    'log',
    since,
    '--format=',
    '--name-only',
    '-z',
    '--ignore-missing',
    'HEAD',
    '--',
  );
}

/** Changed or untracked, and not ignored. */
export function uncommittedPaths(worktree: string): { path: string; isTracked: boolean }[] {
  return new Git(worktree)
    .names('status', '--porcelain', '--no-renames', '--untracked-files=all', '-z')
    .map((entry) => ({ path: entry.slice(3), isTracked: !entry.startsWith('??') }));
}

export function committedDiff(git: Git, { fork, tip }: Work, stat: boolean, paths: string[] = []): string {
  return git.diff(...(stat ? ['--stat'] : []), fork, tip, '--', ...paths);
}

/** With the new files too, which git shows only once an index knows them. So they go in a copy of the index. */
export function worktreeDiff(worktree: string, { fork }: Work, stat: boolean): string {
  const git = new Git(worktree);
  const index = git.text('rev-parse', '--path-format=absolute', '--git-path', 'index').trim();
  return git.withScratch((scratch, indexCopy) => {
    if (existsSync(index)) copyFileSync(index, indexCopy);
    scratch.run(['add', '--intent-to-add', '--all', '--sparse']);
    return scratch.diff(...(stat ? ['--stat'] : []), fork, '--');
  });
}

/** As in a `.gitignore`: a pattern covers all under a folder that it names, and without a slash it holds at any depth. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.flatMap((given) => {
    const glob = given.replace(/\/+$/, '');
    if (glob === '.' || glob === '') return '**';
    const fromTop = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
    return [fromTop, `${fromTop}/**`];
  });
  const matches = picomatch(
    patterns.map((pattern) => pattern.normalize('NFC')),
    { dot: true, noextglob: true, nonegate: true },
  );
  return (path) => matches(path.normalize('NFC'));
}
