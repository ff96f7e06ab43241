import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LocalEnv } from '../../src/app/local-env.js';
import { minutesAgo, sandbox } from '../support/sandbox.js';
import { DELIVER, lives, steered, until } from '../support/steering.js';

const WORK = 'echo new > out.md; echo \'{"summary":"Wrote it."}\' > "$WATCHER_RESULT"';

async function withWatcher() {
  const box = steered();
  const watcher = await box.open();
  const work = (script: string, fields = {}) =>
    watcher.run({ task_id: 't1', command: ['sh', '-c', script], expect: ['out.md'], ...fields });
  return { ...box, watcher, work };
}

describe('run --verify', () => {
  test('the task is pending until the verdict is stored, and stays open', async () => {
    const box = await withWatcher();
    box.sh(WORK, '--verify', '--detach', '--expect', 'out.md', '--check', `echo $$ > checking; ${until()}`);
    await box.pidIn('checking');
    expect(await box.task('t1')).toMatchObject({ group: 'pending', verdict: null });
    const waiting = box.watcher.wait('t1');
    box.write('go');
    expect((await waiting).tasks).toMatchObject([
      { open: true, status_detected: 'done', verdict: 'done', verdict_outdated: false },
    ]);
    expect((await box.watcher.briefing()).text).toMatch(
      /; verdict done \(basis: check\);.*next: watcher adjudicate t1/,
    );
    expect(box.run([]).stdout).toContain('judged:done');
    expect(await box.watcher.adjudicate('t1')).toMatchObject({ close_status: 'done' });
  });

  test("a failed check is told, and the exit code stays the worker's", async () => {
    const box = await withWatcher();
    expect(box.sh(`${WORK}; touch ledger/events/t1.done`, '--verify', '--check', 'false')).toMatchObject({
      code: 0,
      stderr: 'watcher: t1: verdict failed for check_failed\n',
    });
    expect(await box.task('t1')).toMatchObject({ open: true, verdict: 'failed', cause: 'check_failed' });
    expect(box.run(['wait', 't1'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('judged:failed'),
    });
  });

  test.each([
    ['exit 1', 'failed_or_crashed'],
    ['echo \'{"status":"blocked"}\' > "$WATCHER_RESULT"', 'needs_answer'],
  ])('`%s` leaves nothing to judge', async (script, group) => {
    const box = await withWatcher();
    const { tasks } = await box.work(script, { verify: true, check: 'touch checked' });
    expect([tasks, box.exists('checked')]).toMatchObject([[{ group, verdict: null }], false]);
  });

  test('cancel ends the check, and no marker comes after it', async () => {
    const box = steered();
    box.sh(WORK, '--verify', '--detach', '--check', 'echo $$ > pid; exec sleep 60');
    const check = await box.pidIn('pid');
    expect(box.json(['cancel', 't1'])).toMatchObject({ ended: ['t1'], tasks: [{ warnings: [] }] });
    expect([lives(check), box.exists('ledger/events/t1.done')]).toEqual([false, false]);
  });

  test('Ctrl-C ends the check, and the task is done with no verdict', async () => {
    const box = await withWatcher();
    const run = box.start(['run', 't1', '--verify', '--check', 'echo $$ > pid; exec sleep 60', '--', 'true']);
    const check = await box.pidIn('pid');
    await run.stop('SIGINT');
    expect(lives(check)).toBe(false);
    expect(await box.task('t1')).toMatchObject({ group: 'done_not_closed', verdict: null });
  });
});

describe('wait --accepted', () => {
  test.each([
    [WORK, 'true', 0, /^t1 {2}done \(basis: check\)\n$/],
    [WORK, 'false', 1, /^t1 {2}failed\n {2}check_failed/],
    ['exit 1', 'true', 1, /^t1 {2}failure/],
  ])('after `%s` with the check `%s` exits %i, and stores nothing', async (script, check, code, text) => {
    const box = await withWatcher();
    await box.work(script, { check });
    expect(box.run(['wait', 't1', '--accepted'])).toMatchObject({
      code,
      stdout: expect.stringMatching(text),
    });
    expect(await box.task('t1')).toMatchObject({ open: true, verdict: null });
  });

  test('a stored verdict is not judged again, but a close on trust is no acceptance', async () => {
    const box = await withWatcher();
    await box.work(WORK, { verify: true, check: 'echo run >> checks' });
    expect(await box.watcher.wait('t1', { accepted: true })).toMatchObject({
      ok: true,
      verdicts: [{ verdict: 'done' }],
    });
    expect(box.read('checks')).toBe('run\n');

    await box.watcher.record({ task_id: 't2' });
    await box.watcher.close('t2', { status: 'done' });
    expect(await box.watcher.wait('t2', { accepted: true })).toMatchObject({ ok: false });
  });

  test('a commit outdates the stored verdict', async () => {
    const box = steered();
    box.git('init', '-b', 'main');
    box.git('commit', '--allow-empty', '-m', 'first');
    box.write('watcher.config.json', '{"worktrees_dir": "trees"}');
    const commit = (file: string) =>
      `touch ${file}; git add .; git -c user.name=a -c user.email=a@example.com commit -qm work`;
    box.sh(commit('good'), '--worktree', '--verify', '--check', 'test ! -e bad');
    expect(box.status()).toMatchObject({ verdict: 'done', verdict_outdated: false });
    await box.shell(`cd trees/t1 && ${commit('bad')}`).closed;
    expect(box.status()).toMatchObject({ verdict_outdated: true, next_action: 'adjudicate' });
    expect(box.json(['wait', 't1', '--accepted'])).toMatchObject({
      ok: false,
      verdicts: [{ verdict: 'failed' }],
    });
  });

  test('it goes on while a worker that has delivered still runs', async () => {
    const box = await withWatcher();
    box.sh(`${DELIVER}; ${until()}; ${WORK}`, '--detach', '--expect', 'out.md', '--check', 'true');
    await box.watcher.wait('t1');
    await expect(box.watcher.wait('t1', { accepted: true, timeout: '0s' })).rejects.toThrow('timed out');
    box.write('go');
    expect(await box.watcher.wait('t1', { accepted: true })).toMatchObject({ ok: true });
  });
});

test('wait --any needs no ids, warns once of a stall, and takes in a task that is opened meanwhile', async () => {
  const box = await withWatcher();
  await expect(box.watcher.wait([], { any: true })).rejects.toThrow('no task is open');
  await expect(box.watcher.wait([])).rejects.toThrow('give task ids');
  await box.watcher.record({ task_id: 'slow', at: minutesAgo(10), deadline: '1m' });
  const wait = box.start(['wait', '--any', '--json']);
  await expect.poll(() => wait.output.stderr).toContain('"slow" has stalled');
  await box.work('exit 1');
  expect(await wait.closed).toBe(1);
  expect(wait.lines()).toMatchObject([{ tasks: [{ task_id: 't1' }], waiting: ['slow'] }]);
  expect(wait.output.stderr).toMatch(/^.*`watcher status slow`\n$/);
});

test('a wait has the verdict that was stored between its reading of the ledger and its look at the files', async () => {
  const box = sandbox();
  const worker = 'until [ -e go ]; do sleep 0.05; done';
  box.run(['run', 't', '--detach', '--verify', '--check', 'false', '--', 'sh', '-c', worker]);
  const watcher = await box.open();
  const { classify } = LocalEnv.prototype;
  const late = vi.spyOn(LocalEnv.prototype, 'classify').mockImplementationOnce(function (task) {
    box.write('go');
    box.run(['wait', 't']);
    return classify.call(this, task);
  });
  onTestFinished(() => late.mockRestore());
  expect((await watcher.wait('t')).tasks).toMatchObject([{ verdict: 'failed' }]);
});
