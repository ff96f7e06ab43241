import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stateOfProcess } from '../../src/system/processes/process.js';
import { LAUNCHER, LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

const DELIVER = 'echo {} > "$WATCHER_RESULT"';
/** Ends by itself if the test has gone. */
const AWAIT_GO = 'while [ ! -e go ] && [ -d ledger ]; do sleep 0.05; done';
const captured = (name: string) => `cat "${resolve(`test/fixtures/headless/${name}.txt`)}"`;

function runner() {
  const box = sandbox();
  const args = (script: string, flags: string[]) => ['run', 't1', ...flags, '--', 'sh', '-c', script];
  const status = () => box.task('t1');
  return {
    ...box,
    status,
    sh: (script: string, ...flags: string[]) => box.run(args(script, flags)),
    markers: () => readdirSync(box.path('ledger/events')).sort(),
    /** Returns once the worker has printed something and the ledger has its process. */
    async started(script: string, ...flags: string[]) {
      const supervisor = box.start(args(script, flags));
      await expect
        .poll(async () => supervisor.output.stdout !== '' && (await status()).pid)
        .toEqual(expect.any(Number));
      return supervisor;
    },
  };
}

test('input, output and arguments pass through, and exit 0 is done', async () => {
  const box = runner();
  const script = 'cat; echo "$1 $2 $WATCHER_TASK_ID $WATCHER_WORKSPACE $WATCHER_RESULT"; echo oops >&2';
  expect(
    box.run(['run', 't1', '--agent', 'sh', '--', 'sh', '-c', script, 'sh', '$(x)', '--json'], {
      input: '한글\n',
    }),
  ).toEqual({
    code: 0,
    stdout: `한글\n$(x) --json t1 ${box.root} ${box.path('ledger/events/t1.result.json')}\n`,
    stderr: 'oops\n',
  });
  expect(await box.status()).toMatchObject({
    agent: 'sh',
    status_detected: 'done',
    crash: false,
    log_path: box.path('ledger/logs/t1.log'),
  });
  expect(box.markers()).toEqual(['t1.done']);
  expect(box.read('ledger/logs/t1.log')).toMatch(/한글.*oops|oops.*한글/s);
  expect(box.run(['t1']).stdout).toMatch(/^log +ledger\/logs\/t1.log$/m);
});

test('a worker can write to /dev/stdout and /dev/stderr', () => {
  expect(runner().sh('set -e; echo out > /dev/stdout; echo err > /dev/stderr')).toEqual({
    code: 0,
    stdout: 'out\n',
    stderr: 'err\n',
  });
});

test('a non-zero exit is a failure, with the code and the end of the error output', async () => {
  const box = runner();
  expect(box.sh('seq 5000 >&2; echo "disk full" >&2; exit 3').code).toBe(3);
  expect(await box.status()).toMatchObject({
    status_detected: 'failure',
    crash: false,
    failure: { exit_code: 3, reason: '4999 | 5000 | disk full' },
  });
  expect(JSON.parse(box.read('ledger/events/t1.failure-envelope.json')).stderr_tail).toMatch(
    /^.{3900,4000}disk full\n$/s,
  );
});

test.each([0, 1])("with exit %i the worker's own envelope stands", async (code) => {
  const box = runner();
  expect(box.sh(`echo '{"reason":"mine"}' > ledger/events/t1.failure-envelope.json; exit ${code}`).code).toBe(
    code,
  );
  expect(box.markers()).toEqual(['t1.failure-envelope.json']);
  expect((await box.status()).failure.reason).toBe('mine');
});

test.each([
  ['echo new > out.md', 'done'],
  ['true', 'failure'],
  [': > out.md', 'failure'],
  [DELIVER, 'done'],
  ['echo { > "$WATCHER_RESULT"', 'failure'],
])('with an old artifact expected, `%s` ends as %s', async (script, status) => {
  const box = runner();
  box.write('out.md', 'old', minutesAgo(5));
  const { code, stderr } = box.sh(script, '--expect', 'out.md');
  expect([code, (await box.status()).status_detected, stderr.includes('missing or empty: out.md')]).toEqual([
    0,
    status,
    status === 'failure',
  ]);
});

test('markers go where they are expected, and the worker runs in --dir', () => {
  const box = runner();
  box.write('work/file');
  expect(
    box.sh(`${DELIVER}; ls`, '--dir', 'work', '--expect', 'a/result.json', '--expect', 'b/x.done').stdout,
  ).toBe('file\n');
  expect([existsSync(box.path('a/result.json')), existsSync(box.path('b/x.done')), box.markers()]).toEqual([
    true,
    true,
    [],
  ]);
});

test.each([
  [['--', 'no-such-program'], 127, 'could not start no-such-program: command not found'],
  [['--', './plain'], 126, 'could not start ./plain: permission denied'],
  [['--dir', 'nowhere', '--', 'true'], 127, 'nowhere does not exist'],
  [['--detach', '--', 'no-such-program'], 127, 'command not found'],
])('%j cannot be started', async (args, code, reason) => {
  const box = runner();
  box.write('plain');
  expect(box.run(['run', 't1', ...args])).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(reason),
  });
  expect(await box.status()).toMatchObject({
    status_detected: 'failure',
    failure: { reason: expect.stringContaining(reason) },
  });
});

describe('a crash', () => {
  test('a worker that delivers and is then killed with kill -9 keeps its deliverable', async () => {
    const box = runner();
    expect(box.sh(`${DELIVER}; kill -9 $$`).code).toBe(137);
    expect(await box.status()).toMatchObject({
      status_detected: 'ready_for_adjudication',
      crash: true,
      deliverable_ok: true,
    });
    expect(box.markers()).toEqual(['t1.result.json', 't1.supervisor-crash-marker.json']);
  });

  test.each(['', 'trap "" TERM;'])('--timeout ends the worker and its children: %j', async (trap) => {
    const box = runner();
    expect(box.sh(`${trap} sleep 60 & echo $! > child; wait`, '--timeout', '1s')).toMatchObject({
      code: 124,
      stderr: expect.stringContaining('timed out'),
    });
    expect(box.markers()).toEqual(['t1.supervisor-crash-marker.json']);
    await expect.poll(() => stateOfProcess({ pid: Number(box.read('child')) })).toBe('gone');
  });

  test.each([
    ['', 143],
    ['trap "exit 0" TERM;', 0],
  ])('a signal reaches the whole group, and is no success: %j', async (trap, code) => {
    const box = runner();
    const supervisor = await box.started(`${trap} sleep 60 & echo $!; wait`);
    expect(await supervisor.stop('SIGTERM')).toBe(code);
    expect(box.markers()).toEqual(['t1.supervisor-crash-marker.json']);
    await expect.poll(() => stateOfProcess({ pid: supervisor.lines()[0] })).toBe('gone');
  });

  test.each([
    ['true', 'pending'],
    [DELIVER, 'ready_for_adjudication'],
  ])(
    'with the supervisor killed, the task crashes once the worker is gone: %s',
    async (last, status_detected) => {
      const box = runner();
      await (await box.started(`echo up; ${AWAIT_GO}; ${last}`)).stop('SIGKILL');
      expect(await box.status()).toMatchObject({ status_detected: 'pending', crash: false });
      box.write('go');
      await expect.poll(box.status).toMatchObject({ status_detected, crash: true });
    },
  );

  test('a worker that has exited is no crash while its supervisor has yet to say so', async () => {
    const box = runner();
    const supervisor = await box.started(`echo up; ${AWAIT_GO}`);
    supervisor.child.kill('SIGSTOP');
    try {
      box.write('go');
      await expect.poll(async () => stateOfProcess({ pid: (await box.status()).pid })).toBe('gone');
      expect(await box.status()).toMatchObject({ status_detected: 'pending', crash: false });
    } finally {
      supervisor.child.kill('SIGCONT');
    }
    expect(await supervisor.closed).toBe(0);
  });
});

describe('attempts', () => {
  test("what was there before is never the worker's", async () => {
    const box = runner();
    box.marker('t1.done');
    box.sh('exit 1');
    expect(await box.status()).toMatchObject({ attempt: 1, status_detected: 'failure' });
    box.sh(`${DELIVER}; kill -9 $$`);
    expect(await box.status()).toMatchObject({ attempt: 2, status_detected: 'ready_for_adjudication' });
    box.sh('true');
    expect(await box.status()).toMatchObject({
      attempt: 3,
      status_detected: 'done',
      needs_adjudication: false,
    });
  });

  test('a task that was only recorded is run in the same attempt', async () => {
    const box = runner();
    box.run(['record', 't1', '--title', 'Build']);
    box.sh('true');
    expect(await box.status()).toMatchObject({ attempt: 1, title: 'Build', status_detected: 'done' });
  });

  test('a task is not run twice at once, and an old worker does not finish the next attempt', async () => {
    const box = runner();
    const first = await box.started(`echo up; ${AWAIT_GO}`, '--deadline', '0s');
    expect(box.sh('touch second')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('still being run'),
    });
    box.run(['reopen', 't1']);
    box.write('go');
    await first.closed;
    expect([box.markers(), existsSync(box.path('second'))]).toEqual([[], false]);
  });

  test('a repeated key runs nothing', () => {
    const box = runner();
    expect([1, 2].map(() => box.sh('echo ran', '--key', 'k').stdout)).toEqual(['ran\n', '']);
  });
});

test('with no ledger to be had nothing runs, except with --best-effort', () => {
  const box = runner();
  box.write(`${LEDGER}/in a folder`);
  expect(box.sh('echo ran')).toMatchObject({ code: 4, stdout: '' });
  expect(box.sh('echo ran; exit 5', '--best-effort')).toEqual({
    code: 5,
    stdout: 'ran\n',
    stderr: expect.stringContaining('not recorded'),
  });
});

test('a missing id is not taken from the command', () => {
  expect(runner().run(['run', '--', 'echo', 'true'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('task id'),
  });
});

test('all output passes to a slow reader, and the log keeps only its end', () => {
  const box = runner();
  const script = '"$0" "$1" run t1 -- seq 1000000 | (sleep 1; wc -l)';
  expect(
    Number(
      spawnSync('sh', ['-c', script, process.execPath, LAUNCHER], { cwd: box.root, env: box.env }).stdout,
    ),
  ).toBe(1_000_000);
  expect(statSync(box.path('ledger/logs/t1.log')).size).toBeLessThanOrEqual(2 ** 20);
  expect(box.read('ledger/logs/t1.log')).toMatch(/^\[watcher: earlier output was dropped\]\n.*\n1000000\n$/s);
});

test('a reader that goes away does not end the worker', async () => {
  const box = runner();
  spawnSync('sh', ['-c', '"$0" "$1" run t1 -- seq 200000 | head -1', process.execPath, LAUNCHER], {
    cwd: box.root,
    env: box.env,
  });
  expect((await box.status()).status_detected).toBe('done');
});

test('a process that the worker leaves behind does not hold the run open', () => {
  const box = runner();
  expect(box.sh(`(${AWAIT_GO}) & echo started`)).toMatchObject({ code: 0, stdout: 'started\n' });
});

test.runIf(process.platform === 'linux')(
  '--detach returns with the worker running, in a session that no hang-up of ours reaches',
  async () => {
    const box = runner();
    const line = `"$0" "$1" run t1 --detach -- sh -c 'echo "mark:$WATCHER_DETACHED_SUPERVISOR"; ${AWAIT_GO}'; kill -HUP 0`;
    const { stdout } = spawnSync('setsid', ['-w', 'sh', '-c', line, process.execPath, LAUNCHER], {
      cwd: box.root,
      env: box.env,
      encoding: 'utf8',
    });
    expect(stdout).toMatch(/^started t1 \(attempt 1, process \d+\)/);
    expect(await box.status()).toMatchObject({ status_detected: 'pending', crash: false });
    box.write('go');
    await expect.poll(box.status).toMatchObject({ status_detected: 'done', crash: false });
    expect(box.read('ledger/logs/t1.log')).toContain('mark:\n');
  },
);

describe("an agent client's output", () => {
  test.each([
    [captured('claude-ok'), { result_note: 'MOCK_REPLY' }],
    [`${DELIVER}; ${captured('codex-ok')}`, {}],
  ])('becomes the result unless the worker wrote one: %#', async (script, result) => {
    const box = runner();
    box.sh(script);
    expect([
      (await box.status()).status_detected,
      JSON.parse(box.read('ledger/events/t1.result.json')),
    ]).toEqual(['done', result]);
  });

  test.each([
    ['gemini-blocked', null],
    ['codex-limit', 'transient'],
  ])('%s is a failure although the exit code is 0', async (name, kind) => {
    const box = runner();
    expect(box.sh(captured(name))).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('has failed although'),
    });
    expect(await box.status()).toMatchObject({
      status_detected: 'failure',
      deliverable_ok: false,
      failure: { kind },
    });
  });
});

test('the library runs a worker, and a signal ends it', async () => {
  const watcher = await sandbox().open();
  expect(await watcher.run({ task_id: 'ok', command: ['true'] })).toMatchObject({
    exit_code: 0,
    tasks: [{ status_detected: 'done' }],
  });
  const stop = new AbortController();
  const report = await watcher.run({
    task_id: 'long',
    command: ['sleep', '60'],
    signal: stop.signal,
    on_start: () => stop.abort(),
  });
  expect(report).toMatchObject({ exit_code: 143, cause: 'stopped by its caller', tasks: [{ crash: true }] });
});
