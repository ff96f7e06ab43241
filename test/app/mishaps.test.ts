import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { note, taskWith } from '../support/gate.js';
import { payload } from '../support/hooks.js';
import { renamed } from '../support/hosts.js';
import { minutesAgo, sandbox, temporaryFolder } from '../support/sandbox.js';

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['t1.failure-envelope.json', utf16('{"kind":"transient"}'), /UTF-16.*kind and reason are not read/],
  ['t1.failure-envelope.json', '```json\n{"kind":"transient"}\n```\n', /Markdown code fence.*kind/],
  ['t1.failure-envelope.json', '{"kind":"transient",\n}', /trailing comma.*kind/],
  ['t1.failure-envelope.json', '{"reason":"a,]" "kind":1}', /is not valid JSON \(/],
  ['t1.result.json', '{"artifacts":["a",]}', /trailing comma/],
  ['t1.pr', utf16('https://example.com/pull/1'), /UTF-16/],
])('%s that cannot be read is named with the cause (%#)', async (name, content, cause) => {
  const box = await taskWith();
  box.marker(name, content, minutesAgo(1));
  expect((await box.task('t1')).warnings).toEqual([expect.stringMatching(cause)]);
});

test('so is a cited log in UTF-16', async () => {
  const box = await taskWith();
  box.write('logs/run.log', utf16('Passed: 5\n'));
  const { reasons } = await box.watcher.verify('t1', {
    report: note({ 'Evidence file': 'logs/run.log:1 "Passed: 5"' }),
  });
  expect(reasons).toMatchObject([
    { code: 'source_log_quote_mismatch', message: expect.stringContaining('UTF-16') },
  ]);
});

test('a start or a heartbeat in the future is warned of', async () => {
  const box = await taskWith();
  const future = [expect.stringContaining('in the future')];
  expect((await box.watcher.record({ task_id: 't2', at: '2062-01-01' })).warnings).toEqual(future);
  expect((await box.task('t2')).warnings).toEqual(future);
  box.marker('t1.heartbeat', '', minutesAgo(-365 * 24 * 60));
  expect((await box.task('t1')).warnings).toEqual(future);
});

test("at --timeout a worker's child has its time to end, although the worker has gone", async () => {
  const box = sandbox();
  box.write('child.sh', "trap 'sleep 0.5; touch tidied; exit' TERM; touch started; sleep 60 & wait");
  const command = ['sh', '-c', 'sh child.sh; echo end'];
  expect(await (await box.open()).run({ task_id: 't1', timeout: '1s', command })).toMatchObject({
    exit_code: 124,
  });
  expect(existsSync(box.path('tidied'))).toBe(true);
});

test.each(['UTC', 'Asia/Seoul', 'America/Los_Angeles'])(
  'empty closes around midnight UTC hold their series in %s',
  async (zone) => {
    vi.stubEnv('TZ', zone);
    onTestFinished(() => void vi.unstubAllEnvs());
    const watcher = await sandbox().open();
    for (const [task_id, at] of [
      ['a', '2026-01-05T23:30Z'],
      ['b', '2026-01-06T00:30Z'],
    ]) {
      await watcher.record({ task_id, at, series: 'inbox' });
      await watcher.close(task_id, { status: 'zero_source', at, override: 'a test' });
    }
    expect(await watcher.admit({ agent: 'x', series: 'inbox', at: '2026-01-06T01:00Z' })).toMatchObject({
      admitted: false,
    });
  },
);

describe("when the host's name changes", () => {
  function recordedAs(name: string) {
    const box = sandbox();
    box.run(['record', 't1', '--check', 'true'], { env: renamed(name) });
    box.marker('t1.done');
    return box;
  }

  test('its check still runs', () => {
    expect(recordedAs('office').json(['adjudicate', 't1'], { env: renamed('home') })).toMatchObject({
      verdict: 'done',
    });
  });

  test('but not on another machine that has a copy of the workspace', () => {
    const box = recordedAs('office');
    box.write('ledger/.local/host-names.json', JSON.stringify([{ name: 'office', machine: 'another' }]));
    expect(box.json(['verify', 't1'], { env: renamed('home') }).reasons).toContainEqual(
      expect.objectContaining({ code: 'check_not_run' }),
    );
  });
});

test("doctor names a cache that is another user's", () => {
  const box = sandbox();
  box.run(['record', 't1']);
  box.run(['hook', 'run', '--client', 'claude'], {
    input: payload('claude-SessionStart', { cwd: box.root }),
  });
  const installation = temporaryFolder();
  for (const folder of ['bin', 'dist']) cpSync(folder, join(installation, folder), { recursive: true });
  execFileSync('chmod', ['-R', 'a+rwX', box.root, box.env.HOME, installation]);
  chmodSync(box.path('ledger/.cache/sessions'), 0o555);
  // Root may write anywhere, so it plays the user as nobody.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  const args = [join(installation, 'bin/watcher.js'), 'doctor', '--json'];
  const { stdout } = spawnSync(process.execPath, args, {
    cwd: box.root,
    env: box.env,
    encoding: 'utf8',
    ...user,
  });
  chmodSync(box.path('ledger/.cache/sessions'), 0o755);
  expect(JSON.parse(stdout).warnings).toEqual([
    expect.stringMatching(/the cache .*sessions cannot be written.*no stop is held/),
  ]);
});

describe('WATCHER_DEBUG', () => {
  test('an internal error tells of it, and it shows the stack', () => {
    const box = sandbox();
    box.write('fault.cjs', "Array.prototype.sort = () => { throw new TypeError('a fault'); };");
    const env = { NODE_OPTIONS: `--require "${box.path('fault.cjs')}"` };
    expect(box.run(['status'], { env })).toMatchObject({
      code: 70,
      stderr: 'watcher: unexpected error: a fault; set WATCHER_DEBUG=1 to see its stack\n',
    });
    expect(box.run(['status'], { env: { ...env, WATCHER_DEBUG: '1' } }).stderr).toMatch(
      /TypeError: a fault\n +at /,
    );
  });

  test('it shows what the cache and the hooks pass over', () => {
    const box = sandbox();
    box.write('ledger/.cache', 'a file in its place');
    box.run(['record', 't1']);
    const input = payload('claude-SessionStart', { cwd: box.root });
    const hook = (env) => box.run(['hook', 'run', '--client', 'claude'], { input, env });
    expect(hook({})).toMatchObject({ code: 0, stderr: '' });
    expect(hook({ WATCHER_DEBUG: '1' }).stderr).toMatch(
      /debug: saving the cache.*debug: remembering what the session/s,
    );
  });
});

test.each(['', ' '])('serve refuses the token %j', (token) => {
  expect(sandbox().run(['serve', '--port', '0', '--token', token])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the token is empty'),
  });
});
