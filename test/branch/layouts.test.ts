import { chmodSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { findGitWithReftable, findProgram } from '../../scripts/programs.mjs';
import { commits, gitBox, repo, repoWithWorktree } from '../support/repo.js';

const FIRST = commits('readme.txt');
const ON_B = ['--branch', 'b', '--base', 'main', '--check', 'test -f feature.txt'];

describe('where the work is', () => {
  test('in another clone: it counts once fetched, and the check runs on it', () => {
    const box = repo();
    box.run(['record', 't', ...ON_B]);
    box.sh(`git clone -q repo other; cd other; git checkout -qb b; ${commits()}`, '.');
    box.sh('git remote add worker ../other; git fetch -q worker; touch ledger/events/t.done');
    expect(box.task().changes).toMatchObject({ commits: 1, files: 1 });
    expect(box.judged()).toBe('done');
  });

  test('beside a default branch named dev, for a bare --branch too', () => {
    const box = gitBox();
    box.sh(`git init -q -b dev repo; cd repo; ${FIRST}; git worktree add -q -b b ../wt`, '.');
    box.run(['record', 't', '--branch', 'b']);
    box.sh(`${commits('trunk.txt')}; git -C ../wt merge -q dev`);
    expect(box.json(['verify', 't']).branch).toMatchObject({ new_commits: 0, merged: false });
    box.sh(`cd ../wt; ${commits()}; cd ../repo; git merge -q b`);
    expect(box.json(['verify', 't']).branch).toMatchObject({ new_commits: 1, merged: true });
  });

  test('in a worktree that is in mid-rebase', () => {
    const box = repoWithWorktree();
    box.run(['record', 't', ...ON_B]);
    box.sh(
      `${commits('readme.txt', 'ours')}; cd ../wt; ${commits('readme.txt', 'theirs')}; ! git rebase main`,
    );
    expect(box.task().work_dir).toBe(box.path('wt'));
  });

  const newGit = findGitWithReftable();
  test.skipIf(!newGit)('in a repository with reftable', async () => {
    const box = gitBox();
    box.env.PATH = `${dirname(newGit)}:${box.env.PATH}`;
    box.sh(`git init -q --ref-format=reftable repo; cd repo; ${FIRST}; git worktree add -q -b b ../wt`, '.');
    box.run(['record', 't', ...ON_B]);
    await sleep(100);
    expect(box.task()).toMatchObject({ work_dir: box.path('wt'), changes: { commits: 0 } });
    box.sh(`${commits()}; touch ../repo/ledger/events/t.done`, 'wt');
    expect(box.judged()).toBe('done');
    box.sh('git merge -q --squash b; git commit -qm squashed');
    expect(box.json(['adjudicate', '--all']).merged).toEqual(['t']);
  });
});

describe.each([
  [
    '.bare with worktrees beside it',
    'git clone -q --bare repo p/.bare; cd p; echo "gitdir: ./.bare" > .git; git worktree add -q main; git worktree add -q wt',
    ['p/wt', 'p', 'p/main'],
  ],
  [
    '--separate-git-dir',
    'git clone -q --separate-git-dir store repo p; git -C p worktree add -q ../wt',
    ['p', 'wt'],
  ],
  [
    '--separate-git-dir, begun in the worktree',
    'git clone -q --separate-git-dir store repo p; git -C p worktree add -q ../wt',
    ['wt', 'p'],
  ],
  [
    'a submodule in a worktree',
    `git init -q p; cd p; git config --global protocol.file.allow always; git submodule -q add ../repo sub; git commit -qm first; git worktree add -q ../wt; git -C ../wt submodule -q update --init`,
    ['p', 'wt/sub', 'wt', 'p/sub'],
  ],
])('%s', (_, setUp, folders) => {
  test('has one ledger, and hands out worktrees', () => {
    const box = repo();
    box.sh(setUp, '.');
    expect(
      box.run(['run', 't', '--worktree', '--check', 'true', '--', 'sh', '-c', commits()], {
        folder: folders[0],
      }),
    ).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/warning: (?!the base is main, and you)/) });
    for (const folder of folders)
      expect(box.json(['status'], { folder }).tasks).toMatchObject([
        { task_id: 't', changes: { commits: 1 } },
      ]);
    expect(box.judged('t', { folder: folders[1] })).toBe('done');
  });
});

test('a ledger that was begun inside .bare stays in use', () => {
  const box = repo();
  box.sh(
    'git clone -q --bare repo p/.bare; cd p; echo "gitdir: ./.bare" > .git; git worktree add -q wt',
    '.',
  );
  box.run(['-C', 'p/.bare', 'record', 'old'], { folder: '.' });
  for (const folder of ['p', 'p/wt'])
    expect(box.json(['status'], { folder }).tasks).toMatchObject([{ task_id: 'old' }]);
});

describe('git', () => {
  /** An environment whose `git` is this script. */
  const withGit = (box, script: string) => {
    box.write('bin/git', `#!/bin/sh\n${script}\n`);
    chmodSync(box.path('bin/git'), 0o755);
    return { env: { PATH: `${box.path('bin')}:${box.env.PATH}` } };
  };

  test.each([
    ['refuses the repository', { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }, 'safe.directory'],
    ['is not installed', { PATH: '/nonexistent' }, 'not installed'],
  ])('that %s is named, and leaves no verdict and no strike', (_, env, words) => {
    const box = repo();
    box.work(commits());
    box.sh(commits('trunk.txt'));
    expect(box.run(['adjudicate', 't'], { env })).toMatchObject({
      code: 4,
      stderr: expect.stringContaining(words),
    });
    expect(box.json(['adjudicate', '--all'], { env }).skipped).toEqual([
      { task_id: 't', reason: 'git_unavailable' },
    ]);
    expect(box.task('t', { env })).toMatchObject({
      verdict: null,
      changes: { commits: 1 },
      warnings: [expect.stringContaining(words)],
    });
    expect(box.judged()).toBe('done');
  });

  test('that hangs does not hold up status', () => {
    const box = repo();
    box.work(commits());
    box.sh(commits('trunk.txt'));
    expect(box.json(['status'], withGit(box, 'exec sleep 600')).tasks[0].warnings).toEqual([
      expect.stringContaining('in time'),
    ]);
  });

  test('that hangs does not keep record --best-effort from taking the branch of its folder', () => {
    const box = repoWithWorktree();
    const hanging = withGit(box, 'exec sleep 600');
    const record = (...flags: string[]) => box.json(['record', 't', '--best-effort', ...flags], hanging);
    expect(record('--dir', '../wt', '--base', 'main').tasks).toMatchObject([{ branch: 'b' }]);
    expect(record('--base', 'HEAD~1').warnings).toEqual([expect.stringContaining('in time')]);
  });

  test('that is slow is waited for when merges are recorded', () => {
    const box = repo();
    box.work(commits());
    box.judged();
    box.sh('git merge -q task/t');
    const slow = withGit(box, `[ "$3" != merge-base ] || sleep 0.8; exec "${findProgram('git')}" "$@"`);
    expect(box.json(['adjudicate', '--all'], slow).merged).toEqual(['t']);
  });

  test('is not started while no ref has moved, and writes nothing when one has', async () => {
    const box = repo();
    box.work(commits('readme.txt', 'theirs'));
    const counting = withGit(box, `touch "${box.path('asked')}"; exec "${findProgram('git')}" "$@"`);
    const files = () => box.sh('find .git -path .git/watcher -prune -o -type f -printf "%p %T@\\n" | sort');
    box.sh(commits('readme.txt', 'ours'));
    const before = files();
    await sleep(100);
    box.run(['status'], counting);
    expect([existsSync(box.path('asked')), files()]).toEqual([true, before]);

    box.remove('asked');
    for (const command of ['status', 'briefing'])
      expect(box.run([command], counting).stdout).toContain('1 commit');
    expect(existsSync(box.path('asked'))).toBe(false);
    box.sh(commits(), 'repo.worktrees/t');
    expect(box.run(['status']).stdout).toContain('2 commits');
  });
});
