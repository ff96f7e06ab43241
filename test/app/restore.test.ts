import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { describe, expect, test } from 'vitest';
import { payload } from '../support/hooks.js';
import { collect, LAUNCHER, LEDGER, parseJsonl, sandbox, temporaryFolder } from '../support/sandbox.js';

const LOSS = expect.stringMatching(/the ledger has lost events.*`watcher doctor --restore`/);

async function repository() {
  const box = sandbox();
  box.git('init', '-q');
  box.git('commit', '--allow-empty', '-qm', 'first');
  const watcher = await box.open();
  return {
    ...box,
    watcher,
    record: async (...ids: string[]) => {
      for (const task_id of ids) await watcher.record({ task_id });
    },
    clean: () => box.git('clean', '-xfdq'),
    story: async () =>
      (await collect(watcher.log())).map(({ type, task_id, attempt }) => `${type} ${task_id} ${attempt}`),
    warnings: async () => (await watcher.status()).warnings,
  };
}

const LOSSES = {
  'git clean -xfd': (box) => box.clean(),
  'git stash -a': (box) => box.git('stash', '-aq'),
  'deleting the file': (box) => box.remove(LEDGER),
  'emptying the file': (box) => box.write(LEDGER, ''),
  'cutting it after a line': (box) => truncateSync(box.path(LEDGER), box.read(LEDGER).indexOf('\n') + 1),
  'cutting it inside a line': (box) => truncateSync(box.path(LEDGER), box.read(LEDGER).length - 30),
};

describe.each(Object.entries(LOSSES))('after %s', (_, lose) => {
  test('the loss is named until it is restored, with what was recorded since', async () => {
    const box = await repository();
    await box.record('a', 'b');
    const before = await collect(box.watcher.log());
    lose(box);
    expect(await box.warnings()).toEqual([LOSS]);
    expect((await box.watcher.briefing()).text).toEqual(LOSS);
    expect(await box.watcher.doctor()).toMatchObject({ ok: false, lost: [expect.stringContaining('.git')] });

    // Enough to make the new ledger the longer one.
    await box.record('c', 'd', 'e');
    expect(await box.warnings()).toEqual([LOSS]);
    expect(await box.watcher.doctor({ restore: true })).toMatchObject({ ok: true, lost: [], damage: [] });
    const after = await collect(box.watcher.log());
    expect(after.slice(0, 2)).toEqual(before);
    expect(after.flatMap(({ task_id }) => task_id ?? [])).toEqual(['a', 'b', 'c', 'd', 'e']);
    expect(await box.warnings()).toEqual([]);
    expect(box.git('status', '--porcelain')).toBe('');
  });
});

test('a worker cleans its repository; the next session is told, and nothing is missing after a restore', async () => {
  const box = await repository();
  await box.watcher.record({ task_id: 'earlier', check: 'true' });
  const clean = [
    'sh',
    '-c',
    'until grep -q launch "$0"; do sleep 0.02; done; git clean -xfdq; echo after',
    LEDGER,
  ];
  expect(box.run(['run', 't1', '--', ...clean])).toMatchObject({ code: 0, stderr: LOSS });
  const input = payload('claude-SessionStart', { cwd: box.root });
  expect(box.run(['hook', 'run', '--client', 'claude'], { input }).stdout).toMatch(
    /lost events.*doctor --restore/,
  );
  const watch = box.start(['watch', '--json']);
  await expect.poll(() => watch.output.stderr).toEqual(LOSS);
  await watch.stop();

  expect(box.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('doctor --repair') });
  expect(box.run(['doctor', '--restore'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Restored 3 events'),
  });
  expect(await box.story()).toEqual(['dispatch earlier 1', 'dispatch t1 1', 'launch t1 1']);
  expect(await box.task('t1')).toMatchObject({ status_detected: 'done', warnings: [] });
  expect(box.read('ledger/logs/t1.log')).toBe('after\n');
  expect(await box.watcher.verify('earlier')).toMatchObject({ verdict: 'done' });
});

test('a task that was recorded again after the loss gets the attempt that it would have had', async () => {
  const box = await repository();
  await box.record('closed', 'open');
  await box.watcher.close('closed', { status: 'cancelled' });
  await box.watcher.record({ task_id: 'replaced', pid: process.pid });
  box.clean();
  await box.record('closed', 'open');
  await box.watcher.record({ task_id: 'replaced', pid: process.ppid });
  await box.watcher.close('replaced', { status: 'cancelled' });
  await box.watcher.doctor({ restore: true });
  expect((await box.story()).slice(4)).toEqual([
    'dispatch closed 2',
    'dispatch open 1',
    'dispatch replaced 2',
    'close replaced 2',
  ]);
});

test('several losses are restored in their order, and a second restore changes nothing', async () => {
  const box = await repository();
  for (const id of ['a', 'b', 'c']) {
    await box.record(id);
    box.clean();
  }
  expect((await box.watcher.doctor({ restore: true })).restored).toEqual({ events: 3, files: [] });
  const restored = box.read(LEDGER);
  expect(parseJsonl(restored).map(({ task_id, seq }) => task_id + seq)).toEqual(['a1', 'b2', 'c3']);
  expect((await box.watcher.doctor({ restore: true })).restored).toEqual({ events: 0, files: [] });
  expect(box.read(LEDGER)).toBe(restored);
});

test('no acknowledged record is lost to writers that race with cleaning and restoring', async () => {
  const box = await repository();
  await box.record('first');
  const loop = 'for n in 1 2 3 4 5 6; do "$0" "$1" record "$2$n" >/dev/null 2>&1 && echo "$2$n"; done';
  const writers = ['x', 'y', 'z'].map((name) => box.shell(loop, process.execPath, LAUNCHER, name));
  for (let round = 0; round < 3; round++) {
    await box.shell('sleep 0.15; git clean -xfdq').closed;
    await box.start(['doctor', '--restore']).closed;
  }
  await Promise.all(writers.map(({ closed }) => closed));
  await box.watcher.doctor({ restore: true });
  const acknowledged = writers.flatMap(({ output }) => output.stdout.split('\n').filter(Boolean));
  expect(acknowledged.length).toBeGreaterThan(9);
  const { tasks } = await box.watcher.status();
  expect(tasks.map(({ task_id }) => task_id)).toEqual(expect.arrayContaining(['first', ...acknowledged]));
});

test('--repair ends the warning and keeps the copy', async () => {
  const box = await repository();
  await box.record('a');
  const lost = box.read(LEDGER);
  box.clean();
  const { ok, set_aside } = await box.watcher.doctor({ repair: true });
  expect([ok, set_aside.map((path) => readFileSync(path, 'utf8'))]).toEqual([true, [lost]]);
  await box.record('b');
  expect(await box.watcher.status()).toMatchObject({ tasks: [{ task_id: 'b', warnings: [] }], warnings: [] });
});

test('a task whose markers were cleaned away says so, and its ended worker is no crash', async () => {
  const box = await repository();
  await box.watcher.run({ task_id: 'finished', agent: 'a', command: ['true'] });
  await box.watcher.record({ task_id: 'ended', pid: 2 ** 31 - 1 });
  box.clean();
  await box.watcher.record({ task_id: 'later', pid: 2 ** 31 - 1 });
  await box.watcher.doctor({ restore: true });
  const warnings = [expect.stringMatching(/markers.*cleaned away/)];
  expect(await box.task('finished')).toMatchObject({ crash: false, warnings });
  expect(await box.task('ended')).toMatchObject({ crash: false, stalled: true, warnings });
  expect(await box.task('later')).toMatchObject({ crash: true, warnings: [] });
});

test('a record that was kept for later comes back too', async () => {
  const box = await repository();
  box.write(`${LEDGER}/in a folder`);
  expect(await box.watcher.record({ task_id: 'kept', best_effort: true })).toMatchObject({ kept: true });
  box.clean();
  expect(await box.warnings()).toEqual([expect.stringContaining('files of ledger/.local are lost')]);
  expect(await box.watcher.doctor({ restore: true })).toMatchObject({ ok: true, counts: { open: 1 } });
  expect(await box.warnings()).toEqual([]);
});

test('a workspace in a subfolder is still found, also from a worktree', async () => {
  const box = await repository();
  box.write('api/index.js');
  box.git('add', '.');
  box.git('commit', '-qm', 'api');
  const worktree = `${temporaryFolder()}/wt`;
  box.git('worktree', 'add', '-q', worktree);
  box.write('api/watcher.config.json', '{}');
  box.run(['record', 't1'], { cwd: box.path('api') });
  box.clean();
  expect(box.json(['doctor', '--restore'], { cwd: `${worktree}/api` })).toMatchObject({
    workspace: box.path('api'),
    counts: { open: 1 },
  });
});

test.each([
  [
    'is stashed and popped',
    (box) => [box.git('stash', '-aq'), box.run(['status']), box.git('stash', 'pop', '-q')],
  ],
  ['gets Windows line endings', (box) => box.write(LEDGER, box.read(LEDGER).replaceAll('\n', '\r\n'))],
  ['is appended to by a release that keeps no copy', (box) => appendFileSync(box.path(LEDGER), '\n')],
  [
    'is replaced by its own copy',
    (box) => [cpSync(box.path(LEDGER), box.path('x')), renameSync(box.path('x'), box.path(LEDGER))],
  ],
])('a ledger that %s has lost nothing, and is still protected', async (_, change) => {
  const box = await repository();
  await box.record('a', 'b');
  change(box);
  expect(await box.watcher.status()).toMatchObject({
    tasks: [{ warnings: [] }, { warnings: [] }],
    warnings: [],
  });
  await box.record('c');
  const whole = box.read(LEDGER);
  box.clean();
  await box.watcher.doctor({ restore: true });
  expect(box.read(LEDGER)).toBe(whole);
});

test('a ledger from before the repository gets its copy from the first command', async () => {
  const box = sandbox();
  box.run(['record', 't1']);
  box.git('init', '-q');
  box.run(['status']);
  box.git('clean', '-xfdq');
  expect(box.json(['doctor', '--restore']).counts.open).toBe(1);
});

test('a command about a task that was lost names the loss', async () => {
  const box = await repository();
  await box.record('t1');
  box.clean();
  for (const asking of [
    box.watcher.status('t1'),
    box.watcher.wait('t1'),
    box.watcher.close('t1', { status: 'done' }),
  ].map((call) => call.catch((error) => error)))
    expect(await asking).toMatchObject({ code: 'unknown_task', message: LOSS });
});

test('markers that were cleaned away alone are named too, also after the next write', async () => {
  const box = await repository();
  await box.watcher.record({ task_id: 't1', pid: 2 ** 31 - 1 });
  box.git('clean', '-xfdq', 'ledger/events');
  const named = { crash: false, warnings: [expect.stringContaining('cleaned away')] };
  expect(await box.task('t1')).toMatchObject(named);
  await box.record('t2');
  expect([await box.task('t1'), await box.task('t2')]).toMatchObject([named, { warnings: [] }]);
});

test('a worker can stash everything, print, and pop', async () => {
  const box = await repository();
  const script = `until grep -q launch ${LEDGER}; do sleep 0.02; done; sleep 0.3; git stash -aq; echo testing; sleep 0.2; git stash pop -q`;
  expect(box.run(['run', 't1', '--', 'sh', '-c', script])).toMatchObject({ code: 0, stderr: '' });
  expect(box.read('ledger/logs/t1.log')).toContain('testing\n');
});

test('a --repair is undone by moving the copy back', async () => {
  const box = await repository();
  await box.record('a');
  box.clean();
  const { set_aside, copy_dir } = await box.watcher.doctor({ repair: true });
  await box.shell('mv "$0" "$1"', set_aside[0], copy_dir).closed;
  expect((await box.watcher.doctor({ restore: true })).counts.open).toBe(1);
});

test('with no ledger reading makes no copy, and a copy is as private as its ledger', async () => {
  const box = await repository();
  await box.watcher.doctor();
  expect(existsSync(box.path('.git/watcher'))).toBe(false);
  await box.shell(`umask 077; mkdir ledger; touch ${LEDGER}`).closed;
  await box.record('a');
  const modes = readdirSync(box.path('.git/watcher/ledger')).map(
    (name) => statSync(box.path(`.git/watcher/ledger/${name}`)).mode & 0o777,
  );
  expect(modes).toEqual([0o600]);
});

test('a copy that cannot be written costs no record, and doctor names it', async () => {
  const box = await repository();
  box.write('.git/watcher', 'a file in its place');
  await box.record('a');
  expect(await box.watcher.doctor()).toMatchObject({
    counts: { open: 1 },
    warnings: [expect.stringContaining("the ledger's copy")],
  });
});
