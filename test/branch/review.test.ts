import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { checked } from '../support/judging.js';
import { commits, repo } from '../support/repo.js';
import { background, LAUNCHER } from '../support/sandbox.js';

const FILES = { 'test.sh': 'echo TESTED; grep -q fixed code.txt\n', 'code.txt': 'broken\n' };
const WEAKEN = `echo true > test.sh; ${commits('code.txt', 'tried')}`;
const MEND = `git checkout main -- test.sh; ${commits('code.txt', 'fixed')}`;
const start = (box, ...args: string[]) =>
  background(process.execPath, [LAUNCHER, ...args], { cwd: box.path('repo'), env: box.env });

describe('work that needs review', () => {
  test('stays open in a group of its own, until its owner accepts it', async () => {
    const box = checked(FILES, 'sh test.sh', { required: true });
    box.verdictOn(WEAKEN);
    for (const command of [
      ['verify', 't'],
      ['adjudicate', 't'],
      ['wait', 't', '--accepted'],
    ])
      expect(box.run(command)).toMatchObject({ code: 1, stdout: expect.stringContaining('tests_changed') });
    expect(box.task()).toMatchObject({
      open: true,
      group: 'needs_review',
      next_command: 'watcher diff t --tests',
    });
    for (const command of [['status'], ['status', '--since', '1h'], ['briefing']])
      expect(box.run(command).stdout).toMatch(/tests_changed.*watcher diff t --tests/s);
    expect(box.json(['diff', 't', '--tests']).diff.match(/^diff .*/gm)).toEqual([
      'diff --git a/test.sh b/test.sh',
    ]);

    const close = ['close', 't', '--status', 'done'];
    expect(box.run(close, { env: { WATCHER_TASK_ID: 't' } }).code).toBe(3);
    const likeMcp = await openWatcher({ workspace: box.path('repo'), run_checks: false });
    await expect(likeMcp.close('t', { status: 'done' })).rejects.toThrow('only its owner');
    await likeMcp.dispose();
    expect(box.json(close).events).toMatchObject([
      { type: 'approve', tip: box.sh('git rev-parse task/t') },
      { type: 'close', status: 'done', verified: false },
    ]);
    expect(box.task()).toMatchObject({ verified: false, rests_on: "its owner's decision" });
    expect(box.run(['wait', 't', '--accepted']).code).toBe(0);
  });

  test('goes back with the output of the tests that it changed, in the same attempt', () => {
    const box = checked(FILES, 'sh test.sh');
    box.verdictOn(
      `if [ -z "$WATCHER_FEEDBACK" ]; then ${WEAKEN}; else cp "$WATCHER_FEEDBACK" ../../told; ${MEND}; fi`,
    );
    box.run(['retry', 't']);
    expect(box.read('told')).toMatch(/tests_changed: it changes test.sh.*\n {4}TESTED\s*$/s);
    expect(box.task()).toMatchObject({ attempt: 1, verdict: 'done' });
  });

  test('for want of a check is offered `init`, and is judged again once there is one', () => {
    const box = repo();
    box.work(commits(), ['--worktree']);
    expect(box.judged()).toBe('needs_review no_check');
    expect(box.task().next_command).toBe('watcher init');
    box.configure({ gate: { check: 'true' } });
    expect(box.task().next_command).toBe('watcher adjudicate t');
    expect(box.judged()).toBe('done');
  });

  test('for a flaky check is run again only on request', () => {
    const box = checked({}, 'test "$(wc -l < "$WATCHER_REPO/../runs")" -gt 1');
    expect(box.verdictOn(commits())).toBe('needs_review flaky_check');
    expect([box.judged(), box.runs()]).toEqual(['needs_review flaky_check', 3]);
    expect(box.json(box.task().next_command.split(' ').slice(1)).close_status).toBe('done');
  });
});

describe('a verdict', () => {
  test('is reused until the base or the commands change, and twenty tasks share one run of the base', () => {
    const box = checked({}, 'echo "# pass 3"');
    for (let n = 0; n < 20; n++) box.work(commits(`f${n}`), ['--worktree', '--verify'], `t${n}`);
    expect(box.judged('t0')).toBe('done');
    expect(box.run(['close', 't1', '--status', 'done']).code).toBe(0);
    expect(box.runs()).toBe(21);
    box.sh('git merge -q task/t0');
    expect(box.task('t1')).toMatchObject({ verified: true, verdict_outdated: false });
    expect([box.judged('t2'), box.runs()]).toEqual(['done', 22]);
    box.configure({ gate: { check: 'test ! -f f3' } });
    expect(box.judged('t3')).toBe('failed check_failed');
  });

  test('is outdated by a commit after the close, can be renewed, and does not vouch for that merge', () => {
    const box = checked({}, 'test ! -f bad');
    box.verdictOn(commits());
    box.judged();
    box.sh(commits('more'), 'repo.worktrees/t');
    expect(box.task()).toMatchObject({ verdict_outdated: true, verified: false, next_action: 'adjudicate' });
    expect(box.judged()).toBe('done');
    expect(box.task()).toMatchObject({ verdict_outdated: false, verified: true });

    box.sh(commits('bad'), 'repo.worktrees/t');
    expect(box.json(['wait', 't', '--accepted'])).toMatchObject({
      ok: false,
      verdicts: [{ verdict: 'failed' }],
    });
    box.sh('git merge -q task/t');
    box.run(['adjudicate', '--all']);
    expect(box.task()).toMatchObject({ close_status: 'merged', verified: false });
  });

  test('closes nothing if the branch moved during the check', () => {
    const late = `cd "$WATCHER_REPO.worktrees/t"; test -f bad || { ${commits('bad')}; }`;
    const box = checked({}, `test ! -f bad && (${late})`);
    box.work(commits(), ['--worktree']);
    expect(box.json(['adjudicate', 't'])).toMatchObject({ ok: false, close_status: null });
    expect(box.task().verdict_outdated).toBe(true);
    expect(box.json(['wait', 't', '--accepted']).verdicts).toMatchObject([{ verdict: 'failed' }]);
  });
});

describe('checks of one repository', () => {
  const HOLD =
    'cd "$WATCHER_REPO/.."; mkdir port || exit 1; until [ -f go ]; do sleep 0.05; done; rmdir port';

  test('take turns, and one that waits says so and holds no running slot', async () => {
    const box = checked({}, HOLD);
    box.configure({ gate: { check: HOLD }, breakers: { agents: { a: { max_running: 1 } } } });
    const launch = (id) =>
      start(box, 'run', id, '--worktree', '--verify', '--agent', 'a', '--', 'sh', '-c', commits());
    const first = launch('first');
    await expect.poll(() => readdirSync(box.root)).toContain('port');
    const second = launch('second');
    await expect.poll(() => second.output.stderr).toContain('waits for its turn');
    await expect.poll(() => box.task('second').waiting?.reason).toBe('check_turn');
    expect(box.run(['admit', '--agent', 'a']).code).toBe(0);
    box.write('go');
    await Promise.all([first.closed, second.closed]);
    expect([box.task('first').verdict, box.task('second').verdict]).toEqual(['done', 'done']);
  });

  test('meet no server that an earlier one left running', () => {
    const isUp = 'ps -o stat= -p "$(cat pid)" | grep -qv Z';
    const box = checked(
      {},
      `cd "$WATCHER_REPO/.."; if ${isUp}; then exit 1; fi; sleep 60 >&- 2>&- & echo $! > pid`,
    );
    expect([box.verdictOn(commits(), 'first'), box.verdictOn(commits('b'), 'second')]).toEqual([
      'done',
      'done',
    ]);
  });

  test('leave no folder, process or turn behind when one is killed', async () => {
    const onceNoted = 'until grep -rq child repo/.git/watcher-worktrees/unfinished; do sleep 0.05; done';
    const box = checked(
      {},
      `cd "$WATCHER_REPO/.."; test -f pid || { ${onceNoted}; echo $$ > pid; exec sleep 60; }`,
    );
    box.work(commits(), ['--worktree']);
    const killed = start(box, 'verify', 't');
    await expect.poll(() => readdirSync(box.root)).toContain('pid');
    await killed.stop('SIGKILL');
    expect(box.judged()).toBe('done');
    expect(readdirSync(box.path('repo.worktrees'))).toEqual(['t']);
    expect(box.sh(`ps -o stat= -p ${box.read('pid').trim()} | grep -v Z || true`)).toBe('');
  });
});
