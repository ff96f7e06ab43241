import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';

async function withTwoTasks() {
  const box = sandbox();
  const watcher = await box.open();
  for (const task_id of ['t1', 't2']) await watcher.record({ task_id });
  return { ...box, watcher };
}

test.each([
  [['done'], 0],
  [['result.json'], 0],
  [['result.json', 'supervisor-crash-marker.json'], 0],
  [['supervisor-crash-marker.json'], 1],
  [['failure-envelope.json'], 1],
])('wait for a task that leaves %j exits %i', async (endings, code) => {
  const box = await withTwoTasks();
  const wait = box.start(['wait', 't1']);
  for (const ending of endings) box.marker(`t1.${ending}`, '{}');
  expect(await wait.closed).toBe(code);
});

test.each([
  ['merged', true],
  ['failure', false],
  ['cancelled', false],
])('a close as %s ends a wait that is under way', async (status, ok) => {
  const { watcher, run } = await withTwoTasks();
  await expect(watcher.wait('t1', { timeout: '0s' })).rejects.toMatchObject({ code: 'timed_out' });
  const waiting = watcher.wait('t1');
  await watcher.status();
  run(['close', 't1', '--status', status]);
  expect(await waiting).toMatchObject({ ok, tasks: [{ close_status: status }] });
});

test('it waits for all, or with --any for the first', async () => {
  const { marker, run, json } = await withTwoTasks();
  marker('t2.done');
  expect(run(['wait', 't1', 't2', '--timeout', '200ms'])).toMatchObject({
    code: 124,
    stderr: expect.stringContaining('pending: t1\n'),
  });
  expect(json(['wait', 't1', 't2', '--any'])).toMatchObject({
    ok: true,
    tasks: [{ task_id: 't2' }],
    waiting: ['t1'],
  });
});

test('a signal ends it', async () => {
  const { watcher } = await withTwoTasks();
  await expect(
    watcher.wait('t1', { signal: AbortSignal.timeout(100), timeout: '90d' }),
  ).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('log --follow goes on with new events', async () => {
  const { start, watcher } = await withTwoTasks();
  const log = start(['log', 't2', '--follow', '--json']);
  await expect.poll(log.lines).toHaveLength(1);
  await watcher.close(['t1', 't2'], { status: 'done' });
  await expect.poll(log.lines).toMatchObject([
    { seq: 2, type: 'dispatch' },
    { v: 2, seq: 4, type: 'close', task_id: 't2' },
  ]);
  expect(await log.stop('SIGINT')).toBe(0);
});
