import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { minutesAgo } from '../support/sandbox.js';
import { DELIVER, lives, steered, until, WATCHER } from '../support/steering.js';

const linux = process.platform === 'linux';
const child = (name: string) => `sh -c 'echo $$ > ${name}; ${until()}'`;
/** In its group, in a session of its own, an orphan there, and an orphan with an empty environment. */
const FAMILY = `${child('a')} & setsid ${child('b')} & (setsid ${child('c')} &); (env -i sh -c 'echo $$ > d; exec sleep 60' &); wait`;

describe.runIf(linux)('every descendant is ended', () => {
  test.each(['alive', 'killed'])('by cancel, with the supervisor %s', async (fate) => {
    const box = steered();
    const supervisor = box.start(['run', 't1', '--', 'sh', '-c', FAMILY]);
    const pids = await Promise.all(['a', 'b', 'c', 'd'].map(box.pidIn));
    // Until the ledger has the worker, the supervisor's end is a crash.
    await expect.poll(() => box.status().pid).not.toBeNull();
    if (fate === 'killed') await supervisor.stop('SIGKILL');
    expect(box.run(['cancel', 't1'])).toEqual({
      code: 0,
      stdout: 'cancelled t1; its worker was ended\n',
      stderr: '',
    });
    expect(pids.filter(lives)).toEqual([]);
    expect(box.status()).toMatchObject({ close_status: 'cancelled', crash: false, warnings: [] });
    if (fate === 'alive')
      expect([await supervisor.closed, supervisor.output.stderr]).toEqual([
        143,
        expect.stringContaining('cancelled'),
      ]);
  });

  test('by --timeout', async () => {
    const box = steered();
    expect(box.sh(FAMILY, '--timeout', '2s').code).toBe(124);
    expect((await Promise.all(['a', 'b', 'c', 'd'].map(box.pidIn))).filter(lives)).toEqual([]);
  });

  test('also one that a finished worker left behind', async () => {
    const box = steered();
    box.sh(`setsid ${child('a')} > /dev/null 2>&1 &`);
    const pid = await box.pidIn('a');
    expect([box.json(['cancel', 't1']).ended, lives(pid)]).toEqual([['t1'], false]);
  });
});

test('a worker may clean up, and one that does not listen is killed', async () => {
  const box = steered();
  box.sh(
    `trap 'sleep 0.3; touch cleaned' TERM; echo $$ > a; while [ -d ledger ]; do sleep 0.05; done`,
    '--detach',
  );
  const pid = await box.pidIn('a');
  box.run(['cancel', 't1']);
  expect([box.exists('cleaned'), lives(pid)]).toEqual([true, false]);
});

test.each(['--detach', ''])("another task's run is no descendant: %j", async (flag) => {
  const box = steered();
  box.sh(`${WATCHER} run t2 ${flag} -- ${child('b')}; ${until()}`, '--detach');
  const pid = await box.pidIn('b');
  await expect.poll(() => box.status('t2').pid).toBe(pid);
  expect([box.json(['cancel', 't1']).ended, lives(pid)]).toEqual([['t1'], true]);
  box.write('go');
  await expect.poll(() => box.status('t2').status_detected).toBe('done');
});

test('a program that runs workers through the library is not signalled', async () => {
  const watcher = await steered().open();
  let cancelling: Promise<unknown>;
  const on_start = () => (cancelling = watcher.cancel('t1', { note: 'enough' }));
  expect(await watcher.run({ task_id: 't1', command: ['sleep', '60'], on_start })).toMatchObject({
    cause: 'cancelled',
  });
  expect(await cancelling).toMatchObject({ ended: ['t1'], tasks: [{ close_note: 'enough' }] });
});

describe('only what this host has a record of is signalled', () => {
  test('a task with --pid is closed with a warning', () => {
    const box = steered();
    const { pid } = box.shell('exec sleep 60').child;
    box.run(['record', 't1', '--pid', String(pid)]);
    expect(box.sh('true').code).toBe(3);
    expect(box.run(['cancel', 't1'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`process ${pid}`),
    });
    expect([box.status().close_status, lives(pid)]).toEqual(['cancelled', true]);
  });

  test('a copy of the ledger ends nothing', async () => {
    const [box, other] = [steered(), steered()];
    box.sh(child('a'), '--detach');
    other.write('ledger/delegations.jsonl', box.read('ledger/delegations.jsonl'));
    expect(other.json(['cancel', 't1'], { env: box.env })).toMatchObject({
      ended: [],
      warnings: [expect.stringContaining('end it yourself')],
    });
    expect(lives(await box.pidIn('a'))).toBe(true);
    box.run(['cancel', 't1']);
  });

  test("another host's worker is refused, and nothing is closed", () => {
    const box = steered();
    box.run(['record', 't0']);
    box.run(['record', 't1', '--host', 'far', '--pid', '4242']);
    expect(box.run(['cancel', 't0', 't1'])).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/^.*is on far.*cancel it there.*\n$/),
    });
    expect(box.json(['status']).counts.open).toBe(2);
  });
});

describe('a worker that outlives its attempt', () => {
  test('is named by close, gets no second beside it, and can still be cancelled', async () => {
    const box = steered();
    box.sh(child('a'), '--detach');
    expect(box.run(['close', 't1', '--status', 'failure']).stderr).toContain('`watcher cancel t1` ends it');
    expect(box.sh('true')).toMatchObject({ code: 3, stderr: expect.stringContaining('no second worker') });
    expect(box.run(['cancel', 't1']).stdout).toBe('t1 stays closed as failure; its worker was ended\n');
    expect(box.sh('echo $WATCHER_ATTEMPT').stdout).toBe('2\n');
  });

  test.each([
    [[['reopen', 't1']]],
    [
      [
        ['reopen', 't1'],
        ['record', 't1'],
      ],
    ],
    [
      [
        ['close', 't1', '--status', 'failure'],
        ['record', 't1'],
      ],
    ],
  ])('does not finish the next: %j', async (commands) => {
    const box = steered();
    box.sh(`${until()}; ${DELIVER}; echo $$ > a; ${until('end')}`, '--detach');
    const results = commands.map((command) => box.run(command));
    expect(results.map(({ code }) => code)).toEqual(commands.map(() => 0));
    expect(results[0].stderr).toContain('still running');
    box.write('go');
    await box.pidIn('a');
    const pending = {
      attempt: 2,
      status_detected: 'pending',
      warnings: [expect.stringMatching(/t1.result.json.*attempt 1/)],
    };
    expect(box.status()).toMatchObject(pending);
    box.write('end');
    await expect.poll(() => box.run(['log', 't1']).stdout).toContain('worker has ended');
    expect(box.status()).toMatchObject(pending);
    box.marker('t1.result.json', '{"mine":true}');
    expect(box.status()).toMatchObject({ status_detected: 'ready_for_adjudication', warnings: [] });
  });

  test('nor does one with --pid, until the next is recorded', () => {
    const box = steered();
    box.run(['record', 't1', '--pid', String(box.shell('exec sleep 60').child.pid)]);
    box.run(['reopen', 't1']);
    box.marker('t1.done');
    expect(box.status().status_detected).toBe('pending');
    box.run(['record', 't1']);
    expect(box.status().status_detected).toBe('pending');
    box.marker('t1.done', 'again');
    expect(box.status().status_detected).toBe('done');
  });

  test('gets a second by an override, and cancel ends both', async () => {
    const box = steered();
    box.sh(child('a'), '--detach');
    box.sh(child('b'), '--detach', '--override', 'a race');
    const pids = [await box.pidIn('a'), await box.pidIn('b')];
    expect(box.json(['cancel', 't1']).tasks).toMatchObject([{ attempt: 2 }]);
    expect(pids.filter(lives)).toEqual([]);
  });
});

test('it is what the page of a stalled worker offers, since a close would leave that running', async () => {
  const box = steered();
  box.sh(until(), '--detach', '--deadline', '1s');
  await expect.poll(() => box.run(['status', 't1']).stdout).toMatch(/\n {2}watcher cancel t1\n$/);
  box.run(['cancel', 't1']);
});

test('a reopened task is to be dispatched, and stays pending', () => {
  const box = steered();
  box.run(['record', 't1']);
  expect(box.json(['reopen', 't1']).tasks).toMatchObject([
    { group: 'pending', next_command: 'watcher record t1' },
  ]);
  expect(box.json(['record', 't1']).tasks).toMatchObject([{ attempt: 2, next_action: 'wait' }]);
});

test('a rejected task that is recorded again is pending, although its artifact is there', () => {
  const box = steered();
  box.run(['record', 't1', '--expect', 'out.md']);
  box.write('out.md', 'work');
  const { reasons } = box.json(['adjudicate', 't1']);
  expect(box.json(['record', 't1']).tasks).toMatchObject([
    { group: 'pending', status_detected: 'pending', verdict_reasons: [{ code: reasons[0].code }] },
  ]);
  box.write('out.md', 'better work');
  expect(box.status().status_detected).toBe('ready_for_adjudication');
});

describe("the host's record", () => {
  const filesIn = (box) => {
    const folder = join(box.env.HOME, '.local/state/watcher/runs');
    return readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.json'))
      .map((name) => join(folder, name));
  };

  test('is private, has no environment, and replaces that of the run before', () => {
    const box = steered();
    for (const word of ['first', 'second'])
      box.run(['run', 't1', '--', 'echo', word], { env: { SOME_SETTING: 'a-private-value' } });
    const [file, ...others] = filesIn(box);
    expect([others, statSync(file).mode & 0o777, statSync(dirname(file)).mode & 0o777]).toEqual([
      [],
      0o600,
      0o700,
    ]);
    expect(readFileSync(file, 'utf8')).toContain('second');
    expect(readFileSync(file, 'utf8')).not.toContain('a-private-value');
    expect(box.read('ledger/delegations.jsonl')).not.toContain('second');
  });

  test('is forgotten after a month', () => {
    const box = steered();
    box.sh('true');
    const [old] = filesIn(box);
    const longAgo = minutesAgo(31 * 24 * 60);
    for (const path of [dirname(old), `${dirname(dirname(old))}.tidied`]) utimesSync(path, longAgo, longAgo);
    box.run(['run', 't2', '--', 'true']);
    expect(filesIn(box)).toEqual([expect.not.stringContaining(old)]);
  });

  test('is not needed for a run', () => {
    const box = steered();
    box.write('file');
    expect(
      box.run(['run', 't1', '--', 'echo', 'ran'], { env: { XDG_STATE_HOME: box.path('file') } }),
    ).toEqual({
      code: 0,
      stdout: 'ran\n',
      stderr: expect.stringContaining('set XDG_STATE_HOME'),
    });
  });
});
