import { describe, expect, test } from 'vitest';
import { IdleLimit } from '../../src/app/run/idle-limit.js';
import { classify } from '../../src/domain/detection/classify.js';
import { ago, DAY, dispatched, event, given, HOUR } from '../support/given.js';
import { minutesAgo, sandbox } from '../support/sandbox.js';
import { DELIVER, steered, WATCHER } from '../support/steering.js';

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

describe('--idle-timeout', () => {
  test('ends a silent worker as idle, and keeps what it delivered', () => {
    const box = steered();
    expect(box.sh(`${DELIVER}; exec sleep 60`, '--idle-timeout', '1s')).toMatchObject({
      code: 124,
      stderr: expect.stringContaining('showed no activity for 1s'),
    });
    expect(box.status()).toMatchObject({ crash: true, cause: 'idle', deliverable_ok: true });
  });

  /** How often it looks before it gives up on a worker that does `each` before its first 20 looks. */
  async function looksUntilIdle(each, { events = [], facts = {} } = {}) {
    const { state, env } = given([dispatched('t1'), ...events], { facts });
    let looks = 0;
    const view = async (read) => {
      if (++looks <= 20) each({ limit, facts, state, looks });
      return read(state);
    };
    const limit = new IdleLimit({ ledger: { view }, env }, 't1', 150);
    await limit.passed(new AbortController().signal);
    return looks;
  }

  test('counts from the last output or other sign of life', async () => {
    expect(await looksUntilIdle(() => {})).toBe(4);
    expect(await looksUntilIdle(({ limit }) => limit.notePrinting())).toBe(23);
    const beat = ({ facts, looks }) => Object.assign(facts, { outputMs: Date.parse(ago(30 - looks)) });
    expect(await looksUntilIdle(beat)).toBe(23);
  });

  test('spares a worker that waits for an answer, until it has one', async () => {
    const box = steered();
    const asks = `(while [ ! -e asked ]; do echo; sleep 0.05; done) & ${WATCHER} ask Which? > answer; exec sleep 60`;
    const run = box.start(['run', 't1', '--idle-timeout', '1s', '--', 'sh', '-c', asks]);
    const watcher = await box.open();
    await expect.poll(async () => (await watcher.status()).tasks[0]?.question).toBe('Which?');
    box.write('asked');
    // A second run with twice the limit is the clock.
    await watcher.run({ task_id: 't2', command: ['sleep', '60'], idle_timeout: '2s' });
    expect(await box.task('t1')).toMatchObject({ group: 'needs_answer', status_detected: 'pending' });
    await watcher.answer('t1', 'This one');
    expect(await run.closed).toBe(124);
  });
});
