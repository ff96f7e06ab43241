import { describe, expect, test } from 'vitest';
import { commits, gitBox, repo } from '../support/repo.js';

const squash = (branch: string) => `git merge -q --squash ${branch}; git commit -qm squashed`;

describe('a stacked branch', () => {
  function stacked(script: string) {
    const box = repo();
    box.work(commits('lower.txt'), undefined, 'lower');
    box.work(script, ['--worktree', '--base', 'task/lower', '--check', 'true']);
    return box;
  }

  test.each([
    ['true', 0, 'rejected no_commits'],
    [commits(), 1, 'done'],
  ])("is not credited with its base's commit after that was amended: %s", (script, files, verdict) => {
    const box = stacked(script);
    box.sh('echo other > lower.txt; git commit -qa --amend -m other', 'repo.worktrees/lower');
    expect([box.task().changes.files, box.judged()]).toEqual([files, verdict]);
  });

  test('goes on against the default base once its own is merged and cleaned', () => {
    const box = stacked(commits());
    box.run(['adjudicate', '--all']);
    box.sh(squash('task/lower'));
    box.run(['clean']);
    expect(box.json(['status']).unmerged).toMatchObject([
      { task_id: 't', changes: { base: 'main', commits: 1, files: 1 }, warnings: [] },
    ]);
    expect(box.work(commits('more.txt')).code).toBe(0);
    box.sh(squash('task/t'));
    expect(box.json(['adjudicate', 't']).close_status).toBe('merged');
  });
});

describe('a worker that pulls', () => {
  /** The remote's `main` has a commit that the local one lacks. */
  function behindRemote() {
    const box = repo();
    box.sh(`git clone -q repo forge; cd forge; ${commits('theirs.txt')}`, '.');
    box.sh(`git remote add origin "${box.path('forge')}"`);
    return box;
  }
  const PULL = 'git pull -q --no-rebase --no-edit origin main';

  test('and does nothing else is not merged when the owner pulls too', () => {
    const box = behindRemote();
    box.work(PULL);
    box.sh(`${commits('ours.txt')}; ${PULL}`);
    expect(box.judged()).toBe('rejected no_commits');
  });

  test.each([
    ['true', 0, 'rejected no_commits'],
    [commits(), 1, 'done'],
  ])('is credited with neither side of a base that has diverged: %s', (script, files, verdict) => {
    const box = behindRemote();
    box.sh(commits('ours.txt'));
    box.work(`${PULL}; ${script}`);
    expect([box.task().changes.files, box.judged()]).toEqual([files, verdict]);
  });
});

describe('a shallow clone', () => {
  function shallow() {
    const box = gitBox();
    box.sh(
      `git init -q forge; cd forge; ${commits('readme.txt')}; git branch b; ${commits('readme.txt')}`,
      '.',
    );
    box.sh(`git clone -q --depth 1 --no-single-branch "file://${box.path('forge')}" repo`, '.');
    return box;
  }

  test('that lacks the fork is named, and leaves no verdict', () => {
    const box = shallow();
    box.sh(`git checkout -q b; ${commits()}`, 'forge');
    box.run(['record', 't', '--branch', 'b', '--base', 'main', '--check', 'true']);
    box.sh('git fetch -q; touch ledger/events/t.done');
    expect(box.run(['adjudicate', 't'])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('--unshallow'),
    });
    box.sh('git fetch -q --unshallow');
    expect(box.judged()).toBe('done');
  });

  test('shows a squash that was fetched without its history', () => {
    const box = shallow();
    box.work(commits('readme.txt', 'mine'));
    box.sh(commits('trunk.txt'), 'forge');
    box.sh('git fetch -q --depth 1');
    expect(box.judged()).toBe('done');
    box.sh(`git fetch -q ../repo task/t; ${squash('FETCH_HEAD')}`, 'forge');
    box.sh('git fetch -q --depth 1');
    expect(box.json(['adjudicate', '--all']).merged).toEqual(['t']);
  });
});

test('a branch that shares no history with its base is rejected for that, and never cleaned', () => {
  const box = repo();
  box.work(`git checkout -q --orphan new; ${commits()}; git branch -M task/t`);
  expect(box.json(['adjudicate', 't']).reasons).toMatchObject([
    { code: 'no_commits', message: expect.stringContaining('shares no history') },
  ]);
  box.run(['close', 't', '--status', 'cancelled']);
  expect(box.json(['clean'])).toMatchObject({
    removed: [],
    kept: [{ reason: expect.stringMatching(/^task\/t is not merged; to drop it/) }],
  });
});
