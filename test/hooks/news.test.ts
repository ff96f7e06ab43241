import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hooked, payload } from '../support/hooks.js';
import { hookedInProcess } from '../support/hooks-in-process.js';
import { jsonl, LEDGER, sandbox, temporaryFolder } from '../support/sandbox.js';

const RUN = ['hook', 'run', '--client', 'claude'];

function withTasks(...ids: string[]) {
  const box = hooked();
  box.run(['import', '-'], { input: jsonl(...ids.map((task_id) => ({ task_id, agent: 'codex' }))) });
  return box;
}

async function inProcessWithTasks(...ids: string[]) {
  const box = hookedInProcess();
  const watcher = await box.open();
  for (const task_id of ids) await watcher.record({ task_id, agent: 'codex' });
  return { ...box, watcher };
}

describe.each([
  ['claude-SessionStart', 'claude-UserPromptSubmit', 'claude-Stop'],
  ['codex-SessionStart', 'codex-UserPromptSubmit', 'codex-Stop'],
  ['gemini-SessionStart', 'gemini-BeforeAgent', 'gemini-AfterAgent'],
])('%s, %s and %s', (start, prompt, stop) => {
  test('a session gets everything at its start, then only what changed, and each its own', () => {
    const box = withTasks('t1', '__proto__');
    expect(JSON.parse(box.hook(start).stdout)).toEqual({
      hookSpecificOutput: {
        hookEventName: 'SessionStart',
        additionalContext: expect.stringMatching(/- t1 .*- __proto__ /s),
      },
    });
    box.say(start, { session_id: 'two' });
    expect(box.hook(prompt).stdout).toBe('');

    box.marker('t1.done');
    expect(JSON.parse(box.hook(prompt).stdout)).toEqual({
      hookSpecificOutput: {
        hookEventName: prompt.split('-')[1],
        additionalContext: expect.stringMatching(/^watcher: news of 1 task. In all, 2 open/),
      },
    });
    expect(box.idsIn(prompt)).toEqual([]);
    expect(box.idsIn(prompt, { session_id: 'two' })).toEqual(['t1']);
    expect(box.idsIn(`${start}-resume`)).toEqual(['t1', '__proto__']);
  });

  test('a stop is held once for news, never for running work, and never in a loop', async () => {
    const box = await inProcessWithTasks('t1', 't2');
    expect((await box.hook(stop)).stdout).toBe('');
    box.marker('t1.result.json', '{}');
    expect(JSON.parse((await box.hook(stop)).stdout)).toEqual({
      decision: 'block',
      reason: expect.stringContaining('- t1 '),
    });
    expect((await box.hook(stop)).stdout).toBe('');

    box.marker('t2.done');
    expect((await box.hook(`${stop}-active`)).stdout).toBe('');
    expect(await box.idsIn(prompt)).toEqual(['t2']);
    expect((await box.hook(stop)).stdout).toBe('');
  });

  test.each([`${LEDGER}/in a folder`, 'watcher.config.json'])(
    'one line says that the ledger cannot be read: %s',
    async (file) => {
      const box = hookedInProcess();
      box.write(file, '<broken>');
      for (const event of [start, prompt])
        expect(JSON.parse((await box.hook(event)).stdout).hookSpecificOutput.additionalContext).toMatch(
          /^watcher: the ledger could not be read[^<>\n]+$/,
        );
      expect(await box.hook(stop)).toMatchObject({ code: 0, stdout: '' });
    },
  );
});

test.each([
  'claude-SessionStart-clear',
  'claude-SessionStart-compact',
  'claude-SessionStart-fork',
  'codex-SessionStart-compact',
])('%s gets the whole briefing again', async (start) => {
  const box = await inProcessWithTasks('t1');
  await box.say(start);
  expect(await box.idsIn(start)).toEqual(['t1']);
});

test('Gemini, as it is installed, gets the briefing with the first prompt after each start', async () => {
  const box = await inProcessWithTasks('t1');
  for (const start of ['gemini-SessionStart', 'gemini-SessionStart-resume']) {
    expect((await box.hook(start, {}, { flags: ['--wired'] })).stdout).toBe('');
    expect(await box.idsIn('gemini-BeforeAgent')).toEqual(['t1']);
    expect(await box.idsIn('gemini-BeforeAgent')).toEqual([]);
  }
});

test('a second failure is news although it looks like the first', async () => {
  const box = await inProcessWithTasks('t1');
  for (let attempt = 1; attempt <= 2; attempt++) {
    box.marker('t1.failure-envelope.json');
    expect(await box.idsIn('claude-Stop')).toEqual(['t1']);
    await box.watcher.reopen('t1');
  }
});

test('finished tasks that do not fit come with later prompts; running ones are only counted', () => {
  const ids = Array.from({ length: 300 }, (_, n) => `t${n}`.padEnd(60, '_'));
  const box = withTasks(...ids);
  for (const id of ids.slice(0, 80)) box.marker(`${id}.done`);
  const heard = box.idsIn('claude-SessionStart');
  expect(heard.length).toBeLessThan(80);
  for (let prompts = 0; prompts < 5; prompts++) heard.push(...box.idsIn('claude-UserPromptSubmit'));
  expect(heard).toEqual(ids.slice(0, 80));
});

test.each([
  ['deleted', (box) => box.remove('ledger/.cache')],
  [
    'damaged',
    (box) =>
      readdirSync(box.path('ledger/.cache/sessions')).map((name) =>
        box.write(`ledger/.cache/sessions/${name}`, '{"told":7'),
      ),
  ],
  ['unwritable', (box) => [box.remove('ledger/.cache'), box.write('ledger/.cache')]],
])('with the cache %s, news is repeated and none is dropped', async (_name, spoil) => {
  const box = await inProcessWithTasks('t1', 't2');
  box.marker('t1.done');
  await box.say('claude-SessionStart');
  box.marker('t2.done');
  spoil(box);
  expect(await box.idsIn('claude-UserPromptSubmit')).toEqual(['t1', 't2']);
  expect(await box.say('claude-Stop')).toBe('');
});

test('damage is told once, and holds no stop', async () => {
  const box = await inProcessWithTasks('t1');
  await box.say('claude-SessionStart');
  appendFileSync(box.path(LEDGER), 'garbage\n');
  expect(await box.say('claude-Stop')).toBe('');
  expect(await box.say('claude-UserPromptSubmit')).toContain('ledger line 2');
  expect(await box.say('claude-UserPromptSubmit')).toBe('');
});

describe('waking Claude Code', () => {
  test('a start names what to watch, even with nothing open', () => {
    const box = hooked();
    expect(JSON.parse(box.hook('claude-SessionStart', {}, { flags: ['--wired'] }).stdout)).toEqual({
      hookSpecificOutput: {
        hookEventName: 'SessionStart',
        watchPaths: [box.path('ledger/events'), box.path(LEDGER)],
      },
    });
    expect(existsSync(box.path('ledger/events'))).toBe(true);
  });

  test('a finished task wakes it once, and the prompt that follows has the details', () => {
    const box = withTasks('t1');
    expect(box.hook('claude-FileChanged').code).toBe(0);
    box.marker('t1.done');
    expect(box.hook('claude-FileChanged')).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('t1 (done but not closed)'),
    });
    expect(box.hook('claude-FileChanged').code).toBe(0);
    expect(box.idsIn('claude-UserPromptSubmit-rewake')).toEqual(['t1']);
    expect(box.say('claude-Stop')).toBe('');
  });

  test('a wake-up that never arrived does not let the session stop', async () => {
    const box = await inProcessWithTasks('t1');
    box.marker('t1.done');
    await box.hook('claude-FileChanged');
    expect(await box.idsIn('claude-Stop')).toEqual(['t1']);
  });

  test.each([
    ['claude-Stop', 'claude-Stop-active', 0],
    ['claude-Stop-active', 'claude-SessionEnd', 2],
  ])('during a turn it waits, and after %s and %s exits %i', async (first, second, code) => {
    const box = withTasks('t1');
    box.say('claude-UserPromptSubmit');
    box.marker('t1.done');
    const wake = box.start([...RUN, '--wired']);
    wake.child.stdin.end(payload('claude-FileChanged', { cwd: box.root, session_id: 'one' }));
    const memory = () =>
      box.read(`ledger/.cache/sessions/${readdirSync(box.path('ledger/.cache/sessions'))[0]}`);
    await expect.poll(memory).toContain('"woken":[["t1"');
    const { stdout } = box.hook(first, {}, { flags: ['--wired'] });
    expect(stdout.includes('"hookEventName":"Stop","additionalContext":"watcher: news')).toBe(code === 0);
    box.say(second);
    expect(await wake.closed).toBe(code);
  });

  test('of several hooks at once, one wakes it', async () => {
    const box = withTasks('t1');
    box.marker('t1.done');
    const hooks = [1, 2, 3, 4].map(() => box.start(RUN));
    for (const { child } of hooks) child.stdin.end(payload('claude-FileChanged', { cwd: box.root }));
    expect((await Promise.all(hooks.map(({ closed }) => closed))).sort()).toEqual([0, 0, 0, 2]);
  });
});

test("the briefing's next command runs as it stands, and the project is found from outside", () => {
  const box = withTasks('t1');
  box.marker('t1.done');
  const text = box.say(
    'claude-SessionStart-compact',
    { cwd: temporaryFolder() },
    { env: { CLAUDE_PROJECT_DIR: box.root } },
  );
  const { stdout } = spawnSync('sh', ['-c', text.match(/next: (.*)/)[1]], {
    cwd: box.root,
    env: box.env,
    encoding: 'utf8',
  });
  expect(stdout).toBe('closed t1 as done\n');
});

test("a subagent or a delegate is told nothing, and uses up none of its parent's news", async () => {
  const box = await inProcessWithTasks('t1');
  box.marker('t1.done');
  expect(await box.say('codex-UserPromptSubmit-subagent')).toBe('');
  for (const event of ['codex-SessionStart', 'codex-UserPromptSubmit', 'codex-Stop', 'codex-SubagentStart']) {
    expect(await box.say(event, {}, { env: { WATCHER_TASK_ID: 't1' } })).toBe('');
  }
  expect(await box.idsIn('codex-UserPromptSubmit')).toEqual(['t1']);
});

test('where there is no workspace, every payload is met with silence and creates nothing', () => {
  const box = hooked();
  box.remove('watcher.config.json');
  for (const file of readdirSync('test/fixtures/payloads')) {
    expect(box.hook(file.replace('.json', ''), {}, { flags: ['--wired'] }), file).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
  }
  expect([...readdirSync(box.root), ...readdirSync(box.env.HOME)]).toEqual([]);
});

test.each([
  ['no input', RUN, ''],
  ['input that is not JSON', RUN, '\0{'],
  ['null', RUN, 'null'],
  ['an event that it does not know', RUN, '{"hook_event_name":"constructor"}'],
  [
    'fields of the wrong type',
    RUN,
    '{"hook_event_name":"PostToolUse","tool_name":"Agent","tool_input":7,"tool_response":null,"cwd":[]}',
  ],
  ['an unknown client', ['hook', 'run', '--client', 'vi'], payload('claude-SessionStart')],
  ['an unknown flag', [...RUN, '--nope'], payload('claude-SessionStart')],
  ['a flag before the command', ['--json', ...RUN], payload('claude-SessionStart')],
])('it prints nothing and exits 0 for %s', (_name, args, input) => {
  expect(withTasks('t1').run(args, { input })).toMatchObject({ code: 0, stdout: '' });
});

test('it does not wait for ever on an input that never ends', async () => {
  expect(await sandbox().start(RUN).closed).toBe(0);
});

test("Copilot gets context in its own shape, and nothing from Claude Code's hooks, whose answer it drops", async () => {
  const box = hookedInProcess();
  await (await box.open()).record({ task_id: 't1' });
  const [fields, env] = [{ timestamp: '2026-01-05T10:00:00Z' }, { COPILOT_CLI: '1' }];
  expect(await box.say('claude-UserPromptSubmit', fields, { env })).toBe('');
  const own = await box.hook('claude-UserPromptSubmit', fields, { env, flags: ['--client', 'copilot'] });
  expect(JSON.parse(own.stdout)).toEqual({ additionalContext: expect.stringContaining('- t1 ') });
  // A Claude Code that was started from Copilot's shell.
  expect(await box.idsIn('claude-UserPromptSubmit', {}, { env })).toEqual(['t1']);
});
