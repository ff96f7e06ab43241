import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commits, repo, repoWithWorktree } from '../support/repo.js';
import { background, LAUNCHER } from '../support/sandbox.js';

describe('run --worktree', () => {
  test('makes the branch and its folder beside the checkout, and uses them again', () => {
    const box = repo();
    expect(box.work('pwd; exit 1').stdout).toBe(`${box.path('repo.worktrees/t')}\n`);
    expect(box.work('pwd').stdout).toBe(`${box.path('repo.worktrees/t')}\n`);
    expect(box.task()).toMatchObject({ attempt: 2, branch: 'task/t', base: 'main', repo: box.path('repo') });
    expect(box.sh('git status --porcelain')).toBe('');
  });

  test('serves many at once', async () => {
    const box = repo();
    const ids = Array.from({ length: 8 }, (_, index) => `t${index}`);
    const runs = ids.map((id) =>
      background(process.execPath, [LAUNCHER, 'run', id, '--worktree', '--', 'sh', '-c', commits()], {
        cwd: box.path('repo'),
        env: box.env,
      }),
    );
    expect(await Promise.all(runs.map(async ({ closed, output }) => [await closed, output.stderr]))).toEqual(
      ids.map(() => [0, expect.not.stringContaining('warning')]),
    );
    expect(box.json(['status']).tasks.map(({ changes }) => changes.commits)).toEqual(ids.map(() => 1));
  });

  test('follows worktrees_dir, --branch and --base', () => {
    const box = repo();
    box.sh(`git checkout -qb dev; ${commits('dev.txt')}; git checkout -q main`);
    box.configure({ worktrees_dir: '../elsewhere' });
    box.work(commits(), ['--worktree', '--branch', 'fix/login', '--base', 'dev']);
    expect(box.sh('git branch --show-current; ls', 'elsewhere/t')).toBe(
      'fix/login\ndev.txt\nfeature.txt\nreadme.txt',
    );
    expect(box.task().changes).toMatchObject({ base: 'dev', commits: 1 });
  });

  test("takes the main checkout's branch as the base, else the remote's default", () => {
    const box = repo();
    box.sh('git clone -q repo clone', '.');
    box.sh('git checkout -qb release');
    box.work('true');
    box.sh('git checkout -q --detach', 'clone');
    box.run(['run', 't', '--worktree', '--', 'true'], { folder: 'clone' });
    expect([box.task().base, box.task('t', { folder: 'clone' }).base]).toEqual(['release', 'main']);
  });

  test('leaves nothing behind when a breaker refuses the task', () => {
    const box = repo();
    for (const id of ['a', 'b']) box.work('false', ['--series', 'job'], id);
    expect(box.work('true', ['--worktree', '--series', 'job']).code).toBe(3);
    expect([existsSync(box.path('repo.worktrees')), box.sh('git branch --list "task/*"')]).toEqual([
      false,
      '',
    ]);
  });

  test.each([
    [['--base', 'nowhere'], 'the base nowhere is not in'],
    [['--branch', 'a..b'], "as a branch's name"],
    [['--branch', 'main', '--base', 'main'], 'its own base'],
    [['--dir', '..'], 'needs a git repository'],
  ])('refuses %j, and runs nothing', (flags, words) => {
    const box = repo();
    expect(box.work('echo ran', ['--worktree', ...flags])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(words),
    });
  });
});

describe('without --worktree', () => {
  test('--base takes the branch that the folder has, and needs one', () => {
    const box = repoWithWorktree();
    expect(box.json(['record', 't', '--base', 'main'], { folder: 'wt' }).tasks[0].branch).toBe('b');
    expect(box.run(['record', 'u', '--base', 'main']).stderr).toContain('give --branch');
  });

  test('a worker that commits in the main checkout is warned of before it speaks, and rejected', () => {
    const box = repoWithWorktree();
    const { stderr } = box.work(`sleep 1; echo spoke >&2; ${commits()}`, [
      '--branch',
      'b',
      '--base',
      'main',
      '--check',
      'true',
    ]);
    expect(stderr).toMatch(/runs in .*repo, but is judged in .*wt; .*\nspoke\n$/);
    expect(box.judged()).toBe('rejected no_commits');
  });

  test('a second run that leaves out --dir is warned of', () => {
    const box = repoWithWorktree();
    box.work('false', ['--dir', '../wt']);
    expect(box.work('true', []).stderr).toContain('but is judged in');
  });

  test("a report's paths are found where the worker ran", () => {
    const box = repo({ 'packages/api/index.js': '' });
    const report = JSON.stringify({
      summary: 'Wrote it.',
      artifacts: ['r.md'],
      verification: { command: 'wc -l r.md', exit_code: 0, output: '1' },
    });
    box.run(['run', 't', '--', 'sh', '-c', `echo r > r.md; echo '${report}' > "$WATCHER_RESULT"`], {
      folder: 'repo/packages/api',
    });
    expect(box.judged()).toBe('done');
  });

  test('one workspace serves several repositories, and a task stays in its own', () => {
    const box = repoWithWorktree();
    box.sh('git init -q hub; cd hub; git commit -q --allow-empty -m first', '.');
    box.run(['record', 't', '--branch', 'b'], { env: { WATCHER_WORKSPACE: box.path('hub') } });
    box.sh(commits(), 'wt');
    box.run(['record', 't', '--agent', 'codex'], { folder: 'hub' });
    expect(box.task('t', { folder: 'hub' })).toMatchObject({
      repo: box.path('repo'),
      work_dir: box.path('wt'),
      changes: { commits: 1 },
    });
  });
});

describe('diff', () => {
  test("shows the task's commits, its edits and its new files, and not the base's", () => {
    const box = repo();
    box.work(`${commits()}; echo two >> readme.txt; printf 'new\\033[2J\\n' > untracked.txt`);
    box.sh(commits('trunk.txt'));
    const before = box.sh('git status --porcelain', 'repo.worktrees/t');
    const { stdout } = box.run(['diff', 't']);
    expect(stdout.match(/^\+(?!\+).*/gm)).toEqual(['+work', '+two', '+new\ufffd[2J']);
    expect(box.run(['diff', 't', '--stat']).stdout).toContain('3 files changed');
    expect(box.sh('git status --porcelain', 'repo.worktrees/t')).toBe(before);
  });

  test("runs no diff program of the repository's, and works after the branch is gone", () => {
    const box = repo();
    box.work(commits());
    box.sh(
      'git config diff.external "touch ran #"; git merge -q task/t; git worktree remove ../repo.worktrees/t; git branch -qd task/t',
    );
    expect(box.json(['diff', 't']).diff).toContain('+work');
    expect(existsSync(box.path('repo/ran'))).toBe(false);
  });

  test('says so if the task has no branch', () => {
    const box = repo();
    box.run(['record', 't']);
    expect(box.run(['diff', 't'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no branch'),
    });
  });
});
