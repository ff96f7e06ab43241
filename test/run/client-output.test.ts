import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ClientOutput } from '../../src/clients/output/client-output.js';
import { JsonObjects } from '../../src/clients/output/json-objects.js';
import { SessionNotes } from '../../src/clients/session-notes.js';
import { markersFor } from '../../src/domain/run/run-ending.js';
import { jsonl, temporaryFolder } from '../support/sandbox.js';

const CLOCK = { nowMs: Date.parse('2026-07-01T10:00:00Z'), timeZone: 'UTC' };
const TIMED_OUT = { kind: 'interrupted', exitCode: 124, cause: 'timed out after 1s', by: 'timeout' };
const captured = (name: string) => readFileSync(`test/fixtures/headless/${name}.txt`, 'utf8');
const claude = (fields) =>
  jsonl({ type: 'result', subtype: 'success', is_error: false, num_turns: 2, session_id: 's', ...fields });
const exit = (exitCode) => ({ kind: 'exited', exitCode });

/** The markers that `run` would write for this output, and what it would put in the ledger. */
function read(
  stdout,
  { stderr = '', end = exit(0), signals = [], chunkBytes = 65_536, notes = undefined } = {},
) {
  const output = new ClientOutput(notes);
  for (const [stream, text] of Object.entries({ stdout, stderr })) {
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; at += chunkBytes)
      output.push(bytes.subarray(at, at + chunkBytes), stream);
  }
  const ending = { end, stdout, stderr };
  const { outcome, worker } = output.finish(ending, CLOCK);
  const markers = markersFor(ending, outcome, {
    signals: new Set(signals),
    missingArtifacts: [],
    hasCommits: false,
  });
  return { worker, ...Object.fromEntries(markers.map(({ marker, content }) => [marker, content])) };
}

describe.each(['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'pi'])('%s', (client) => {
  const stream = captured(`${client}-work`).replaceAll('sh test.sh', 'npm test --');

  test('its answer, session, files and commands are kept', () => {
    expect(read(stream)).toMatchObject({
      done: {},
      result: { result_note: 'Wrote a.txt.' },
      worker: {
        client,
        session: expect.stringMatching(/^[\w-]{20,}$/),
        summary: 'Wrote a.txt.',
        files: [expect.stringMatching(/a\.txt$/)],
        commands: 2,
        denials: [],
        usage: client === 'copilot' ? { model: 'mock-model' } : { input_tokens: 40, output_tokens: 20 },
        // Gemini CLI does not tell how a command exited.
        verification: { result: client === 'gemini' ? 'unknown' : 'green' },
      },
    });
  });

  test('a test that failed is not green', () => {
    const untilSecondRun = stream.slice(0, stream.indexOf('npm test -- 0'));
    expect(read(untilSecondRun).worker.verification.result).toBe(client === 'gemini' ? 'unknown' : 'red');
  });

  test('noise, CRLF, indenting and the size of the pieces change nothing', () => {
    const noisy = `\ufeff${stream.replaceAll('\n', '\r\n{ 작업\r\n{"type":"cut\r\n[INFO] {"a":1}\r\n{\r\n')}`;
    const events = stream
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const form of [noisy, stream.trim(), JSON.stringify(events), JSON.stringify(events, null, 2)]) {
      for (const chunkBytes of [1, 7, 65_536]) expect(read(form, { chunkBytes })).toEqual(read(stream));
    }
  });

  test('a stream that stops before its last event has failed', () => {
    expect(read(stream.slice(0, -20)).failure.cause).toBe('no_answer');
  });

  test('the answer outlasts a hang, but a remark on the way is no answer', () => {
    expect(read(stream, { end: TIMED_OUT })).toMatchObject({
      result: { result_note: 'Wrote a.txt.' },
      crash: { cause: 'timeout' },
    });
    expect(read(stream.slice(0, -20), { end: TIMED_OUT }).result).toBeUndefined();
  });
});

test.each([
  ['claude-usage-limit', 'usage_limit', '2100-01-01T00:00:00.000Z'],
  ['claude-usage-limit-json', 'usage_limit', '2100-01-01T00:00:00.000Z'],
  ['codex-usage-limit', 'usage_limit', '2100-01-01T00:00:00.000Z'],
  ['gemini-usage-limit-stream', 'usage_limit', '2026-07-01T12:03:04.000Z'],
  ['gemini-usage-limit.stderr', 'usage_limit', '2026-07-01T12:03:04.000Z'],
  ['claude-context-limit', 'context_limit'],
  ['claude-turn-limit', 'turn_limit'],
  ...['claude-no-credit', 'copilot-auth', 'qwen-auth', 'opencode-auth', 'pi-auth'].map((name) => [
    name,
    'auth',
  ]),
  ...['claude-overload', 'codex-overload', 'codex-cut-stream', 'codex-limit'].map((name) => [
    name,
    'overload',
  ]),
  ...['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode'].map((name) => [`${name}-denied`, 'denied']),
  ...['codex-denied-patch', 'gemini-denied-stream'].map((name) => [name, 'denied']),
  ...['claude', 'codex', 'gemini'].map((name) => [`${name}-blocked`, 'not_started']),
  ...['claude-error', 'codex-error', 'gemini-error.stderr'].map((name) => [name, undefined]),
])('%s is a failure even with exit 0, of the cause %s', (name, cause, retry_at) => {
  const { failure } = name.endsWith('.stderr') ? read('', { stderr: captured(name) }) : read(captured(name));
  const kind = ['usage_limit', 'overload'].includes(cause) ? 'transient' : undefined;
  expect([failure.cause, failure.retry_at, failure.kind]).toEqual([cause, retry_at, kind]);
});

test.each(['claude-ok', 'codex-ok', 'gemini-ok'])('%s gives its answer and its usage', (name) => {
  expect(read(captured(name))).toMatchObject({
    result: { result_note: 'MOCK_REPLY' },
    worker: { usage: { input_tokens: 10, output_tokens: 5 } },
  });
});

test("Gemini's JSON counts its commands, and names no file", () => {
  expect(read(captured('gemini-work-json'))).toMatchObject({ done: {}, worker: { commands: 2, files: [] } });
});

test('a worker that was refused something, or gave no answer, has failed only if it delivered nothing', () => {
  const refused = (tool_name, more = {}) =>
    claude({ result: 'Hm.', permission_denials: [{ tool_name }], ...more });
  for (const stdout of [refused('Write'), refused('Bash'), claude({ result: '' })]) {
    expect(read(stdout).failure).toBeDefined();
    expect(read(stdout, { signals: ['artifacts'] }).done).toBeDefined();
  }
  expect(read(refused('WebFetch'))).toMatchObject({ done: {}, worker: { denials: ['WebFetch'] } });
  expect(read(refused('Bash', { num_turns: 9 })).done).toBeDefined();
  expect(read(refused('Write', { tool_calls: { not_refused: { may_change: 1 } } })).done).toBeDefined();
});

test('a test that was refused or left in the background has not passed', () => {
  const bash = (input, result) =>
    jsonl(
      ...[
        ['assistant', { type: 'tool_use', id: '1', name: 'Bash', input: { command: 'npm test', ...input } }],
        ['user', { type: 'tool_result', tool_use_id: '1', ...result }],
      ].map(([type, block]) => ({ type, session_id: 's', message: { content: [block] } })),
    );
  expect(read(bash({ run_in_background: true }, { content: 'Started' })).worker.verification.result).toBe(
    'unknown',
  );
  expect(read(bash({}, { content: 'This command requires approval', is_error: true })).worker).toMatchObject({
    verification: undefined,
    denials: ['Bash'],
  });
});

test('running tests does not make up for refused writes', () => {
  const [, , , ...afterTheWrite] = captured('claude-work').split('\n');
  const refused = afterTheWrite
    .join('\n')
    .replace('"permission_denials":[]', '"permission_denials":[{"tool_name":"Edit"}]');
  expect(read(refused).failure.cause).toBe('denied');
  expect(read(refused.replace('sh test.sh 0', 'echo x > a.txt')).done).toBeDefined();
});

test('the report is not lost to a later remark, and the cost is counted once', () => {
  const after = (result) => claude({ result, origin: { kind: 'task-notification' }, total_cost_usd: 0.3 });
  expect(read(claude({ result: 'Fixed the login.', total_cost_usd: 0.1 }) + after('Noted.'))).toMatchObject({
    result: { result_note: 'Fixed the login.' },
    worker: { usage: { cost_usd: 0.3 } },
  });
  expect(read(claude({ result: 'Waiting.' }) + after('Fixed the login.')).result.result_note).toContain(
    'Fixed',
  );
});

test.each([0, 1])('nor to a further result that fails with no turn, and exit %d', (exitCode) => {
  const late = claude({ is_error: true, num_turns: 0, result: 'API Error: 529', total_cost_usd: 0.1 });
  const markers = read(claude({ result: 'Fixed.', total_cost_usd: 0.1 }) + late, { end: exit(exitCode) });
  expect(markers).toMatchObject({
    done: {},
    result: { result_note: 'Fixed.' },
    worker: { usage: { cost_usd: 0.1 } },
  });
  expect(read(late, { end: exit(exitCode) }).failure.cause).toBe('overload');
});

describe("a wrapper's exit code", () => {
  const cutShort = captured('claude-work').slice(0, -20);
  const reconnecting = jsonl(
    { type: 'thread.started', thread_id: 't' },
    { type: 'error', message: 'stream closed' },
  );

  test.each([
    [127, 'not_started', ''],
    [126, 'not_started', ''],
    [127, 'no_answer', cutShort],
    [137, 'killed', cutShort],
    [137, 'killed', reconnecting],
    [143, 'killed', ''],
    [124, 'timeout', cutShort],
    [137, 'usage_limit', captured('codex-usage-limit')],
  ])('%d gives the cause %s', (exit_code, cause, stdout) =>
    expect(read(stdout, { end: exit(exit_code) }).failure).toMatchObject({ cause, exit_code }),
  );

  test('does not say that a worker which has delivered never started', () => {
    expect(read('', { end: exit(127), signals: ['artifacts'] }).failure.cause).toBeUndefined();
  });
});

describe('what a run has spent', () => {
  const tokens = (input_tokens: number) => ({ input_tokens, output_tokens: input_tokens / 10 });
  const unknown = { cost_usd: undefined, input_tokens: undefined, output_tokens: undefined };
  /** Ten tokens cost a dollar. `own` are those of the run's main agent. */
  const ofClaude = (all: number, own = 10, model = {}) =>
    claude({
      result: 'Done.',
      total_cost_usd: all / 10,
      usage: tokens(own),
      modelUsage: { m: { inputTokens: all - 1, cacheReadInputTokens: 1, outputTokens: all / 10, ...model } },
    });
  const ofCodex = (all: number, item = {}) =>
    jsonl(
      { type: 'thread.started', thread_id: 's' },
      { type: 'item.completed', item },
      { type: 'item.completed', item: { type: 'agent_message', text: 'Done.' } },
      { type: 'turn.completed', usage: tokens(all) },
    );
  const ofQwen = (all: number, more = {}) =>
    claude({
      result: 'Done.',
      stats: { models: {} },
      usage: { ...tokens(all), total_tokens: all * 1.1 },
      ...more,
    });

  /** The usage of each of a session's runs. */
  function spentIn(outputs: string[], command = ['wrapper']) {
    vi.stubEnv('XDG_STATE_HOME', temporaryFolder());
    onTestFinished(() => void vi.unstubAllEnvs());
    return outputs.map((stdout) => read(stdout, { notes: new SessionNotes('t1', { command }) }).worker.usage);
  }

  test.each([
    ['Claude Code', ofClaude, 1],
    ['Codex', ofCodex, undefined],
    ['Qwen Code', ofQwen, undefined],
  ])("is its share of the session's totals, in %s", (_, output, cost_usd) => {
    const each = Array(3).fill({ cost_usd, ...tokens(10) });
    expect(spentIn([10, 20, 30].map((all) => output(all)))).toMatchObject(each);
    // A wrapper that resumes the session itself.
    expect(spentIn([output(10) + output(20)])).toMatchObject([tokens(20)]);
  });

  test('is all that an older version reports, which counts each run from zero', () => {
    expect(
      spentIn([ofClaude(10), ofClaude(30, 30), ofClaude(20, 20)]).map(({ cost_usd }) => cost_usd),
    ).toEqual([1, 3, 2]);
    expect(spentIn([ofCodex(20), ofCodex(20), ofCodex(10)])).toMatchObject([20, 20, 10].map(tokens));
  });

  test('is nothing if it failed at once, whether or not it loaded the totals', () => {
    const failed = (all: number) => ofQwen(all, { is_error: true });
    expect(spentIn([ofQwen(10), failed(10), failed(0), ofQwen(20)])).toMatchObject(
      [10, 0, 0, 10].map(tokens),
    );
  });

  test('is unknown in a session that began elsewhere, until its next run', () => {
    const resumed = spentIn([ofClaude(500), ofClaude(510)], ['claude', '-p', 'Go on', '--continue']);
    expect(resumed).toMatchObject([unknown, { cost_usd: 1 }]);
  });

  test("includes Claude's subagents, and is unknown where a client leaves them out", () => {
    expect(read(ofClaude(40)).worker.usage).toMatchObject({ cost_usd: 4, ...tokens(40) });
    const spawned = ofCodex(10, { type: 'collab_tool_call', tool: 'spawn_agent' });
    const delegated = captured('opencode-work').replace('"tool":"write"', '"tool":"task"');
    for (const stdout of [spawned, delegated]) expect(read(stdout).worker.usage).toMatchObject(unknown);
  });

  test('has no cost with a model that has no price', () => {
    for (const stdout of [
      captured('pi-work'),
      captured('opencode-work'),
      ofClaude(40, 40, { costBasis: 'unknown' }),
    ])
      expect(read(stdout).worker.usage).toMatchObject({ cost_usd: undefined, input_tokens: 40 });
    const priced = captured('opencode-work').replaceAll('"cost":0', '"cost":0.1');
    expect(read(priced).worker.usage.cost_usd).toBe(0.4);
  });

  test('is unknown if the provider has counted nothing for an answer', () => {
    expect(read(ofCodex(0)).worker.usage).toMatchObject(unknown);
  });

  test('includes a client that a wrapper has given up on', () => {
    const failed = ofClaude(10).replace('"is_error":false', '"is_error":true');
    expect(read(failed + ofCodex(20).replace('"s"', '"t"')).worker.usage).toMatchObject({
      cost_usd: undefined,
      ...tokens(30),
    });
  });
});

test("pi has no session to resume before the model's first reply", () => {
  const [start] = captured('pi-work').split(/^.*"role":"assistant"/m);
  expect(read(start, { end: TIMED_OUT }).worker).toMatchObject({ client: 'pi', session: undefined });
});

test("Codex's early format is read too", () => {
  const early = (...events) =>
    read(jsonl(...[{ type: 'task_started' }, ...events].map((msg) => ({ id: '0', msg }))));
  const tokens = (input_tokens: number) => ({ input_tokens, output_tokens: 1 });
  const soFar = (input: number) => ({ type: 'token_count', info: { total_token_usage: tokens(input) } });
  const changes = { '/p/a.txt': { add: {} }, '/p/b.txt': { update: { move_path: '/p/c.txt' } } };
  expect(
    early(
      { type: 'session_configured', session_id: 's', model: 'm' },
      { type: 'patch_apply_begin', call_id: 'a', changes },
      { type: 'patch_apply_end', call_id: 'a', success: true },
      soFar(10),
      { type: 'stream_error', message: 'stream disconnected before completion; retrying 1/5' },
      { type: 'exec_command_begin', call_id: 'b', command: ['bash', '-lc', 'npm test'] },
      { type: 'exec_command_end', call_id: 'b', stdout: '', exit_code: 0 },
      { type: 'agent_message', message: 'Fixed.' },
      soFar(30),
      { type: 'token_count', info: null },
    ),
  ).toMatchObject({
    done: {},
    worker: {
      session: 's',
      usage: { ...tokens(30), model: 'm' },
      summary: 'Fixed.',
      files: ['/p/a.txt', '/p/c.txt'],
      verification: { result: 'green' },
    },
  });

  const request = { type: 'token_count', ...tokens(5) };
  expect(early(request, request, { type: 'task_complete', last_agent_message: 'Yes.' }).worker).toMatchObject(
    {
      summary: 'Yes.',
      usage: { input_tokens: 10 },
    },
  );
  const limit = { type: 'error', message: "You've hit your usage limit." };
  expect(early(limit, { type: 'task_complete' }).failure.cause).toBe('usage_limit');
  const remark = { type: 'agent_message', message: 'Looking.' };
  expect(early(remark, { type: 'turn_aborted' }).failure.cause).toBe('no_answer');
});

test('a wrapper can fall back on another client', () => {
  expect(read(captured('claude-overload') + captured('codex-ok'))).toMatchObject({
    done: {},
    worker: { client: 'codex' },
  });
});

test('a client that hangs after an error has that cause', () => {
  expect(read(captured('codex-usage-limit'), { end: TIMED_OUT }).crash.cause).toBe('usage_limit');
});

test("of plain text, only a client's own sentence gives a cause", () => {
  const failure = (stdout) => read(stdout, { end: exit(1) }).failure;
  expect(failure("You've hit your limit · resets 1pm (Europe/Lisbon)\n")).toMatchObject({
    cause: 'usage_limit',
    retry_at: '2026-07-01T12:00:00.000Z',
  });
  expect(failure('FAIL rate limit 429\n')).toEqual({ reason: 'FAIL rate limit 429', exit_code: 1 });
});

test.each([
  '',
  '{"error":{"message":"mine"}}',
  '{"response":"pong","session_id":"s"}',
  '{"stats":{"n":1},"response":""}',
  '{"type":"result","status":"error"}',
  '{"type":"error","message":"rate limit"}',
  '{"type":"message","role":"assistant","content":"hi"}',
  '{"type":"session","id":"1"}',
  '{"type":"user.created","id":"1","timestamp":1,"data":{}}',
  '{"type":"item.completed","item":{"type":"order"}}',
  '[1]',
  '{\n}',
])("%j is no client's output", (stdout) =>
  expect(read(stdout, { stderr: stdout })).toEqual({ done: { exit_code: 0 } }),
);

test('a huge text keeps its two ends, and of a huge event the type is left', () => {
  const found = [];
  const objects = new JsonObjects((object) => found.push(object));
  objects.push(`{"text":"start${'\\u00e9\\n'.repeat(500_000)}end"}\n`);
  objects.push(jsonl({ type: 'agent_end', messages: Array(100).fill('x'.repeat(100_000)) }, { next: 1 }));
  expect(found[0].text).toMatch(/^start[é\n]+end$/);
  expect(found[0].text.length).toBeLessThan(500_000);
  expect(found.slice(1)).toEqual([{ type: 'agent_end' }, { next: 1 }]);
});
