import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { CLIENT_NAMES } from '../../src/clients/clients.js';
import { approveCodexHooks, project } from './harness.js';

describe.each(CLIENT_NAMES)('%s', (client) => {
  test.each(['project', 'user'])(
    'the briefing and the skill reach the model once, and running work holds no stop: %s scope',
    async (scope) => {
      const box = await project(client, undefined, scope);
      box.run(['record', 't1', '--title', '보고서']);
      box.run(['hook', 'install', '--client', client, '--scope', scope, '--skill']);
      expect((await box.headless()).code).toBe(0);
      expect(box.requests.join()).toMatch(/Hand work to another agent|delegate\/SKILL\.md/);
      expect(box.heard).toHaveLength(1);
      expect(box.heard[0].match(/- t1 \(no agent, \w+ old\) \\"보고서/g)).toHaveLength(1);
    },
  );

  // With a slow model, Claude Code's wake-up comes before the stop. `opencode run` cannot be held.
  test.each({ claude: [0, 3000], opencode: [] }[client] ?? [0])(
    'a stop is held exactly once for a task that finishes during a turn of %i ms',
    async (delayMs) => {
      const box = await project(client, async (heard) => {
        if (box.heard.length > 1 || !heard.includes('GO')) return undefined;
        box.marker('t1.done');
        await sleep(delayMs);
        return undefined;
      });
      box.run(['record', 't1']);
      expect((await box.headless()).code).toBe(0);
      expect(box.heard).toEqual([
        expect.stringContaining('1 pending'),
        expect.stringContaining('read ledger/events/t1.done'),
      ]);
    },
  );

  test("under `run` its answer is the task's result, and it is not briefed", async () => {
    const box = await project(client);
    expect((await box.underRun('t1')).code).toBe(0);
    expect(box.tasks()).toMatchObject([{ status_detected: 'done' }]);
    expect(JSON.parse(box.read('ledger/events/t1.result.json'))).toEqual({ result_note: 'THE ANSWER' });
    expect(box.heard).toEqual([expect.not.stringContaining('watcher: ')]);
  });

  test('under `run` an API error is a failure', async () => {
    const box = await project(client, () => ({ errorStatus: 400 }));
    await box.underRun('t1');
    expect(box.tasks()).toMatchObject([
      {
        status_detected: 'failure',
        failure: { kind: null, reason: expect.stringContaining('stand-in failure') },
      },
    ]);
  });
});

test("Copilot, which also runs Claude Code's hooks, is told once, and uses up nothing of theirs", async () => {
  const box = await project('copilot');
  box.run(['hook', 'install', '--client', 'claude']);
  box.run(['record', 't1']);
  await box.headless();
  expect(box.heard.join().match(/- t1 /g)).toHaveLength(1);
  expect(readdirSync(box.path('ledger/.cache/sessions')).filter((name) => name.startsWith('claude'))).toEqual(
    [],
  );
});

test("in OpenCode's interface, a task that finishes during a turn costs one more turn", async () => {
  const box = await project('opencode', () => void (box.heard.length === 1 && box.marker('t1.done')));
  box.run(['record', 't1']);
  box.interactive([], ['--prompt', 'GO']);
  await expect.poll(() => box.heard[1]).toContain('read ledger/events/t1.done');
  await sleep(4000);
  expect(box.heard).toHaveLength(2);
});

test("OpenCode's subagent is not briefed", async () => {
  const tool = {
    name: 'task',
    input: { description: 'Child', prompt: 'CHILD PROMPT', subagent_type: 'general' },
  };
  const box = await project('opencode', () => (box.heard.length === 1 ? { tool } : undefined));
  box.run(['record', 't1']);
  await box.headless();
  expect(box.heard[1]).toContain('CHILD PROMPT');
  expect(box.heard.map((heard) => heard.includes('- t1 '))).toEqual([true, false, false]);
});

test('a resumed Gemini session gets the whole briefing again', async () => {
  const box = await project('gemini');
  box.run(['record', 't1']);
  await box.headless();
  await box.headless('--resume', 'latest');
  expect(box.heard).toEqual([expect.stringContaining('- t1 '), expect.stringContaining('- t1 ')]);
});

describe("a client's own subagent", () => {
  const delegating = (tool, child) => async (heard: string) => {
    if (heard.includes('"GO"')) return { tool };
    if (heard.includes('CHILD PROMPT')) return child;
    await sleep(1500);
    return undefined;
  };
  const agentTool = (more = {}) => ({
    name: 'Agent',
    input: { description: 'Child task', prompt: 'CHILD PROMPT', subagent_type: 'general-purpose', ...more },
  });
  const spawnTool = { namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message: 'CHILD PROMPT' } };
  const [answers, fails] = [{ text: 'CHILD RESULT' }, { errorStatus: 400 }];
  const failed = { open: true, title: 'Child task', status_detected: 'failure' };

  test.each([
    ['claude, in the background', agentTool(), answers, { title: 'Child task', close_status: 'done' }],
    ['claude, in the background, failing', agentTool(), fails, failed],
    [
      'claude, in the foreground',
      agentTool({ run_in_background: false }),
      answers,
      { title: 'Child task', close_status: 'done' },
    ],
    ['claude, in the foreground, failing', agentTool({ run_in_background: false }), fails, failed],
    ['codex', spawnTool, answers, { title: 'CHILD PROMPT', close_status: 'done' }],
    ['codex, failing', spawnTool, fails, { open: true, crash: true }],
  ])('%s', async (name, tool, child, task) => {
    const box = await project(name.split(',')[0], delegating(tool, child));
    await box.headless();
    expect(box.tasks()).toMatchObject([{ attempt: 1, ...task }]);
  });
});

describe('an idle session starts one turn when a marker is written', () => {
  async function expectOneTurn(box, session, onceIdle = async () => {}) {
    await session.say('GO');
    await expect.poll(session.screen).toContain('THE ANSWER');
    await onceIdle();
    // Recorded only now, as most tasks are: after the session has started.
    box.run(['record', 't1']);
    await sleep(3000);
    expect(box.heard).toHaveLength(1);
    box.marker('t1.done');
    await expect.poll(() => box.heard[1]).toContain('read ledger/events/t1.done');
    await sleep(4000);
    expect(box.heard).toHaveLength(2);
  }

  test('in Claude Code, with no daemon', async () => {
    const box = await project('claude');
    const session = box.interactive();
    await expect.poll(session.screen).toContain('❯');
    await expectOneTurn(box, session);
  });

  test("in Codex, with the manual's recipe", async () => {
    const box = await project('codex');
    const session = box.interactive();
    await approveCodexHooks(session);
    await expectOneTurn(box, session, async () => {
      const history = readdirSync(join(box.env.HOME, '.codex/sessions'), { recursive: true }).join('\n');
      const [, command] = readFileSync('docs/agent-clients.md', 'utf8').match(/--exec '(codex queue.*)'/);
      const watch = box.watch(command, { THREAD: history.match(/([\w-]{36})\.jsonl/)[1] });
      await expect.poll(() => watch.output.stdout).toContain('Watching');
    });
  });
});

test('a task that finishes during a turn of an interactive Claude Code costs one more turn', async () => {
  const box = await project('claude', async () => {
    if (box.heard.length === 1) await sleep(3000, box.marker('t1.done'));
    return undefined;
  });
  box.run(['record', 't1']);
  const session = box.interactive();
  await expect.poll(session.screen).toContain('❯');
  await session.say('GO');
  await expect.poll(() => box.heard[1]).toContain('read ledger/events/t1.done');
  await sleep(4000);
  expect(box.heard).toHaveLength(2);
});
