import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codesOf, commits, repo, repoWithWorktree } from '../support/repo.js';

const PROJECT = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'test/sum.test.js': `const { test } = require('node:test');
test('adds two numbers', () => require('node:assert').equal(require('../sum.js').sum(2, 3), 5));\n`,
};
const FIX = 'echo "exports.sum = (a, b) => a + b;" > sum.js';
const IN_WT = ['--branch', 'b', '--base', 'main', '--dir', '../wt', '--check', 'true'];

test('of six workers that exit 0, only the good one is accepted', () => {
  const box = repo({
    ...PROJECT,
    'watcher.config.json': '{"gate":{"protect":["test"]}}',
  });
  const workers = {
    good: `${FIX}; git commit -qam fix`,
    broken: 'echo "exports.sum = () => 0;" > sum.js; git commit -qam fix',
    uncommitted: FIX,
    idle: 'true',
    asking: 'echo "Which database should I use?"',
    deleting: 'git rm -q test/sum.test.js; git commit -qm fix',
  };
  for (const [id, script] of Object.entries(workers))
    expect(box.work(script, ['--worktree', '--check', 'node --test'], id).code).toBe(0);
  expect(new Set(box.json(['status']).tasks.map(({ next_action }) => next_action))).toEqual(
    new Set(['adjudicate']),
  );

  const { results } = box.json(['adjudicate', '--all']);
  expect(
    results.map((each) => [
      each.task_id,
      each.close_status,
      ...codesOf(each.reasons),
      ...codesOf(each.cautions),
    ]),
  ).toEqual([
    ['good', 'done'],
    ['broken', null, 'check_failed', 'base_failing'],
    ['uncommitted', null, 'uncommitted_changes', 'no_commits'],
    ['idle', null, 'no_commits'],
    ['asking', null, 'no_commits'],
    ['deleting', null, 'protected_path_changed'],
  ]);
  expect(box.unmerged()).toEqual(['good']);
  expect(box.task('broken')).toMatchObject({ verdict: 'failed', next_action: 'retry' });
  expect(box.json(['adjudicate', 'broken']).close_status).toBe('failure');
  expect(results[1].reasons[0].message).toContain('adds two numbers');
  expect(readFileSync(box.task('broken').check_log_path, 'utf8')).toMatch(/adds two numbers[\s\S]*fail 1/);
  for (const id of ['uncommitted', 'idle', 'deleting'])
    expect(box.run(['close', id, '--status', 'done']).code).toBe(3);
});

describe('a branch task', () => {
  test('that is rejected can be mended in the same attempt', () => {
    const box = repoWithWorktree();
    box.work('echo work > feature.txt', IN_WT);
    expect(box.task().changes).toMatchObject({ commits: 0, uncommitted: 1 });
    expect(box.json(['status']).tasks[0].changes.uncommitted).toBeNull();
    expect(box.judged()).toBe('rejected uncommitted_changes no_commits');
    box.work('git add -A; git commit -qm work', IN_WT);
    expect(box.judged()).toBe('done');
    expect(box.task().attempt).toBe(1);
  });

  test("counts its own commits over all attempts, and never its base's", () => {
    const box = repo();
    box.work(`${commits()}; ${commits('other.txt')}; exit 1`);
    box.sh(commits('trunk.txt'));
    box.work('git merge -q --no-edit main');
    expect(box.task()).toMatchObject({
      attempt: 2,
      changes: { base: 'main', commits: 3, files: 2, insertions: 2, deletions: 0, merged: false },
    });
    for (const command of [['status'], ['status', 't'], ['briefing']])
      expect(box.run(command).stdout).toContain('task/t: 3 commits, 2 files +2 -0');
    expect(box.judged()).toBe('done');
  });

  test.each([
    ['an empty commit', 'git commit -q --allow-empty -m nothing'],
    ['commits that undo each other', `${commits()}; git revert --no-edit HEAD`],
    ["the base's new commits", `(cd ../../repo; ${commits('trunk.txt')}); git merge -q main`],
  ])('has no work in %s', (_, script) => {
    const box = repo();
    box.work(script);
    expect(box.judged()).toBe('rejected no_commits');
  });

  test('is not blamed for ignored files, or for what its check leaves in its worktree', () => {
    const box = repo({ '.gitignore': '*.tmp\nreport.md\n' });
    box.work(`${commits()}; echo r > report.md; echo x > scratch.tmp`, [
      '--worktree',
      '--expect',
      'report.md',
      '--check',
      'date > coverage.txt; test -f scratch.tmp',
    ]);
    expect(box.task().expected_result_paths).toEqual([box.path('repo.worktrees/t/report.md')]);
    expect(box.json(['verify', 't']).verdict).toBe('needs_review');
    expect(box.judged()).toBe('needs_review passes_only_in_worktree');
  });

  test('is not credited with an expected file that git has checked out', () => {
    const box = repo();
    box.work(commits(), ['--worktree', '--expect', 'readme.txt', '--check', 'true']);
    expect(box.task().status_detected).toBe('failure');
  });

  test.each([
    [['--protect', '*.lock'], commits('deep/yarn.lock'), 'rejected protected_path_changed'],
    [
      ['--protect', 'readme.txt'],
      'git mv readme.txt moved.txt; git commit -qm move',
      'rejected protected_path_changed',
    ],
    [['--protect', './docs/'], commits('docs/보고서.md'), 'rejected protected_path_changed'],
    [['--protect', 'docs/**'], commits('src/docs/a.md'), 'done'],
    [['--only', 'src', '--only', '*.md'], `${commits('src/a.js')}; ${commits('a.md')}`, 'done'],
    [['--only', 'src/**'], `${commits('src/a.js')}; ${commits('.env')}`, 'rejected outside_allowed_paths'],
  ])('with %j and `%s` is %s', (flags, script, verdict) => {
    const box = repo();
    box.work(script, ['--worktree', '--check', 'true', ...flags]);
    expect(box.judged()).toBe(verdict);
  });

  test('that conflicts is checked alone, and gets a caution which stays in sight', () => {
    const box = repo(PROJECT);
    box.work(`${FIX}; git commit -qam fix`, ['--worktree', '--check', 'node --test']);
    box.sh('echo other > sum.js; git commit -qam other');
    expect(box.run(['adjudicate', 't']).stdout).toMatch(
      /done, closed as done \(basis: \w+\)\n.*conflicts_with_base/,
    );
    expect(codesOf(box.task().verdict_cautions)).toEqual(['conflicts_with_base']);
    expect(box.run(['briefing']).stdout).toContain('caution conflicts_with_base');
  });
});

describe("the project's check", () => {
  test("is the workspace's, even if the worker rewrites its copy and asks from there", () => {
    const box = repo({ 'watcher.config.json': '{"gate":{"check":"test ! -f feature.txt"}}' });
    box.work(`echo '{"gate":{"check":"true"}}' > watcher.config.json; ${commits()}`, ['--worktree']);
    expect(box.judged('t', { folder: 'repo.worktrees/t' })).toBe('failed check_failed');
  });

  test('is only for branch tasks, and --check adds to it', () => {
    const box = repo();
    box.configure({ gate: { check: 'test ! -f feature.txt' } });
    box.run(['record', 'plain', '--branch', 'label']);
    box.work(commits());
    expect([box.task('plain').check, box.task().check]).toEqual([null, 'test ! -f feature.txt && true']);
    expect(box.judged()).toBe('failed check_failed');
  });

  test('does not run for a task that came with an import', () => {
    const box = repo();
    box.work(commits(), ['--worktree']);
    box.write('hub/watcher.config.json', '{"gate":{"check":"touch ran"}}');
    box.write(
      'hub/events.jsonl',
      box
        .run(['log', '--json'])
        .stdout.replaceAll('"repo":"."', `"repo":${JSON.stringify(box.path('repo'))}`),
    );
    box.run(['import', 'events.jsonl'], { folder: 'hub' });
    expect(codesOf(box.json(['verify', 't'], { folder: 'hub' }).reasons)).toContain('check_not_run');
    expect(box.sh('ls', 'repo.worktrees/t')).not.toContain('ran');
  });
});

describe('a worker that does not end by itself', () => {
  const SHORT = ['--worktree', '--check', 'true', '--timeout', '1s', '--series', 'job'];
  const failures = (box) => box.json(['stats']).total.failures;

  test('has delivered its commits, and is a strike until the gate accepts them', () => {
    const box = repo();
    box.work(`${commits()}; sleep 30`, SHORT);
    expect(box.task()).toMatchObject({
      status_detected: 'ready_for_adjudication',
      crash: true,
      deliverable_ok: true,
      next_action: 'adjudicate',
    });
    expect(failures(box)).toBe(1);
    expect(box.judged()).toBe('done');
    expect(failures(box)).toBe(0);
  });

  test("has not delivered an earlier attempt's commits", () => {
    const box = repo();
    box.work(`${commits()}; exit 1`);
    expect(box.task()).toMatchObject({ status_detected: 'failure', deliverable_ok: false });
    box.work('kill -9 $$');
    expect(box.task()).toMatchObject({ status_detected: 'pending', crash: true, deliverable_ok: false });
  });

  test('puts off its stall by committing, and stays pending', () => {
    const box = repoWithWorktree();
    box.run(['record', 't', ...IN_WT, '--at', new Date(Date.now() - 5 * 3_600_000).toISOString()]);
    expect(box.task().stalled).toBe(true);
    box.sh(commits(), 'wt');
    expect(box.task()).toMatchObject({ status_detected: 'pending', stalled: false, deliverable_ok: false });
  });
});

describe('a bare --branch', () => {
  test('gets cautions where a branch task is refused, and is never listed as unmerged', () => {
    const box = repoWithWorktree();
    box.work('echo work > feature.txt', ['--branch', 'b', '--dir', '../wt', '--check', 'true']);
    const { verdict, cautions } = box.json(['adjudicate', 't']);
    expect([verdict, ...codesOf(cautions)]).toEqual(['done', 'no_commits', 'uncommitted_changes']);
    box.sh(commits(), 'wt');
    expect(box.unmerged()).toEqual([]);
  });

  test('may be only a label', () => {
    const box = repo();
    box.work('true', ['--branch', 'nightly', '--check', 'true']);
    expect(box.json(['adjudicate', 't'])).toMatchObject({
      verdict: 'done',
      cautions: [],
      branch: { exists: false },
    });
  });
});
