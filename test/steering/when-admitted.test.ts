import { expect, test, vi } from 'vitest';
import { localTime } from '../../src/views/text.js';
import { steered, until } from '../support/steering.js';

const inSeconds = (seconds: number) => `$(( $(date +%s) + ${seconds} ))`;
/** What Claude Code prints at a usage limit. */
const limited = (seconds: number) => `echo "Claude AI usage limit reached|${inSeconds(seconds)}"; exit 1`;
const WAIT = ['--agent', 'a', '--when-admitted', '--detach'];

function held() {
  const box = steered();
  box.run(['run', 't0', '--agent', 'a', '--', 'sh', '-c', limited(3600)]);
  return { ...box, release: () => box.run(['breakers', 'reset', '--agent', 'a', '--note', 'paid']) };
}

test('a waiter shows its reason and time, does not stall, and starts once the breakers allow', async () => {
  const box = held();
  const { retry_at, next_command } = box.status('t0');
  expect(next_command).toBe('watcher retry t0 --when-admitted --detach');
  expect(box.sh('touch ran', ...WAIT, '--deadline', '0s').stdout).toBe(
    `t1 is waiting for a usage limit to reset, until ${localTime(retry_at)}\n`,
  );
  expect(box.status()).toMatchObject({
    group: 'waiting',
    status_detected: 'pending',
    stalled: false,
    waiting: { reason: 'usage_limit', until: retry_at },
  });
  expect(box.run(['briefing']).stdout).toContain('waiting for a usage limit to reset');
  expect([box.sh('true').code, box.run(['wait', 't1', '--timeout', '0s']).code, box.exists('ran')]).toEqual([
    3,
    124,
    false,
  ]);
  box.release();
  expect([box.run(['wait', 't1']).code, box.exists('ran'), box.status().attempt]).toEqual([0, true, 1]);
  expect(box.json(['replay'])).toMatchObject({ attempts: 2, blocked: 0, recorded: { disagreed: [] } });
});

test('a waiter can be cancelled, and one that is killed is no strike', async () => {
  const box = held();
  box.sh('touch ran', ...WAIT);
  expect(box.json(['cancel', 't1'])).toMatchObject({ ended: ['t1'], warnings: [] });
  const waiter = box.start(['run', 't2', '--agent', 'a', '--when-admitted', '--', 'touch', 'ran']);
  await expect.poll(() => waiter.output.stderr).toContain('t2 is waiting');
  await waiter.stop('SIGKILL');
  expect(box.status('t2')).toMatchObject({ crash: true, next_action: 'resume' });
  expect([box.json(['breakers']).holds[0].task_ids, box.exists('ran')]).toEqual([['t0'], false]);
});

test('after a hold one waiter is the probe, and the others wait for it', async () => {
  const box = steered();
  const watcher = await box.open();
  await watcher.run({ task_id: 't0', agent: 'a', command: ['sh', '-c', limited(3)] });
  const ids = ['t1', 't2', 't3'];
  const runs = ids.map((task_id) =>
    watcher.run({ task_id, agent: 'a', when_admitted: true, command: ['sh', '-c', until()] }),
  );
  const states = async () =>
    (await watcher.status()).tasks
      .flatMap((task) => (ids.includes(task.task_id) ? (task.waiting?.reason ?? task.group) : []))
      .sort();
  await expect.poll(states).toEqual(['pending', 'probe', 'probe']);
  box.write('go');
  expect((await Promise.all(runs)).map(({ exit_code }) => exit_code)).toEqual([0, 0, 0]);
});

test('waiters take no place of max_running', async () => {
  const box = steered();
  box.write('watcher.config.json', JSON.stringify({ breakers: { agents: { a: { max_running: 1 } } } }));
  const watcher = await box.open();
  const command = ['sh', '-c', 'mkdir place && sleep 0.3 && rmdir place'];
  const runs = ['t1', 't2', 't3'].map((task_id) =>
    watcher.run({ task_id, agent: 'a', when_admitted: true, command }),
  );
  expect((await Promise.all(runs)).map(({ exit_code }) => exit_code)).toEqual([0, 0, 0]);
});

test.each([[['--agent', 'a']], [[]]])(
  'a worker goes on after its usage limit, and so does a wait: %j',
  (flags) => {
    const box = steered();
    const script = `test -e reset || { echo ${inSeconds(2)} > reset; ${limited(2)}; }; test $(date +%s) -ge $(cat reset) && cp "$WATCHER_FEEDBACK" told`;
    box.sh(script, ...flags, '--when-admitted', '--detach');
    expect(box.json(['wait', 't1'])).toMatchObject({ ok: true, tasks: [{ attempt: 2 }] });
    expect(box.read('told')).toContain('usage limit');
  },
);

test('but only three times', () => {
  const box = steered();
  const { code, stdout } = box.sh(limited(0), '--agent', 'a', '--when-admitted');
  expect([code, stdout.trim().split('\n').length]).toEqual([1, 4]);
  expect(box.status()).toMatchObject({ attempt: 4, status_detected: 'failure', cause: 'usage_limit' });
});

test('a sleep of the machine, which timers do not count, ends the wait', async () => {
  const box = held();
  const watcher = await box.open();
  const on_wait = () => void vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * 3_600_000 });
  const report = await watcher
    .retry('t0', { when_admitted: true, command: ['true'], on_wait })
    .finally(() => vi.useRealTimers());
  expect(report.events.map(({ type }) => type)).toEqual(['retry', 'dispatch', 'queue', 'admit', 'launch']);
});
