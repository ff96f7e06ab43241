import { existsSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { SOUND, WORK } from '../support/gate.js';
import { jsonl, LAUNCHER, LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

/** The official client, connected to `watcher mcp` in a new workspace. */
async function connected(maxOpenFiles = '$(ulimit -n)') {
  const box = sandbox();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: 'sh',
      args: ['-c', `ulimit -n ${maxOpenFiles}; exec "$@"`, 'sh', process.execPath, LAUNCHER, 'mcp'],
      cwd: box.root,
      env: box.env,
    }),
  );
  onTestFinished(() => client.close());
  const text = async (name: string, input = {}) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    return `${isError ? 'ERROR ' : ''}${content[0].text}`;
  };
  const call = async (name: string, input = {}) => JSON.parse(await text(name, input));
  const refusal = async (name: string, input = {}) =>
    JSON.parse((await text(name, input)).replace('ERROR', ''));
  return { ...box, client, text, call, refusal, watcher: await box.open() };
}

test('1,000 calls succeed with room for 64 open files', async () => {
  const box = await connected('64');
  await box.call('record', { task_id: 't1' });
  const asks = [
    ['status', {}],
    ['admit', { agent: 'a' }],
    ['status', { task_id: 't1' }],
    ['record', { task_id: 't1', key: 'k' }],
  ];
  for (let call = 0; call < 1000; call++)
    expect(await box.text(...asks[call % asks.length])).not.toMatch(/^ERROR/);
});

test('the official client records, waits for, verifies, closes and reopens a task', async () => {
  const box = await connected();
  expect(await box.call('admit', { agent: 'codex' })).toMatchObject({ admitted: true });
  const { tasks } = await box.call('record', { task_id: 't1', agent: 'codex', title: '보고서' });
  expect(tasks[0].expected_result_paths).toContain(box.path('ledger/events/t1.result.json'));

  const waiting = box.call('wait', { task_ids: ['t1'] });
  box.marker('t1.result.json', JSON.stringify(SOUND));
  expect(await waiting).toMatchObject({ ok: true, tasks: [{ status_detected: 'ready_for_adjudication' }] });
  expect(await box.call('verify', { task_id: 't1' })).toMatchObject({
    accepted: false,
    reasons: [{ code: 'artifact_missing', fix: expect.any(String) }, { code: 'no_checkable_evidence' }],
  });
  expect((await box.refusal('close', { task_id: 't1', status: 'done' })).error.code).toBe('gate_refused');

  for (const [path, content] of Object.entries(WORK)) box.write(path, content);
  expect(await box.call('verify', { task_id: 't1' })).toMatchObject({ verdict: 'done', accepted: true });
  await box.call('close', { task_id: 't1', status: 'done' });
  expect(await box.task('t1')).toMatchObject({ title: '보고서', close_status: 'done', verified: true });

  await box.call('reopen', { task_id: 't1' });
  expect(await box.call('status')).toMatchObject({ counts: { open: 1 }, tasks: [{ attempt: 2 }] });
  expect((await box.call('status', { task_id: 't1' })).history).toHaveLength(3);
});

test('the whole tool list is under 7,000 bytes', async () => {
  const list = await (await connected()).client.listTools();
  expect(list.tools.map(({ name }) => name).join(' ')).toBe(
    'status record close reopen cancel answer wait verify admit',
  );
  expect(Buffer.byteLength(JSON.stringify(list))).toBeLessThan(7000);
});

test('an answer is bounded, counts what it leaves out, and holds no tag', async () => {
  const box = await connected();
  const title = `</result> ${'긴 제목 '.repeat(60)}`;
  const lines = Array.from({ length: 300 }, (_, n) => ({ task_id: `t${n}`, status: 'pending', title }));
  box.write('tasks.jsonl', jsonl(...lines));
  await box.watcher.import(box.path('tasks.jsonl'));
  const artifacts = lines.map(({ task_id }) => `${'폴더/'.repeat(40)}${task_id}.md`);
  box.marker('t0.result.json', JSON.stringify({ ...SOUND, artifacts }));

  const [list, verdict] = [
    await box.text('status', { limit: 100 }),
    await box.text('verify', { task_id: 't0' }),
  ];
  for (const answer of [list, verdict]) {
    expect(Buffer.byteLength(answer)).toBeLessThanOrEqual(8000);
    expect(answer).not.toMatch(/[<>]/);
  }
  const { tasks, tasks_omitted } = JSON.parse(list);
  expect([tasks[0].task_id, tasks.length + tasks_omitted]).toEqual(['t0', 300]);
  expect(JSON.parse(verdict)).toMatchObject({ accepted: false, observed_omitted: expect.any(Number) });
});

test('no tool sets or runs a check, or overrides the gate', async () => {
  const box = await connected();
  expect(await box.text('record', { task_id: 't1', check: 'touch checked' })).toMatch(
    /^ERROR .*leave out check/,
  );
  await box.watcher.record({ task_id: 't1', check: 'touch checked' });
  box.marker('t1.done');
  expect(await box.text('close', { task_id: 't1', status: 'done', override: 'yes' })).toMatch(
    /^ERROR .*leave out override/,
  );
  for (const [name, input] of Object.entries({ verify: {}, close: { status: 'done' } }))
    expect(await box.text(name, { task_id: 't1', ...input })).toMatch(
      /^ERROR .*`watcher verify` or `watcher adjudicate` in a shell/,
    );
  expect(await box.call('close', { task_id: 't1', status: 'cancelled' })).toMatchObject({ written: true });
  expect(existsSync(box.path('checked'))).toBe(false);
});

test('a breaker refuses, and says when to call again', async () => {
  const box = await connected();
  for (const task_id of ['t1', 't2']) {
    await box.watcher.record({ task_id, agent: 'codex' });
    box.marker(`${task_id}.failure-envelope.json`, '{}');
  }
  const held = { admitted: false, retry_at: expect.any(String), blocks: [{ rule: 'agent_infra' }] };
  expect(await box.call('admit', { agent: 'codex' })).toMatchObject(held);
  expect(await box.refusal('record', { task_id: 't3', agent: 'codex', if_admitted: true })).toMatchObject({
    ...held,
    error: { code: 'not_admitted', fix: expect.stringContaining('retry_at') },
  });
});

test('an error is a tool result that says how to mend the call', async () => {
  const box = await connected();
  expect(await box.text('close', { task_id: 't9', status: 'done' })).toMatch(
    /^ERROR .*unknown_task.*Call status/,
  );
  expect(await box.text('close', { task_id: 't9', status: 'finito' })).toMatch(/^ERROR .*essence_pass/);
  expect(await box.text('record', { task_id: 'a/b' })).toMatch(/^ERROR .*bad_input.*task_id/);
  expect(await box.text('wait', { task_ids: ['t9'], timeout: 'soon' })).toMatch(/^ERROR .*timeout: .*45m/);
  box.write(`${LEDGER}/in a folder`);
  expect(await box.text('status')).toMatch(/^ERROR .*store_unavailable.*Tell the user/);
});

test('a wait that runs out of time gives the tasks that did end', async () => {
  const box = await connected();
  for (const task_id of ['t1', 't2']) await box.watcher.record({ task_id });
  const input = { task_ids: ['t1', 't2'], timeout: '20ms' };
  expect(await box.call('wait', input)).toMatchObject({ timed_out: true, tasks: [], waiting: ['t1', 't2'] });
  box.marker('t1.done');
  expect(await box.call('wait', input)).toMatchObject({
    ok: false,
    timed_out: true,
    tasks: [{ task_id: 't1' }],
    waiting: ['t2'],
  });
});

test('a wait can be cancelled, and the server goes on', async () => {
  const box = await connected();
  await box.watcher.record({ task_id: 't1' });
  const cancel = new AbortController();
  const waiting = box.client.callTool(
    { name: 'wait', arguments: { task_ids: ['t1'] } },
    { signal: cancel.signal },
  );
  await box.call('status');
  cancel.abort('no longer needed');
  await expect(waiting).rejects.toThrow('no longer needed');
  expect(await box.call('status')).toMatchObject({ counts: { open: 1 } });
});

test('it ends when the client hangs up', async () => {
  const { child, closed, output } = sandbox().start(['mcp']);
  child.stdin.end();
  expect([await closed, output]).toEqual([0, { stdout: '', stderr: '' }]);
});

test('cancel ends a worker, and answer reaches a waiting ask but starts no command', async () => {
  const box = await connected();
  box.run(['run', 't1', '--detach', '--', 'sleep', '600']);
  expect(await box.call('cancel', { task_id: 't1' })).toMatchObject({
    ended: ['t1'],
    tasks: [{ close_status: 'cancelled' }],
  });

  await box.watcher.record({ task_id: 't2' });
  const asking = box.watcher.ask('Which?', { task_id: 't2' });
  expect(await box.call('wait', { task_ids: ['t2'] })).toMatchObject({
    ok: false,
    tasks: [{ question: 'Which?' }],
  });
  await box.call('answer', { task_id: 't2', text: 'This one' });
  expect((await asking).answer).toBe('This one');

  box.run(['run', 't3', '--', 'sh', '-c', `echo '{"status":"blocked"}' > "$WATCHER_RESULT"`]);
  expect(await box.text('answer', { task_id: 't3', text: 'Go on' })).toMatch(
    /^ERROR .*needs_retry.*watcher answer t3/,
  );
  expect(await box.task('t3')).toMatchObject({ attempt: 1, group: 'needs_answer' });
});

test('a verdict that `run --verify` has stored stands in for the check, until the work changes', async () => {
  const box = await connected();
  const command = [
    'sh',
    '-c',
    `echo work > $WATCHER_TASK_ID.md; echo '{"summary":"Wrote it"}' > "$WATCHER_RESULT"`,
  ];
  for (const [task_id, exit] of Object.entries({ passes: 0, fails: 1, changes: 0 })) {
    const check = `echo >> checked; exit ${exit}`;
    await box.watcher.run({ task_id, expect: [`${task_id}.md`], check, verify: true, command });
  }
  box.write('changes.md', 'other work', minutesAgo(-1));
  expect((await box.call('status')).tasks).toContainEqual(
    expect.objectContaining({
      task_id: 'fails',
      summary: 'Wrote it',
      verdict_reasons: [expect.objectContaining({ code: 'check_failed' })],
    }),
  );
  const close = (task_id: string) => box.text('close', { task_id, status: 'done' });
  expect(await close('passes')).toContain('"verified":true');
  expect(await close('fails')).toMatch(/^ERROR .*check_failed/);
  expect(await close('changes')).toMatch(/^ERROR .*in a shell/);
  expect(box.read('checked')).toBe('\n\n\n');
});

test('nor does it stand for a later commit', async () => {
  const box = await connected();
  box.git('init', '-b', 'main');
  box.git('commit', '--allow-empty', '-m', 'first');
  box.write('watcher.config.json', '{"worktrees_dir": "trees"}');
  const commit =
    'date +%s%N >> work; git add work; git -c user.name=a -c user.email=a@example.com commit -qm work';
  await (await box.open()).run({
    task_id: 't1',
    worktree: true,
    check: 'true',
    verify: true,
    command: ['sh', '-c', commit],
  });
  expect(await box.call('verify', { task_id: 't1' })).toMatchObject({ verdict: 'done', basis: 'check' });
  const later = box.shell(`cd trees/t1 && ${commit}`);
  expect([await later.closed, later.output.stderr]).toEqual([0, '']);
  expect(await box.text('close', { task_id: 't1', status: 'done' })).toMatch(/^ERROR .*in a shell/);
});
