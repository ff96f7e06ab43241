import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { background, collect, jsonl, LAUNCHER, LEDGER, sandbox } from '../support/sandbox.js';

type Box = ReturnType<typeof sandbox>;

type Moment = 'before its write' | 'halfway through its write' | 'before its sync';

/** A real `record` that stands still at that moment, with the lock in its hand, until its input ends. */
async function recordHeldAt(box: Box, moment: Moment, id: string) {
  const args = ['--require', resolve('test/store/hold-append.cjs'), LAUNCHER, 'record', id];
  const writer = background(process.execPath, args, { cwd: box.root, env: { ...box.env, HOLD_AT: moment } });
  await expect.poll(() => writer.output.stderr).toBe('held\n');
  return writer;
}

const loggedTasks = async (box: Box) =>
  (await collect((await box.open()).log())).flatMap(({ task_id }) => task_id ?? []);

test.each([
  ['before its write', ['first', 'next']],
  ['halfway through its write', ['first', 'next']],
  ['before its sync', ['first', 'killed', 'next']],
] as const)('a writer killed %s leaves a sound ledger to the next', async (moment, tasks) => {
  const box = sandbox();
  box.run(['record', 'first']);
  const writer = await recordHeldAt(box, moment, 'killed');
  await writer.stop('SIGKILL');

  expect(box.run(['record', 'next'])).toMatchObject({ code: 0, stderr: '' });
  expect(await loggedTasks(box)).toEqual(tasks);
  expect(box.json(['doctor'])).toMatchObject({ ok: true, warnings: [] });
});

test.each([
  ['before its write', ['first', 'other', 'stopped'], [{ kind: 'duplicate', line: 3 }]],
  ['before its sync', ['first', 'stopped', 'other'], []],
] as const)(
  'a lock holder stopped %s holds nobody up, and counts once when resumed',
  async (moment, tasks, damage) => {
    const box = sandbox();
    box.run(['record', 'first']);
    const writer = await recordHeldAt(box, moment, 'stopped');
    writer.child.kill('SIGSTOP');
    writer.child.stdin.end();
    const other = box.run(['record', 'other']);
    writer.child.kill('SIGCONT');

    expect([other.code, await writer.closed]).toEqual([0, 0]);
    expect(await loggedTasks(box)).toEqual(tasks);
    expect(box.json(['doctor']).damage).toMatchObject(damage);
  },
);

test('a command whose one write the kernel cuts short for kill -9 counts not at all', async ({ skip }) => {
  const ids = Array.from({ length: 500 }, (_, n) => `t${n}`);
  const note = '끝'.repeat(16_000);
  const wholeBytes = ids.length * Buffer.byteLength(note);

  // The write is of 24 MB so that a signal can reach it, but a busy machine may still be too late.
  for (let tries = 0; tries < 5; tries++) {
    const box = sandbox();
    box.run(['import', '-'], { input: jsonl(...ids.map((task_id) => ({ task_id, status: 'pending' }))) });
    const size = () => statSync(box.path(LEDGER)).size;
    const before = size();
    const writer = box.start(['close', ...ids, '--status', 'cancelled', '--note', note]);
    const giveUpMs = Date.now() + 60_000;
    while (size() === before && Date.now() < giveUpMs);
    await writer.stop('SIGKILL');
    expect(size()).toBeGreaterThan(before);
    if (size() >= wholeBytes) continue;

    expect(box.run(['record', 'next']).code).toBe(0);
    expect(box.json(['doctor'])).toMatchObject({ ok: true, counts: { open: ids.length + 1 } });
    return;
  }
  skip('left out: each write was finished before the signal came');
});
