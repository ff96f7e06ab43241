import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readHeadlessOutput } from '../../src/clients/clients.js';
import { jsonl } from '../support/sandbox.js';

const captured = (name: string) => readFileSync(`test/fixtures/headless/${name}.txt`, 'utf8');
const error = (reason: RegExp, kind?: string) => ({ error: { reason: expect.stringMatching(reason), kind } });
const claude = (fields) => JSON.stringify({ ...JSON.parse(captured('claude-error')), ...fields });

test.each([
  ['claude-ok', { message: 'MOCK_REPLY' }],
  ['codex-ok', { message: 'MOCK_REPLY' }],
  ['gemini-ok', { message: 'MOCK_REPLY' }],
  ['claude-error', error(/Claude Code failed: API Error: 400/)],
  ['codex-error', error(/Codex failed: .*mock failure/)],
  ['codex-limit', error(/429/, 'transient')],
  ['claude-blocked', error(/blocked.*by policy/s)],
  ['codex-blocked', error(/blocked/)],
  ['gemini-blocked', error(/blocked by policy/)],
])('%s, alone and amid other output', (name, outcome) => {
  expect(readHeadlessOutput(captured(name), '')).toEqual(outcome);
  expect(
    readHeadlessOutput(`{ starting\n${captured(name).replaceAll('\n', '\r\n')}\nbye\n`, 'noise'),
  ).toEqual(outcome);
});

test("Gemini's error is at the end of its error output", () => {
  const stderr = captured('gemini-error.stderr');
  expect(readHeadlessOutput('', stderr)).toEqual(error(/Gemini CLI failed: mock failure/));
  expect(readHeadlessOutput('', stderr.replace('"code": 400', '"code": 429'))).toEqual(
    error(/mock failure/, 'transient'),
  );
});

test.each([
  [claude({ api_error_status: 529 }), error(/API Error/, 'transient')],
  [claude({ result: undefined, subtype: 'error_max_turns' }), error(/error_max_turns/)],
  [claude({ is_error: false, result: 'Fixed the rate limit.' }), { message: 'Fixed the rate limit.' }],
  [`[{"type":"system"},${captured('claude-ok').trim()}]`, { message: 'MOCK_REPLY' }],
  [jsonl({ type: 'system' }) + captured('claude-ok'), { message: 'MOCK_REPLY' }],
  [jsonl({ type: 'turn.completed' }), error(/blocked/)],
  [jsonl({ type: 'turn.completed', usage: { input_tokens: 9 } }), {}],
])('other forms: %#', (stdout, outcome) => {
  expect(readHeadlessOutput(stdout, '')).toEqual(outcome);
});

test.each([
  '',
  'rate limit 429',
  '{"error":{"message":"mine"}}',
  '{"response":"pong"}',
  '{"stats":{"n":1},"response":""}',
  '{"type":"result"}',
  '[1]',
  '{\n}',
])("%j is no client's output", (stdout) => expect(readHeadlessOutput(stdout, stdout)).toBeUndefined());
