import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ReadableLog } from '../../src/clients/output/readable-log.js';
import { BoundedLog } from '../../src/system/files/bounded-log.js';
import { LogReader } from '../../src/system/files/log-reader.js';
import { collect, jsonl, sandbox } from '../support/sandbox.js';

const captured = (name: string) => readFileSync(`test/fixtures/headless/${name}.txt`, 'utf8');
const readable = (log: string) => new ReadableLog().read(log.trimEnd().split('\n'), true);
const item = (type, fields) => ({ type: `item.${type}`, item: { type: 'command_execution', ...fields } });
const THREAD = { type: 'thread.started', thread_id: 't' };

test.each(['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'pi'])(
  "%s's work reads alike",
  (client) => {
    const log = captured(`${client}-work`);
    expect(readable(log).join('\n')).toMatch(
      /^> \w+ \S*a\.txt\n\$ sh test\.sh 3\n( {2}.*\n)*\$ sh test\.sh 0\n {2}exit with 0\nWrote a\.txt\.$/,
    );
    // Gemini CLI does not tell how a command exited.
    expect(readable(log).includes('  (exit 3)')).toBe(client !== 'gemini');

    const following = new ReadableLog();
    const lines = log.trimEnd().split('\n');
    expect(lines.flatMap((line) => following.read([line], false))).toEqual(readable(log));
  },
);

test.each([
  ['claude-ok', ['MOCK_REPLY']],
  ['gemini-ok', ['MOCK_REPLY']],
  ['claude-usage-limit', [expect.stringMatching(/^error: You've hit your 5-hour limit/)]],
  ['codex-overload', ['error: Selected model is at capacity. Please try a different model.']],
  ['codex-denied-patch', ['> apply_patch /home/user/project/a.txt', '  (refused)', 'I need approval.']],
])('%s is told once', (name, lines) => {
  expect(readable(captured(name))).toEqual(lines);
});

test('a command shows while it runs, and its result stands under it although another began', () => {
  const [a, b] = [{ command: "bash -lc 'npm test'" }, { command: 'ls' }];
  const events = [THREAD, item('started', a), item('started', b)];
  expect(readable(jsonl(...events))).toEqual(['$ npm test', '$ ls']);
  expect(readable(jsonl(...events, item('completed', { ...a, exit_code: 2 }))).slice(2)).toEqual([
    '$ npm test',
    '  (exit 2)',
  ]);
});

test("other output stays, JSON too, and so does that of a later worker that is no client's", () => {
  const own = ['building', '{"level":"info"}', '{', '  "a": 1', '}', '[1/2] done'];
  expect(readable(own.join('\n'))).toEqual(own);
  const later = ['[watcher: attempt 2 started at noon]', ...own];
  expect(readable(captured('codex-ok') + later.join('\n'))).toEqual(['MOCK_REPLY', ...later]);
});

test('a log is followed through its cuts, with no line lost or doubled', () => {
  const path = sandbox().path('logs/t.log');
  const [log, reader] = [new BoundedLog(path), new LogReader(path)];
  const written = Array.from({ length: 3000 }, (_, at) => `${at} ${'한'.repeat(300)}`);
  const bytes = Buffer.from(written.join('\n'));
  const read = [];
  for (let at = 0; at < bytes.length; at += 100_001) {
    log.write(bytes.subarray(at, at + 100_001));
    log.end();
    read.push(...reader.newLines(false));
  }
  expect([...read, ...reader.newLines(true)].join() === written.join()).toBe(true);
  expect(new LogReader(path).newLines(true)[1]).toMatch(/^\d+ 한{300}$/);
});

test('tail shows the end of the output, in words or raw, and no control reaches the terminal', async () => {
  const box = sandbox();
  box.write('out', `${captured('codex-work')}\x1b]0;title\x07\x1b[31m10%\r\tall\x00 done\x1b[0m\r\n`);
  const watcher = await box.open();
  await watcher.run({ task_id: 't1', command: ['cat', 'out'] });
  expect(box.run(['tail', 't1', '--last', '2']).stdout).toBe('Wrote a.txt.\n\tall done\n');
  expect(box.run(['tail', 't1', '--raw']).stdout).toContain(captured('codex-work'));
  expect(await collect(watcher.tail('t1', { last: 1, follow: true }))).toEqual([{ text: '\tall done' }]);
});

test('--follow goes on until the worker has ended', async () => {
  const box = sandbox();
  const worker = 'echo one; until [ -e go ]; do sleep 0.05; done; printf two';
  box.run(['run', 't1', '--detach', '--', 'sh', '-c', worker]);
  const tail = box.start(['tail', 't1', '--follow']);
  await expect.poll(() => tail.output.stdout).toContain('one\n');
  box.write('go');
  expect([await tail.closed, tail.output.stdout]).toEqual([0, expect.stringMatching(/\]\none\ntwo\n$/)]);
});

test('a task with no output says why', async () => {
  const box = sandbox();
  const watcher = await box.open();
  await watcher.record({ task_id: 'recorded' });
  await watcher.record({ task_id: 'far', host: 'elsewhere' });
  await watcher.run({ task_id: 'cleaned', command: ['true'] });
  box.remove('ledger/logs');
  await expect(collect(watcher.tail('recorded', { follow: true }))).rejects.toThrow('under `watcher run`');
  await expect(collect(watcher.tail('far'))).rejects.toMatchObject({ code: 'other_host' });
  await expect(collect(watcher.tail('cleaned'))).rejects.toThrow('was removed');
});
