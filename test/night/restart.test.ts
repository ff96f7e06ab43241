import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Random } from '../simulation/random.js';
import { restart } from '../support/restart.js';
import { DELIVER, lives, steered, until } from '../support/steering.js';

const INIT = `echo '{"type":"system","subtype":"init","session_id":"'"$WATCHER_TASK_ID"'-session"}'`;
const COSTS_A_DOLLAR = `echo '{"type":"result","subtype":"success","is_error":false,"result":"Done","total_cost_usd":1,"usage":{"input_tokens":1,"output_tokens":1}}'`;

function night() {
  const box = steered();
  return {
    ...box,
    /** In the foreground, once its worker has touched a file with the task's name. */
    async begin(id: string, script: string, ...flags: string[]) {
      const run = box.start(['run', id, '--agent', 'a', ...flags, '--', 'sh', '-c', script]);
      await expect.poll(() => box.exists(id)).toBe(true);
      return run.child;
    },
  };
}

test.each(['SIGKILL', 'SIGTERM', 'SIGHUP'] as const)(
  '%s to two runs and their workers is no strike, and they go on',
  async (signal) => {
    const box = night();
    box.write('claude', `#!/bin/sh\n${INIT}; echo "$*" >> $WATCHER_TASK_ID; ${until()}; ${COSTS_A_DOLLAR}`);
    chmodSync(box.path('claude'), 0o755);
    for (const id of ['t1', 't2']) {
      const { child } = box.start(['run', id, '--agent', 'a', '--', './claude', '-p', 'Go']);
      await expect.poll(() => box.exists(id) && box.status(id).worker_session).toBe(`${id}-session`);
      await restart(child, signal);
    }
    const offer = { cause: 'interrupted', state: 'interrupted', next_command: 'watcher resume' };
    expect(box.json(['status'])).toMatchObject({ tasks: [offer, offer], holds: [] });
    for (const view of [['status'], ['status', '--since', '1h'], ['briefing']])
      expect(box.run(view).stdout.match(/watcher resume/g)).toHaveLength(1);
    expect(box.json(['resume', '--dry-run'])).toMatchObject({ queued: ['t1', 't2'], events: [] });

    box.write('go');
    const racers = [box.start(['resume']), box.start(['resume'])];
    expect(await Promise.all(racers.map(({ closed }) => closed))).toEqual([0, 0]);
    expect(box.read('t2').split('\n')).toEqual([
      '-p Go',
      expect.stringMatching(/interrupted.*--resume t2-session/),
      '',
    ]);
  },
);

test('a list goes on in its old order, and its file starts what had not started', async () => {
  const box = night();
  box.write('watcher.config.json', '{"breakers":{"max_running":1}}');
  box.write('list', 'c one\na two\nb three');
  const list = ['run', '--from', 'list', '--', 'sh', '-c', `printf $WATCHER_TASK_ID >> order; ${until()}`];
  for (const [args, order] of [
    [list, 'c'],
    [list, 'ca'],
    [['resume'], 'cac'],
  ] as const) {
    const { child } = box.start([...args]);
    await expect.poll(() => box.exists('order') && box.read('order')).toBe(order);
    await restart(child);
  }
  box.write('go');
  expect(box.launch(['resume']).stdout).toMatch(/: 6 attempts, 3 succeeded/);
  expect(box.read('order')).toBe('caccab');
});

test('work that was delivered is judged, and not run again', async () => {
  const box = night();
  await restart(await box.begin('t1', `${DELIVER}; echo ran >> t1; ${until()}`, '--check', 'true'));
  const inItsCheck = ['--verify', '--check', `touch t2; ${until()}`];
  await restart(await box.begin('t2', 'echo ran >> runs', ...inItsCheck));
  expect(box.status('t1').advice).toContain('as `resume` does too');
  box.write('go');
  expect(JSON.parse(box.launch(['resume', '--json']).stdout)).toMatchObject({
    queued: [],
    judged: ['t1', 't2'],
    tasks: [{ verdict: 'done' }, { verdict: 'done' }],
  });
  expect(box.read('t1') + box.read('runs')).toBe('ran\nran\n');
});

test('resume starts no second worker, and nothing that only a marker calls interrupted', async () => {
  const box = night();
  const run = await box.begin('t1', `echo $$ > t1; ${until()}`);
  run.kill('SIGKILL');
  box.run(['run', 't2', '--', 'true']);
  box.remove('ledger/events/t2.done');
  box.marker('t2.supervisor-crash-marker.json', '{"cause":"interrupted"}');
  expect(box.json(['resume'])).toMatchObject({ queued: [], skipped: [{ task_id: 't1' }, { task_id: 't2' }] });
  expect([lives(await box.pidIn('t1')), box.status('t2').next_action]).toEqual([true, 'retry']);
});

test('a task that takes its run down each time is resumed five times', async () => {
  const box = night();
  await box.start(['run', 't1', '--', 'sh', '-c', 'echo >> runs; kill -9 $PPID']).closed;
  for (let round = 0; round < 5; round++) await box.start(['resume']).closed;
  expect(box.json(['resume']).skipped).toMatchObject([
    { message: expect.stringContaining('resumed 5 times') },
  ]);
  expect([box.read('runs').length, box.status().next_action]).toEqual([6, 'retry']);
});

test('a night of 40 tasks, killed at seeded moments, delivers each once and within its caps', async () => {
  const box = night();
  const random = new Random(Number(process.env.SEED ?? 26));
  const ids = Array.from({ length: 40 }, (_, n) => `t${n}`);
  const budget = (max_cost_usd: number) =>
    box.write('watcher.config.json', JSON.stringify({ breakers: { max_running: 4, max_cost_usd } }));
  const worker = `
    test -e "$WATCHER_RESULT" && echo "$WATCHER_TASK_ID ran again" >> faults
    mkdir running/$$; test $(ls running | wc -l) -le 4 || echo 'over the cap' >> faults
    ${INIT}; sleep 0.2; rmdir running/$$
    if [ $WATCHER_TASK_ID = t9 ] && [ ! -e limited ]; then
      touch limited; echo "Claude AI usage limit reached|$(( $(date +%s) + 2 ))"; exit 1
    fi
    echo {} > $$.json && mv $$.json "$WATCHER_RESULT"; ${COSTS_A_DOLLAR}`;
  const tasks = () => box.json(['status']).tasks;
  budget(20);
  box.write('faults');
  box.write('list', ids.map((id) => `${id} Do ${id}`).join('\n'));
  mkdirSync(box.path('running'));

  let run = box.start(['run', '--from', 'list', '--agent', 'a', '--', 'sh', '-c', worker]);
  const killAndResume = async () => {
    await restart(run.child, random.pick(['SIGKILL', 'SIGKILL', 'SIGTERM']));
    rmSync(box.path('running'), { recursive: true });
    mkdirSync(box.path('running'));
    for (const { rule, cause } of box.json(['breakers']).holds)
      expect(['usage_limit', 'max_cost']).toContain(cause ?? rule);
    run = box.start(['resume']);
  };
  for (let kills = 0; kills < 4; kills++) {
    await expect.poll(() => run.output.stderr).toContain('to start');
    await sleep(random.between(0, 700));
    await killAndResume();
  }
  await expect.poll(() => tasks().at(-1).waiting?.reason, { timeout: 60_000 }).toBe('max_cost');
  await killAndResume();
  await expect.poll(() => tasks().at(-1).waiting?.reason).toBe('max_cost');
  expect(box.json(['breakers']).budgets[0].cost_usd).toBeLessThan(20 + 4);
  budget(100);

  expect(await run.closed).toBe(0);
  expect(
    tasks()
      .flatMap((task) => (task.deliverable_ok ? task.task_id : []))
      .sort(),
  ).toEqual(ids.toSorted());
  expect([box.read('faults'), box.exists('limited'), box.json(['breakers']).holds]).toEqual(['', true, []]);
  expect(box.json(['replay']).recorded.disagreed).toEqual([]);
}, 120_000);
