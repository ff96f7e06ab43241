import { describe, expect, test } from 'vitest';
import { classify } from '../../src/domain/detection/classify.js';
import { ago, DAY, dispatched, event, given, HOUR } from '../support/given.js';
import { minutesAgo, sandbox } from '../support/sandbox.js';

describe('a task that was dispatched three days ago', () => {
  const commit = (at) => ({ branch: { exists: true, work: { files: 1, tip: 'b', committed_at: at } } });
  const receipt = (at) => event('receipt', 't1', { at, command: 'make', exit_code: 0, duration_ms: 1 });
  const look = ({ events = [], facts = {}, files = {} }) => {
    const { state, env } = given([dispatched('t1', { at: ago(3 * DAY) }), ...events], { facts, files });
    const { seen, activeMs } = classify(state.task('t1'), env.factsOf(state.task('t1')), env.stallAfterMs);
    return [seen.stalled, activeMs && new Date(activeMs).toISOString()];
  };

  test.each([
    ['output', (at) => ({ facts: { outputMs: Date.parse(at) } })],
    ['a commit', (at) => ({ facts: commit(at) })],
    ['a receipt', (at) => ({ events: [receipt(at)] })],
  ])('is kept from stalling by %s, unless that is old or in the future', (_, sign) => {
    expect(look(sign(ago(1)))).toEqual([false, ago(1)]);
    expect(look(sign(ago(2 * DAY)))).toEqual([true, ago(2 * DAY)]);
    expect(look(sign(ago(-HOUR)))).toEqual([true, undefined]);
  });

  test('goes by the latest sign, and by no commit from before its dispatch', () => {
    expect(look({ events: [receipt(ago(9))], files: { 't1.heartbeat': { at: ago(5) } } })).toEqual([
      false,
      ago(5),
    ]);
    expect(look({ facts: commit(ago(4 * DAY)) })).toEqual([true, undefined]);
  });
});

test('a worker that prints is not stalled, and status tells how long ago it did', async () => {
  const box = sandbox();
  const watcher = await box.open();
  const stop = new AbortController();
  const command = ['sh', '-c', 'while echo working; do sleep 0.05; done'];
  const running = watcher.run({ task_id: 't1', command, at: minutesAgo(3 * DAY), signal: stop.signal });
  await expect.poll(async () => (await watcher.status()).tasks[0]?.last_activity_at).toBeTruthy();
  expect(await box.task('t1')).toMatchObject({ group: 'pending' });
  expect(box.run(['status']).stdout).toMatch(/ACTIVE\nt1 +pending +3d +\d+s ago\n/);
  stop.abort();
  await running;
});
