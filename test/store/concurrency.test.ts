import { mkdirSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { background, collect, LEDGER, parseJsonl, sandbox } from '../support/sandbox.js';

const RECORDER = `
  const [library, workspace, name, count] = process.argv.slice(1);
  require(library).openWatcher({ workspace }).then(async (watcher) => {
    for (let n = 0; n < count; n++) {
      await watcher.record({ task_id: name + '-' + n });
      require('fs').writeSync(1, JSON.stringify(name + '-' + n) + '\\n');
    }
  });`;

const recorder = (root: string, name: string, count: number) =>
  background(process.execPath, ['-e', RECORDER, resolve('dist/index.js'), root, name, String(count)]);
const oneTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

test('eight processes record 500 tasks each: 4,000 events, with no gap or repeat in seq', async () => {
  const box = sandbox();
  const codes = await Promise.all(oneTo(8).map((n) => recorder(box.root, `p${n}`, 500).closed));
  expect(codes).toEqual(Array(8).fill(0));
  const events = parseJsonl(box.run(['log', '--json']).stdout);
  expect(events.map(({ seq }) => seq)).toEqual(oneTo(4000));
  expect(new Set(events.map(({ task_id }) => task_id)).size).toBe(4000);
});

test('with no lock to be had, read-back alone loses and doubles nothing', async () => {
  const box = sandbox();
  box.write(`${LEDGER}.lock`, 'a file where the lock should be');
  const writers = oneTo(4).map((n) => recorder(box.root, `p${n}`, 100));
  await Promise.all(writers.map(({ closed }) => closed));
  const events = await collect((await box.open()).log());
  expect(events.map(({ seq }) => seq)).toEqual(oneTo(400));
  expect(events.map(({ task_id }) => task_id).sort()).toEqual(writers.flatMap(({ lines }) => lines()).sort());
});

test('writers killed at work lose no acknowledged record', async () => {
  const box = sandbox();
  const writers = oneTo(4).map((n) => recorder(box.root, `p${n}`, 100_000));
  for (const writer of writers) {
    await expect.poll(() => writer.lines().length).toBeGreaterThan(20);
    await writer.stop('SIGKILL');
    await writer.closed;
  }
  const watcher = await box.open();
  await watcher.record({ task_id: 'after' });
  const ids = new Set((await watcher.status()).tasks.map(({ task_id }) => task_id));
  expect(writers.flatMap(({ lines }) => lines()).filter((id) => !ids.has(id))).toEqual([]);
});

test.each([
  ['dead', 2 ** 22 + 1],
  ['stuck', process.pid],
])('the lock of a %s owner is broken', async (_name, pid) => {
  const box = sandbox();
  box.write(`${LEDGER}.lock/held/${pid}.owner`);
  if (pid !== process.pid) mkdirSync(box.path(`${LEDGER}.lock/${pid}.claim`));
  expect(box.run(['record', 't1', '--best-effort'])).toEqual({
    code: 0,
    stdout: 'recorded t1 (attempt 1)\n',
    stderr: '',
  });
  expect(readdirSync(box.path(`${LEDGER}.lock`), { recursive: true })).toEqual(['held']);
});

test('one key from eight processes writes one event', async () => {
  const box = sandbox();
  const codes = await Promise.all(oneTo(8).map(() => box.start(['record', 't1', '--key', 'k']).closed));
  expect(codes).toEqual(Array(8).fill(0));
  expect(parseJsonl(box.read(LEDGER))).toHaveLength(1);
});

test('calls on one watcher may overlap', async () => {
  const watcher = await sandbox().open();
  await Promise.all(oneTo(50).flatMap((n) => [watcher.record({ task_id: `t${n}` }), watcher.status()]));
  expect((await collect(watcher.log())).map(({ seq }) => seq)).toEqual(oneTo(50));
});
