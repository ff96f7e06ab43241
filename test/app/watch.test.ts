import { existsSync, readdirSync, renameSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { watchFiles } from '../../src/system/files/file-wakeups.js';
import { stateOfProcess } from '../../src/system/processes/process.js';
import { collect, jsonl, LEDGER, parseJsonl, sandbox } from '../support/sandbox.js';

function withTasks(...ids: string[]) {
  const box = sandbox();
  box.run(['import', '-'], { input: jsonl(...ids.map((task_id) => ({ task_id }))) });
  const watch = async (...flags: string[]) => {
    const process = box.start(['watch', '--json', ...flags]);
    await expect.poll(() => process.lines()[0]).toEqual({ type: 'ready' });
    const changes = () =>
      process
        .lines()
        .slice(1)
        .map((task) => `${task.task_id} ${task.status_detected}`);
    return { ...process, changes };
  };
  const linesOf = (file: string) => (existsSync(box.path(file)) ? box.read(file).trimEnd().split('\n') : []);
  return { ...box, watch, linesOf };
}

test.each([[[]], [['--poll']]])('each change is reported once: %j', async (flags) => {
  const box = withTasks('t1');
  const watch = await box.watch(...flags);
  box.marker('t1.result.json', '{}');
  await expect.poll(watch.changes).toEqual(['t1 ready_for_adjudication']);
  box.marker('t1.done');
  await expect.poll(watch.changes).toHaveLength(2);
  box.marker('t1.pr', 'https://example.com/pull/1');
  box.marker('t2.failure-envelope.json');
  box.run(['record', 't2']);
  await expect.poll(watch.changes).toEqual(['t1 ready_for_adjudication', 't1 done', 't2 failure']);
  expect(watch.lines()[2]).toMatchObject({ type: 'changed', attempt: 1, deliverable_ok: true });
  expect(await watch.stop()).toBe(0);
});

test('none of a burst of 1,000 is missed', async () => {
  const ids = Array.from({ length: 1000 }, (_, n) => `t${n}`);
  const box = withTasks(...ids);
  const watch = await box.watch();
  for (const id of ids) box.marker(`${id}.done`);
  await expect.poll(() => watch.changes().sort()).toEqual(ids.map((id) => `${id} done`).sort());
});

test('it survives its folder being deleted and recreated, and a finished task stays finished', async () => {
  const box = withTasks('t1', 't2');
  const watch = await box.watch();
  box.marker('t1.done');
  await expect.poll(watch.changes).toEqual(['t1 done']);
  box.remove('ledger/events');
  box.marker('t2.done');
  await expect.poll(watch.changes).toEqual(['t1 done', 't2 done']);
  expect(await box.task('t1')).toMatchObject({
    status_detected: 'done',
    deliverable_ok: true,
    warnings: [expect.stringContaining('t1.done is gone')],
  });
  box.run(['reopen', 't1']);
  expect(await box.task('t1')).toMatchObject({ status_detected: 'pending', warnings: [] });
});

test('notifications alone, with no sweep, outlive the folder too', async () => {
  const box = sandbox();
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const woken = new Set();
  const names = ['a', 'b', 'c'];
  await watchFiles(
    names.map((name) => box.path(`ledger/events/${name}`)),
    (path) => woken.add(path),
    stop.signal,
  );
  for (const name of names) {
    box.marker(name);
    await expect.poll(() => woken).toContain(box.path(`ledger/events/${name}`));
    box.remove('ledger/events');
  }
});

test('it catches up after a restart, and repeats nothing', async () => {
  const box = withTasks('t1', 't2');
  const first = await box.watch();
  box.marker('t1.done');
  await expect.poll(first.changes).toEqual(['t1 done']);
  await first.stop('SIGKILL');
  box.marker('t2.failure-envelope.json');
  await expect.poll((await box.watch()).changes).toEqual(['t2 failure']);
});

test('two watchers each report a change that is stored once', async () => {
  const box = withTasks('t1');
  const watchers = [await box.watch(), await box.watch()];
  box.marker('t1.done');
  for (const watch of watchers) await expect.poll(watch.changes).toEqual(['t1 done']);
  expect(parseJsonl(box.read(LEDGER)).map(({ type }) => type)).toEqual(['dispatch', 'observe']);
});

test('it starts in an empty workspace, and sees time pass', async () => {
  const box = withTasks();
  const watch = await box.watch();
  box.run(['record', 't1', '--deadline', '1s']);
  await expect.poll(() => watch.lines()[1]).toMatchObject({ task_id: 't1', stalled: true });
});

test('it outlives a ledger that cannot be read for a while', async () => {
  const box = withTasks('t1', 't2');
  const watch = await box.watch();
  box.marker('t1.done');
  await expect.poll(watch.changes).toEqual(['t1 done']);
  renameSync(box.path(LEDGER), box.path('aside'));
  box.write(`${LEDGER}/a folder in its place`);
  await expect.poll(() => watch.output.stderr).toContain('cannot read the ledger');
  box.remove(LEDGER);
  renameSync(box.path('aside'), box.path(LEDGER));
  box.marker('t2.done');
  await expect.poll(watch.changes).toContain('t2 done');
});

test('dispose ends a watch', async () => {
  const watcher = await withTasks('t1').open();
  const notices = [];
  for await (const notice of watcher.watch()) notices.push(notice, await watcher.dispose());
  expect(notices[0]).toEqual({ type: 'ready' });
});

describe('--exec', () => {
  const NOTE = 'echo "$WATCHER_TASK_ID $WATCHER_STATUS" >> ran';

  test('gets the task on standard input and in its environment, never in its command', async () => {
    const box = withTasks();
    const title = '$(touch pwned) `touch pwned`; touch pwned';
    box.run(['record', 't1', '--title', title]);
    const watch = await box.watch('--exec', `cat > task.json; echo not JSON; ${NOTE}`);
    box.marker('t1.done');
    await expect.poll(() => box.linesOf('ran')).toEqual(['t1 done']);
    expect(JSON.parse(box.read('task.json'))).toMatchObject({ type: 'changed', task_id: 't1', title });
    expect(existsSync(box.path('pwned'))).toBe(false);
    await expect.poll(watch.changes).toEqual(['t1 done']);
  });

  test('can tell a crash from a task that is merely pending', async () => {
    const box = withTasks('t1');
    await box.watch('--exec', 'echo "$WATCHER_STATUS $WATCHER_STATE" >> ran');
    box.marker('t1.supervisor-crash-marker.json', '{}');
    await expect.poll(() => box.linesOf('ran')).toEqual(['pending crashed']);
  });

  test('a run that a restart cut short happens again, even for a task closed since; a finished one does not', async () => {
    const box = withTasks('t1', 't2', 't3');
    const command = `${NOTE}; if [ -e hang ]; then sleep 60; fi`;
    const first = await box.watch('--exec', command);
    box.marker('t1.done');
    await expect.poll(() => box.linesOf('ran')).toEqual(['t1 done']);
    const bookmark = () =>
      JSON.parse(
        box.read(
          `ledger/.cache/${readdirSync(box.path('ledger/.cache')).find((name) => name.endsWith('.json'))}`,
        ),
      );
    await expect.poll(() => bookmark().pending).toEqual([]);
    box.write('hang');
    box.marker('t2.done');
    await expect.poll(() => box.linesOf('ran')).toHaveLength(2);
    await first.stop();
    box.remove('hang');
    box.run(['close', 't2', '--status', 'done']);
    box.marker('t3.done');
    await box.watch('--exec', command);
    await expect.poll(() => box.linesOf('ran').sort()).toEqual(['t1 done', 't2 done', 't2 done', 't3 done']);
  });

  test.each(['kept', 'deleted'])(
    'runs for what a plain watcher saw meanwhile, with the cache %s',
    async (cache) => {
      const box = withTasks('t1');
      await (await box.watch('--exec', NOTE)).stop();
      const plain = await box.watch();
      box.marker('t1.done');
      await expect.poll(plain.changes).toEqual(['t1 done']);
      await plain.stop();
      if (cache === 'deleted') box.remove('ledger/.cache');
      await box.watch('--exec', NOTE);
      await expect.poll(() => box.linesOf('ran')).toEqual(['t1 done']);
    },
  );

  test('runs for what finished and was closed or retried while no watcher ran', async () => {
    const box = withTasks('t1', 't2');
    await (await box.watch('--exec', NOTE)).stop();
    box.marker('t1.done');
    box.run(['close', 't1', '--status', 'done']);
    box.marker('t2.failure-envelope.json');
    box.run(['record', 't2']);
    await box.watch('--exec', NOTE);
    await expect.poll(() => box.linesOf('ran').sort()).toEqual(['t1 done', 't2 failure']);
  });

  test('does not run for the closed tasks of an imported history', async () => {
    const old = withTasks('old');
    const first = await old.watch();
    old.marker('old.done');
    await expect.poll(first.changes).toEqual(['old done']);
    old.run(['close', 'old', '--status', 'done']);
    const box = withTasks('t1');
    const watch = await box.watch('--exec', NOTE);
    box.run(['import', '-'], { input: jsonl(...(await collect((await old.open()).log()))) });
    box.marker('t1.done');
    await expect.poll(() => box.linesOf('ran')).toEqual(['t1 done']);
    await expect.poll(watch.changes).toEqual(['t1 done']);
  });

  test('a failing command is reported and tried three times', async () => {
    const box = withTasks('t1');
    const watch = await box.watch('--exec', `${NOTE}; exit 7`);
    box.marker('t1.done');
    await expect
      .poll(() => watch.output.stderr)
      .toContain('t1 failed with exit code 7 (try 3 of 3); giving up');
    expect(box.linesOf('ran')).toHaveLength(3);
  });

  test('a hanging command holds up no other task', async () => {
    const box = withTasks('t1', 't2');
    await box.watch('--exec', `${NOTE}; sleep 60`, '--exec-timeout', '1h');
    box.marker('t1.done');
    await expect.poll(() => box.linesOf('ran')).toEqual(['t1 done']);
    box.marker('t2.done');
    await expect.poll(() => box.linesOf('ran')).toEqual(['t1 done', 't2 done']);
  });

  test('a hanging command is ended with its children', async () => {
    const box = withTasks('t1');
    box.write('watcher.config.json', '{"watch":{"exec_timeout":"1s","exec_tries":1}}');
    const watch = await box.watch('--exec', 'sleep 60 & echo $! > child; wait');
    box.marker('t1.done');
    await expect.poll(() => watch.output.stderr).toContain('timed out after 1s');
    await expect.poll(() => stateOfProcess({ pid: Number(box.read('child')) })).toBe('gone');
  });
});
