import { expect, test } from 'vitest';
import { wantsTerminal } from '../../src/clients/with-feedback.js';
import { background, LAUNCHER, sandbox } from '../support/sandbox.js';

const IN_A_TERMINAL = 'import pty, sys; pty.spawn(sys.argv[1:])';

function inTerminal(box, ...args: string[]) {
  const options = { cwd: box.root, env: box.env };
  return background('python3', ['-c', IN_A_TERMINAL, process.execPath, LAUNCHER, ...args], options);
}

test('the worker has the terminal, and Ctrl-C is its own business', async () => {
  const box = sandbox();
  const script =
    'trap "echo caught" INT; test -t 1 && echo ready; until read -r line < /dev/tty; do :; done; echo "$line $WATCHER_TTY" > got';
  const { child, output, closed } = inTerminal(box, 'run', 't1', '--tty', '--', 'sh', '-c', script);
  await expect.poll(() => output.stdout).toContain('ready');
  child.stdin.write('\x03');
  await expect.poll(() => output.stdout).toContain('caught');
  child.stdin.write('typed\n');
  await closed;
  expect(box.read('got')).toBe('typed t1\n');
  expect(await box.task('t1')).toMatchObject({ status_detected: 'done', crash: false });
});

test('its time limit ends only the worker', async () => {
  const box = sandbox();
  await inTerminal(box, 'run', 't1', '--tty', '--timeout', '1s', '--', 'sleep', '600').closed;
  expect(await box.task('t1')).toMatchObject({ crash: true, cause: 'timeout' });
});

test('a retry needs the terminal too, unless it has another command', async () => {
  const box = sandbox();
  await inTerminal(box, 'run', 't1', '--tty', '--', 'false').closed;
  expect(box.run(['retry', 't1']).stderr).toContain('needs a terminal');
  expect(box.run(['retry', 't1', '--', 'true']).code).toBe(0);
});

test.each([[[]], [['--detach']]])('with no terminal it is refused, and nothing is recorded: %j', (flags) => {
  const box = sandbox();
  const { code, stderr } = box.run(['run', 't1', '--tty', ...flags, '--', 'true']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('needs a terminal')]);
  expect(box.json(['status']).tasks).toEqual([]);
});

test('a client that is run on a terminal without it gets a hint', async () => {
  const box = sandbox();
  const { output, closed } = inTerminal(box, 'run', 't1', '--', './claude', 'fix it');
  await closed;
  expect(output.stdout).toContain('use `run --tty`');
  expect([['claude', '-p', 'x'], ['codex', 'exec', 'x'], ['make']].filter(wantsTerminal)).toEqual([]);
});
