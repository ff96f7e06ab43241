import { expect, onTestFinished, test, vi } from 'vitest';
import { collect, minutesAgo, sandbox, temporaryFolder } from '../support/sandbox.js';

/** Two workspaces on one ledger file. The rules for hosts are the same in every store. */
async function twoHosts() {
  const ledger_path = `${temporaryFolder()}/ledger.jsonl`;
  onTestFinished(() => void vi.unstubAllEnvs());
  const host = async (name: string) => {
    const box = sandbox();
    Object.assign(box.env, { WATCHER_HOST: name });
    box.write('watcher.config.json', JSON.stringify({ ledger_path }));
    const open = () => vi.stubEnv('WATCHER_HOST', name) && box.open();
    return {
      ...box,
      open,
      task: async (id: string) => (await (await open()).status(id)).tasks[0],
      /** Until the next change. */
      async publish() {
        for await (const { type } of (await open()).watch({ poll: true })) if (type === 'changed') break;
      },
    };
  };
  return { a: await host('a'), b: await host('b') };
}

test('a task keeps its host within an attempt and through reopen, and a new record takes it', async () => {
  const { a } = await twoHosts();
  const watcher = await a.open();
  const hostAfter = async (writing) => (await writing).tasks[0].host;
  expect(await hostAfter(watcher.record({ task_id: 't1', host: 'b' }))).toBe('b');
  expect(await hostAfter(watcher.record({ task_id: 't1', title: 'Renamed' }))).toBe('b');
  expect(await hostAfter(watcher.reopen('t1'))).toBe('b');
  await watcher.close('t1', { status: 'cancelled' });
  expect(await hostAfter(watcher.record({ task_id: 't1' }))).toBe('a');
});

test('without WATCHER_HOST or --host, a task in a JSONL ledger has no host', async () => {
  const { events, tasks } = await (await sandbox().open()).record({ task_id: 't1' });
  expect([events[0].host, tasks[0].host, tasks[0].remote]).toEqual([undefined, null, false]);
});

test("a process id given for another host is that host's to look at", async () => {
  const { a, b } = await twoHosts();
  await (await a.open()).record({ task_id: 'gone', host: 'B', pid: 2 ** 31 - 1 });
  await (await a.open()).record({ task_id: 'alive', host: 'B', pid: process.pid });
  expect([(await a.task('gone')).crash, (await b.task('gone')).crash, (await b.task('alive')).crash]).toEqual(
    [false, true, false],
  );
});

test("a retry from another host does not take the last attempt's marker for its own, though the clocks differ", async () => {
  const { a, b } = await twoHosts();
  await (await a.open()).record({ task_id: 't1', host: 'b' });
  b.marker('t1.failure-envelope.json', '{"reason":"no disk"}', minutesAgo(-0.5));
  await b.publish();
  expect(await a.task('t1')).toMatchObject({
    failure: { reason: 'no disk' },
    read_path: 'ledger/events/t1.failure-envelope.json',
  });
  await (await a.open()).record({ task_id: 't1', host: 'b' });
  expect(await b.task('t1')).toMatchObject({ attempt: 2, status_detected: 'pending' });
  b.marker('t1.done', '', minutesAgo(-0.6));
  expect(await b.task('t1')).toMatchObject({ status_detected: 'done', needs_adjudication: false });
});

test('a heartbeat puts off the stall on other hosts, and is not published at every beat', async () => {
  const { a, b } = await twoHosts();
  await (await b.open()).record({ task_id: 't1', at: minutesAgo(300) });
  expect((await a.task('t1')).stalled).toBe(true);
  for (const minutes of [2, 1]) {
    b.marker('t1.heartbeat', '', minutesAgo(minutes));
    await (await b.open()).record({ task_id: `news${minutes}` });
    b.marker(`news${minutes}.done`);
    await b.publish();
  }
  expect(await a.task('t1')).toMatchObject({ stalled: false, crash: false });
  expect((await collect((await a.open()).log('t1'))).map(({ type }) => type)).toEqual([
    'dispatch',
    'observe',
  ]);
});

test('tasks of different hosts may have the same marker path', async () => {
  const watcher = await (await twoHosts()).a.open();
  const record = (task_id: string, host: string) =>
    watcher.record({ task_id, host, expect: ['out/result.json'] });
  await record('t1', 'a');
  await record('t2', 'b');
  await expect(record('t3', 'b')).rejects.toMatchObject({ code: 'marker_conflict' });
});

test("another host's task is skipped by adjudicate --all, and closes unverified if it owes no evidence", async () => {
  const { a, b } = await twoHosts();
  await (await b.open()).record({ task_id: 't1' });
  b.marker('t1.done');
  await b.publish();
  const watcher = await a.open();
  expect((await watcher.adjudicate([], { all: true })).skipped).toEqual([
    { task_id: 't1', reason: 'other_host' },
  ]);
  await expect(watcher.close('t1', { status: 'zero_source' })).rejects.toMatchObject({ code: 'other_host' });
  expect((await watcher.close('t1', { status: 'done' })).tasks).toMatchObject([
    { status_detected: 'done', verified: false },
  ]);
});

test('run takes no other host, and starts no second worker beside one that runs there', async () => {
  const { a, b } = await twoHosts();
  await expect((await a.open()).run({ task_id: 't1', host: 'b', command: ['true'] })).rejects.toMatchObject({
    code: 'other_host',
  });
  const running = b.start(['run', 't1', '--', 'sleep', '60']);
  await expect.poll(async () => (await a.task('t1')).pid).toBeTruthy();
  await expect((await a.open()).run({ task_id: 't1', command: ['true'] })).rejects.toMatchObject({
    code: 'already_running',
    message: expect.stringContaining('on b'),
  });
  await running.stop();
});
