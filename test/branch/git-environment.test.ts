import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inheritedEnv } from '../../src/system/git/environment.js';
import { commits, repo, repoWithWorktree } from '../support/repo.js';
import { LAUNCHER } from '../support/sandbox.js';

function addHook(box, name: string, script: string) {
  box.write(`repo/.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
  chmodSync(box.path(`repo/.git/hooks/${name}`), 0o755);
}

test('of the variables that git calls local, only the settings are inherited, beside identity and ssh', () => {
  const local = repo().sh('git rev-parse --local-env-vars').split('\n');
  const names = [...local, 'GIT_AUTHOR_NAME', 'GIT_SSH_COMMAND'];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of names) vi.stubEnv(name, 'set');
  expect(names.filter((name) => name in inheritedEnv()).sort()).toEqual([
    'GIT_AUTHOR_NAME',
    'GIT_CONFIG_COUNT',
    'GIT_CONFIG_PARAMETERS',
    'GIT_SSH_COMMAND',
  ]);
});

test('started by a post-commit hook in a linked worktree, a worker and its check are on their own branch', () => {
  const box = repoWithWorktree();
  const check = 'git log -1 --format=%s | grep -x work';
  const run = `run t --worktree --verify --check '${check}' -- sh -c '${commits()}'`;
  addHook(box, 'post-commit', `rm "$0"; "${process.execPath}" "${LAUNCHER}" ${run}`);
  box.sh(commits('own.txt', 'own'), 'wt');
  expect(box.sh('git log --format=%s main..b; git log --format=%s main..task/t')).toBe('own\nwork');
  expect(box.task().verdict).toBe('done');
});

test("nothing that we set for git reaches the user's hooks", () => {
  const box = repo({ 'a.py': '' });
  const ours = 'GIT_(LITERAL_PATHSPECS|OPTIONAL_LOCKS|TERMINAL_PROMPT|OBJECT_DIRECTORY)|LC_ALL=C$|fsmonitor';
  for (const name of ['LC_ALL', 'GIT_TERMINAL_PROMPT']) delete box.env[name];
  box.write('leaked');
  for (const hook of ['reference-transaction', 'post-index-change'])
    addHook(box, hook, `env | grep -E '${ours}' >> "${box.path('leaked')}"; true`);
  addHook(box, 'post-checkout', `git ls-files '*.py' > "${box.path('listed')}"`);
  box.work(`${commits()}; touch new.txt`);
  expect(box.run(['diff', 't']).stdout).toContain('new.txt');
  box.sh('rm ../repo.worktrees/t/new.txt; git merge -q task/t');
  box.judged();
  expect(box.json(['clean']).removed).toHaveLength(2);
  expect([box.read('listed'), box.read('leaked')]).toEqual(['a.py\n', '']);
});

test.each([
  [
    'a clone without blobs, after a fetch',
    `git -C repo config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD/repo" p
     (cd repo; ${commits('src/a.txt', 'later')}); git -C p fetch -q`,
    ['--base', 'origin/main'],
  ],
  ['a sparse checkout', 'git clone -q repo p; git -C p sparse-checkout set src', []],
  [
    'a bare repository under safe.bareRepository=explicit',
    'git clone -q --bare repo p.git; git -C p.git worktree add -q ../p; git config --global safe.bareRepository explicit',
    [],
  ],
])('run, verify and diff work in %s', (_, setUp, flags) => {
  const box = repo({ 'src/a.txt': 'a\n', 'docs/b.txt': 'b\n' });
  box.sh(setUp, '.');
  const inClone = { folder: 'p' };
  const worker = ['sh', '-c', commits('src/a.txt')];
  expect(
    box.run(['run', 't', '--worktree', '--check', 'true', ...flags, '--', ...worker], inClone).code,
  ).toBe(0);
  expect(box.json(['verify', 't'], inClone).verdict).toBe('done');
  box.sh(
    'mkdir -p docs; echo outside > docs/new.txt',
    box.task('t', inClone).work_dir.slice(box.root.length),
  );
  expect(box.json(['diff', 't'], inClone).diff.match(/^\+\w+/gm)).toEqual(['+outside', '+work']);
});
