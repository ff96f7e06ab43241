import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENT_NAMES, CLIENTS } from '../../src/clients/clients.js';
import { readArguments } from '../../src/clients/command-line.js';
import { project } from './harness.js';

/** What the stand-in counts for each reply. */
const REPLY = { input_tokens: 3, output_tokens: 2 };
const tokensOf = (replies: number) => ({
  input_tokens: replies * REPLY.input_tokens,
  output_tokens: replies * REPLY.output_tokens,
});
const RETRY = 'watcher retry t1 --note "Mind the carry"';

async function repository(client, model?) {
  const box = await project(client, model);
  box.putOnPath();
  box.git('init');
  box.git('commit', '--allow-empty', '-m', 'Start');
  const worktrees = async () => (await box.shell('git worktree list')).stdout.trim().split('\n').length - 1;
  return { ...box, worktrees, total: () => box.json(['stats']).total };
}

// Copilot CLI reports no input tokens.
test.each(CLIENT_NAMES.filter((name) => name !== 'copilot'))(
  'three runs of one session of %s add up to what was served',
  async (client) => {
    const box = await repository(client);
    await box.underRun('t1');
    const [first] = box.tasks();
    await box.shell(`${RETRY} && ${RETRY}`);
    expect(box.heard).toHaveLength(3);
    expect(box.tasks()).toMatchObject([{ worker_session: first.worker_session }]);
    expect(box.total()).toMatchObject(tokensOf(3));
    if (client === 'claude') expect(box.total().cost_usd / first.usage.cost_usd).toBeCloseTo(3);
    else expect(box.total().cost_usd).toBeNull();
  },
);

const CHILD = { description: 'Child', prompt: 'CHILD', run_in_background: false };

test.each([
  ['claude', [], { name: 'Agent', input: { ...CHILD, subagent_type: 'general-purpose' } }],
  ['codex', [], { namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message: 'CHILD' } }],
  [
    'codex',
    ['-m', 'gpt-6.2-sol'],
    {
      namespace: 'collaboration',
      name: 'spawn_agent',
      input: { task_name: 'child', message: 'CHILD', fork_turns: 'none' },
    },
  ],
  ['opencode', [], { name: 'task', input: { ...CHILD, subagent_type: 'general' } }],
])("the tokens of %s's subagent are counted, or the run's are unknown %j", async (client, flags, tool) => {
  const box = await repository(client, async () => {
    if (box.heard.length === 1) return { tool };
    await expect.poll(() => box.heard.length).toBeGreaterThan(client === 'codex' ? 2 : 1);
  });
  await box.underRun('t1', [], flags);
  expect(box.heard.length).toBeGreaterThan(2);
  expect(box.total()).toMatchObject(client === 'claude' ? tokensOf(3) : { input_tokens: null });
});

test.each(['claude', 'codex', 'qwen', 'copilot'])(
  '%s is resumed in the worktree that it made',
  async (client) => {
    const box = await repository(client);
    await box.underRun('t1', [], ['--worktree']);
    expect((await box.shell(RETRY)).code).toBe(0);
    expect(box.requests.at(-1)).toMatch(/THE ANSWER.*Mind the carry/s);
    expect(await box.worktrees()).toBe(1);
  },
);

test('Gemini CLI, which cannot go back into its worktree, hears the feedback in a new one', async () => {
  const box = await repository('gemini');
  const path = join(box.env.HOME, '.gemini/settings.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace('{', '{"experimental":{"worktrees":true},'));
  await box.underRun('t1', [], ['-w', 'mine']);
  expect((await box.shell(RETRY)).code).toBe(0);
  expect(box.heard.at(-1)).toMatch(/GO.*Mind the carry/s);
});

test('Claude Code is resumed after a prompt that came as a stream', async () => {
  const box = await repository('claude');
  const prompt = JSON.stringify({ type: 'user', message: { role: 'user', content: 'GO' } });
  const flags = '--input-format stream-json --output-format stream-json --verbose --replay-user-messages';
  await box.shell(`echo '${prompt}' | watcher run t1 -- claude -p ${flags}; ${RETRY}`);
  expect(box.requests.at(-1)).toMatch(/THE ANSWER.*Mind the carry/s);
});

test.each(CLIENT_NAMES)(
  '%s, ended before its first reply, hears its prompt and the feedback',
  async (client) => {
    const box = await repository(client, () => (box.heard.length === 1 ? new Promise(() => {}) : undefined));
    await box.underRun('t1', ['--detach']);
    await expect.poll(() => box.heard.length).toBe(1);
    await box.shell('watcher cancel t1');
    expect(await box.shell(RETRY)).toMatchObject({ code: 0 });
    expect(box.requests.at(-1)).toMatch(/(\b|\\n)GO\b.*Mind the carry/s);
  },
);

test("a check's output reaches no shell through npx", async () => {
  const box = await repository('claude');
  box.write('package/package.json', JSON.stringify({ name: 'launched', version: '1.0.0', bin: {} }));
  const npx = 'npx -y --offline -p ./package claude -p GO --output-format json';
  await box.shell(`watcher run t1 --check 'echo "\\$(touch RAN)"; false' -- ${npx}; ${RETRY}`);
  expect(box.requests.at(-1)).toMatch(/THE ANSWER.*\$\(touch RAN\)/s);
  expect(existsSync(box.path('RAN'))).toBe(false);
});

test.each([
  ['claude', ''],
  ['codex', 'exec'],
  ['gemini', ''],
  ['qwen', ''],
  ['opencode', 'run'],
  ['pi', ''],
])('each option in the help of %s is known, with whether it takes a value', async (client, subcommand) => {
  const help = (await (await project(client)).shell(`${client} ${subcommand} --help 2>&1`)).stdout;
  const lines = help.split('\n').filter((line) => /^ {2,6}-/.test(line));
  // These run no prompt.
  const others = /--(help|version|list-|delete-session|export|(experimental-)?acp)/;
  const misread = lines.flatMap((line) => {
    const [head] = line.trim().split(/ {2}/);
    const entry = help.slice(help.indexOf(line)).split(/\n(?= {2,6}-)/)[0];
    const takesValue = /[<[]/.test(head) || /\[(string|number|array)\]/.test(entry);
    return (others.test(head) ? [] : head.match(/(?<![\w-])-[\w-]+/g)).filter((option) => {
      const [{ kind, words }] = readArguments([option, 'x'], CLIENTS[client].commandLine);
      return kind === 'unknown' || words.length !== (takesValue ? 2 : 1);
    });
  });
  expect(lines.length).toBeGreaterThan(15);
  expect(misread).toEqual([]);
});
