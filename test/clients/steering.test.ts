import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLIENT_NAMES } from '../../src/clients/clients.js';
import { project } from './harness.js';

/** The living processes whose current folder is this one. */
const processesIn = (folder: string) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`) === folder;
    } catch {
      return false;
    }
  });

test('cancel of Gemini CLI in the middle of a tool call leaves no process', async () => {
  const command = '(setsid sleep 600 &); touch started; sleep 600';
  const box = await project('gemini', () => ({ tool: { name: 'run_shell_command', input: { command } } }));
  await box.underRun('t1', ['--detach'], ['--yolo']);
  await expect.poll(() => existsSync(box.path('started'))).toBe(true);
  expect(processesIn(box.root).length).toBeGreaterThan(4);
  expect(box.json(['cancel', 't1'])).toMatchObject({ ended: ['t1'], warnings: [] });
  // Only the supervisor may be left, on its way out.
  const supervisor = box.json(['status', 't1']).history[0].supervisor.pid;
  expect(processesIn(box.root).filter((pid) => Number(pid) !== supervisor)).toEqual([]);
  await expect.poll(() => processesIn(box.root)).toEqual([]);
});

test.each(CLIENT_NAMES)(
  'retry resumes the session of %s, with the failing test and the note',
  async (client) => {
    const box = await project(client);
    box.putOnPath();
    box.write('private.txt', 'NOT FOR THE MODEL');
    box.write(
      'sum.test.mjs',
      "import test from 'node:test'; test('adds two numbers', () => { throw new Error('see @private.txt now') });",
    );
    await box.underRun('t1', ['--check', 'node --test']);
    const [{ worker_session }] = box.tasks();
    expect((await box.shell('watcher adjudicate t1')).stdout).toContain('watcher retry t1');

    const before = box.heard.length;
    expect((await box.shell('watcher retry t1 --note "Mind the carry"')).code).toBe(0);
    expect(box.heard[before]).toMatch(/Mind the carry.*adds two numbers/s);
    expect(box.requests[before]).toContain('THE ANSWER');
    expect(box.requests[before]).not.toContain('NOT FOR THE MODEL');
    expect(box.tasks()).toMatchObject([{ attempt: 2, status_detected: 'done', worker_session }]);
  },
);

test.each(['stream-json --verbose', 'json'])(
  'Claude Code goes on by itself after a usage limit, with %s',
  async (format) => {
    let resetS: number;
    const box = await project('claude', () => {
      resetS ??= Math.ceil(Date.now() / 1000) + 5;
      if (Date.now() >= resetS * 1000) return undefined;
      const headers = {
        'x-should-retry': 'false',
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-reset': String(resetS),
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      };
      return { errorStatus: 429, error: { type: 'rate_limit_error' }, headers };
    });
    box.putOnPath();
    const asSubscriber = 'unset ANTHROPIC_API_KEY; export CLAUDE_CODE_OAUTH_TOKEN=not-a-real-token';
    const run = `watcher run t1 --agent claude --when-admitted --detach -- claude -p FIRST --output-format ${format}`;
    expect((await box.shell(`${asSubscriber}; ${run} && watcher wait t1`)).code).toBe(0);
    expect(box.tasks()).toMatchObject([{ status_detected: 'done', summary: 'THE ANSWER' }]);
    expect(box.run(['log', 't1']).stdout).toContain('waiting for a usage limit');
    expect(box.requests.at(-1)).toMatch(/FIRST.*stopped by a usage limit/s);
  },
);
