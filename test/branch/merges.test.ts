import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { payload } from '../support/hooks.js';
import { commits, repo } from '../support/repo.js';
import { background, LAUNCHER, minutesAgo } from '../support/sandbox.js';

const TWO_COMMITS = `${commits()}; ${commits('feature.txt', 'more')}`;
const TRUNK_MOVES = commits('trunk.txt');
const SQUASH = 'git merge -q --squash task/t; git commit -qm squashed';
const REMOVE = 'git worktree remove ../repo.worktrees/t; git branch -qD task/t';
const MERGES = {
  'a fast-forward': 'git merge -q task/t',
  'a merge commit': `${TRUNK_MOVES}; git merge -q --no-edit task/t`,
  'a squash': `${TRUNK_MOVES}; ${SQUASH}`,
  'a rebase': `${TRUNK_MOVES}; git cherry-pick main..task/t`,
  'a squash whose lines have changed since': `${SQUASH}; echo other > feature.txt; git commit -qam later`,
};

function accepted(script = TWO_COMMITS, flags?: string[]) {
  const box = repo();
  box.work(script, flags);
  expect(box.judged()).toBe('done');
  return box;
}

describe.each(Object.entries(MERGES))('after %s', (_, merge) => {
  test('an open task is closed as merged, though its branch and its worktree are gone', () => {
    const box = repo();
    box.work(`${TWO_COMMITS}; echo r > r.md`, [
      '--worktree',
      '--expect',
      'r.md',
      '--check',
      'test -f feature.txt',
    ]);
    box.sh(`${merge}; rm ../repo.worktrees/t/r.md; ${REMOVE}; rm -rf ledger/.cache`);
    expect(box.json(['adjudicate', 't'])).toMatchObject({
      verdict: 'done',
      close_status: 'merged',
      branch: { merged: true },
    });
    expect(box.task()).toMatchObject({ verified: true, changes: { commits: 2, merged: true } });
  });

  test('an accepted task leaves the list, and the next adjudicate --all records that', () => {
    const box = accepted();
    expect(box.unmerged()).toEqual(['t']);
    box.sh(merge);
    expect(box.unmerged()).toEqual([]);
    expect(box.json(['adjudicate', '--all']).merged).toEqual(['t']);
    expect(box.json(['close', 't', '--status', 'done'])).toMatchObject({
      events: [],
      tasks: [{ close_status: 'merged', verified: true }],
    });
  });
});

describe('merged', () => {
  test('is seen when it was only fetched, from any remote', () => {
    const box = accepted();
    box.sh(`git clone -q repo forge; cd forge; git branch -q task/t origin/task/t; ${SQUASH}`, '.');
    box.sh('git remote add upstream ../forge; git fetch -q upstream');
    expect(box.json(['adjudicate', '--all']).merged).toEqual(['t']);
  });

  test('is seen in a worker that merges its own branch before anyone looks', () => {
    const box = repo();
    box.work(`${commits()}; git -C ../../repo merge -q task/t`);
    expect(box.json(['adjudicate', 't']).close_status).toBe('merged');
  });

  test('is not said of an empty branch, nor of one that is merged in part', () => {
    const box = repo();
    box.work('true', undefined, 'empty');
    box.work(`${commits()}; ${commits('second.txt')}`);
    box.sh('git merge -q task/t~1');
    expect(box.json(['status']).tasks.map(({ changes }) => [changes.commits, changes.merged])).toEqual([
      [0, false],
      [1, false],
    ]);
  });

  test('work is not credited again to the attempt after it', () => {
    const box = accepted();
    box.sh(SQUASH);
    box.run(['adjudicate', '--all']);
    box.work('true');
    expect(box.judged()).toBe('rejected no_commits');
  });

  test.each([
    [['--check', 'test ! -f feature.txt'], 'failed check_failed'],
    [['--check', 'test ! -f trunk.txt'], 'rejected fails_with_base'],
    [['--check', 'true', '--protect', 'feature.txt'], 'rejected protected_path_changed'],
  ])('code is still held to %j, wherever the main checkout is', (flags, verdict) => {
    const box = repo();
    box.work(commits(), ['--worktree', ...flags]);
    box.sh(`${MERGES['a squash']}; git checkout -q --detach main~2`);
    expect(box.judged()).toBe(verdict);
    expect(box.sh('git worktree list').split('\n')).toHaveLength(2);
  });

  test.each([true, false])('and closed so by hand is verified if its check passes: %s', (passes) => {
    const box = repo();
    box.work(commits(), ['--worktree', '--check', String(passes)]);
    box.sh(SQUASH);
    expect(box.json(['close', 't', '--status', 'merged']).tasks).toMatchObject([
      { close_status: 'merged', verified: passes },
    ]);
  });

  test('is recorded by watch', async () => {
    const box = accepted();
    background(process.execPath, [LAUNCHER, 'watch'], { cwd: box.path('repo'), env: box.env });
    box.sh(SQUASH);
    await expect.poll(() => box.task().close_status).toBe('merged');
  });
});

describe('an unmerged task', () => {
  test('stands in status and the briefing with the command to land it, and holds no stop', () => {
    const box = accepted();
    for (const command of ['status', 'briefing'])
      expect(box.run([command]).stdout).toMatch(
        /task\/t: 2 commits, 1 file \+2 -0[\s\S]*watcher land( t)?\n/,
      );
    const hook = (name: string) =>
      box.sh(
        `echo '${payload(name, { cwd: box.path('repo') })}' | node "${LAUNCHER}" hook run --client claude`,
      );
    expect(hook('claude-Stop')).toBe('');
    expect(hook('claude-UserPromptSubmit')).toContain('Can land');
    expect(hook('claude-UserPromptSubmit')).toBe('');
  });

  test('leaves when it is reopened', () => {
    const box = accepted();
    box.run(['reopen', 't']);
    expect(box.unmerged()).toEqual([]);
  });

  test('leaves when its branch is deleted, and stays closed as done', () => {
    const box = accepted();
    box.sh(REMOVE);
    expect(box.unmerged()).toEqual([]);
    expect(box.json(['adjudicate', '--all']).merged).toEqual([]);
    expect(box.task().close_status).toBe('done');
  });

  test('that is closed as merged with no merge warns, is not verified, and stays until git shows it', () => {
    const box = accepted();
    expect(box.json(['close', 't', '--status', 'merged'])).toMatchObject({
      tasks: [{ verified: false }],
      warnings: [expect.stringContaining('task/t is not in main')],
    });
    expect(box.unmerged()).toEqual(['t']);
    box.sh(SQUASH);
    box.run(['adjudicate', '--all']);
    expect([box.unmerged(), box.task().verified]).toEqual([[], true]);
  });

  test('cannot be closed as merged under gate.required, until it is', () => {
    const box = accepted();
    box.configure({ gate: { required: true } });
    expect(box.json(['close', 't', '--status', 'merged']).error.code).toBe('gate_refused');
    box.sh(SQUASH);
    expect(box.json(['close', 't', '--status', 'merged'])).toMatchObject({
      tasks: [{ verified: true }],
      warnings: [],
    });
  });
});

describe('clean', () => {
  const cleaned = (box, ...flags: string[]) => {
    const { removed, kept } = box.json(['clean', ...flags]);
    return [...removed.map(({ kind }) => kind), ...kept.map(({ reason }) => reason)];
  };

  test('removes a merged worktree and its branch, after it has recorded the merge', () => {
    const box = accepted();
    box.sh(SQUASH);
    expect(cleaned(box, '--dry-run')).toEqual(['worktree', 'branch']);
    expect(existsSync(box.path('repo.worktrees/t'))).toBe(true);
    expect(cleaned(box)).toEqual(['worktree', 'branch']);
    expect([existsSync(box.path('repo.worktrees/t')), box.sh('git branch'), box.task().close_status]).toEqual(
      [false, '* main', 'merged'],
    );
    expect(cleaned(box)).toEqual([]);
  });

  test.each([
    ['task/t is not merged', `cd ../repo.worktrees/t; ${commits('late.txt')}`],
    ['it has uncommitted changes', 'echo late > ../repo.worktrees/t/late.txt'],
    [
      'it no longer has task/t checked out',
      `cd ../repo.worktrees/t; git checkout -q --detach; ${commits('late.txt')}`,
    ],
    [
      'it holds another worktree, inner',
      'echo inner >> .git/info/exclude; git worktree add -q ../repo.worktrees/t/inner',
    ],
    ['the task other is open', `node "${LAUNCHER}" record other --dir ../repo.worktrees/t`],
    ['its task is open', `node "${LAUNCHER}" reopen t`],
  ])('keeps a folder if %s', (reason, script) => {
    const box = accepted();
    box.sh(`${SQUASH}; ${script}`);
    expect(cleaned(box)).toEqual([reason]);
    expect(existsSync(box.path('repo.worktrees/t'))).toBe(true);
  });

  test.each([
    ['expected', ['--expect', 'out'], 'true'],
    ['reported', [], `echo '{"summary":"Done.","artifacts":["out/r.md"]}' > "$WATCHER_RESULT"`],
  ])('keeps an %s artifact that git ignores', (_, flags, report) => {
    const box = accepted(`${commits('.gitignore', 'out')}; mkdir out; echo r > out/r.md; ${report}`, [
      '--worktree',
      '--check',
      'true',
      ...flags,
    ]);
    box.sh(SQUASH);
    expect(cleaned(box)).toEqual(['the artifact out/r.md is not in git']);
  });

  test('keeps the folder of a closed task whose worker lives', async () => {
    const box = repo();
    const { output } = background(
      process.execPath,
      [LAUNCHER, 'run', 't', '--worktree', '--', 'sh', '-c', 'echo up; sleep 60'],
      { cwd: box.path('repo'), env: box.env },
    );
    await expect.poll(() => output.stdout).toBe('up\n');
    box.run(['close', 't', '--status', 'cancelled']);
    expect(cleaned(box)).toEqual(['its worker is still running']);
  });

  test("leaves a worktree and a branch that were the user's", () => {
    const box = repo();
    box.sh('git worktree add -q -b mine ../mine; git branch bare');
    for (const branch of ['mine', 'bare']) box.work('true', ['--worktree', '--branch', branch], branch);
    box.run(['close', 'mine', 'bare', '--status', 'cancelled']);
    expect(box.json(['clean']).removed).toEqual([
      { task_id: 'bare', kind: 'worktree', name: box.path('repo.worktrees/bare') },
    ]);
    expect(box.sh('git branch --format="%(refname:short)"')).toBe('bare\nmain\nmine');
  });

  test('warns of a repository that git cannot be asked about, and goes on', () => {
    const box = accepted();
    box.sh(`${SQUASH}; git clone -q . ../other`);
    box.work('true', ['--worktree', '--dir', '../other'], 'other');
    box.sh('echo [broken > ../other/.git/config');
    expect(box.json(['clean'])).toMatchObject({
      removed: [{ kind: 'worktree' }, { kind: 'branch' }],
      warnings: [expect.stringContaining('git could not be asked')],
    });
  });

  test('removes the logs of tasks that were closed long ago', () => {
    const box = repo();
    for (const [id, days] of Object.entries({ old: 31, recent: 29 })) {
      box.work('echo output', [], id);
      box.run(['close', id, '--status', 'done', '--at', minutesAgo(days * 24 * 60).toISOString()]);
    }
    expect(box.json(['clean']).removed).toEqual([
      { task_id: 'old', kind: 'log', name: box.path('repo/ledger/logs/old.log') },
    ]);
  });
});
