import { copyFileSync, existsSync } from 'node:fs';
import picomatch from 'picomatch';
import { mayHoldTests, removedTests } from '../../domain/gate/removed-tests.js';
import type { Work } from '../../domain/ledger/events.js';
import { Git } from './git.js';

// What a task's work consists of: its paths, its diff, and what is not committed.

const MOST_TEST_FILES = 500;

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

export function testsRemovedBy(git: Git, { fork, tip }: Work, paths: readonly string[]): string[] {
  const tests = paths.filter(mayHoldTests).slice(0, MOST_TEST_FILES);
  return tests.length === 0 ? [] : removedTests(git.diff('--unified=0', fork, tip, '--', ...tests));
}

export function committedDiff(git: Git, { fork, tip }: Work, stat: boolean): string {
  return git.diff(...(stat ? ['--stat'] : []), fork, tip, '--');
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
