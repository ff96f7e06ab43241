import { describe, expect, test } from 'vitest';
import { hooked, payload } from '../support/hooks.js';
import { hookedInProcess } from '../support/hooks-in-process.js';

const FOREGROUND = 'ad93841a60954bdc8';
const BACKGROUND = 'ace2ef4b8ecd3c093';
const FAILING = 'abddb0dd8c2ce7f6e';

/** Each step is a payload's name, or its name and the fields to change. */
async function replayed(...steps) {
  const box = hookedInProcess();
  for (const step of steps) await box.say(...[step].flat());
  return { ...box, tasks: async () => (await (await box.open()).status({ all: true })).tasks };
}

const started = (agent_id: string) => ['claude-SubagentStart', { agent_id }];
const launched = (agentId: string) => [
  'claude-PostToolUse-background',
  { tool_response: { status: 'async_launched', agentId } },
];

describe('Claude Code', () => {
  const described = {
    agent: 'claude/general-purpose',
    title: 'Child task',
    attempt: 1,
    session: 'claude/one',
  };

  test('a subagent in the foreground closes itself, and its result is kept', () => {
    const box = hooked();
    for (const event of ['SubagentStart', 'SubagentStop', 'PostToolUse']) box.say(`claude-${event}`);
    expect(box.json(['status', '--all']).tasks).toMatchObject([
      { ...described, task_id: `claude-${FOREGROUND}`, close_status: 'done' },
    ]);
    expect(JSON.parse(box.read(`ledger/events/claude-${FOREGROUND}.result.json`))).toEqual({
      result_note: 'CHILD_RESULT',
    });
  });

  test.each([
    [started(BACKGROUND), launched(BACKGROUND)],
    [launched(BACKGROUND), started(BACKGROUND)],
  ])(
    'one in the background stays open, without interrupting, until its parent has the result: %#',
    async (...launch) => {
      const box = await replayed('claude-SessionStart', ...launch, 'claude-SubagentStop-background');
      expect(await box.tasks()).toMatchObject([
        { ...described, open: true, status_detected: 'ready_for_adjudication' },
      ]);
      expect([await box.say('claude-Stop'), await box.say('claude-FileChanged')]).toEqual(['', '']);
      for (let times = 0; times < 2; times++)
        expect(await box.say('claude-UserPromptSubmit-task-completed')).toBe('');
      expect(await box.tasks()).toMatchObject([{ close_status: 'done' }]);
    },
  );

  test.each([
    [
      'in the background',
      started(FAILING),
      launched(FAILING),
      'claude-StopFailure-subagent',
      'claude-UserPromptSubmit-task-failed',
    ],
    ['before its launch is reported', started(FAILING), 'claude-StopFailure-subagent', launched(FAILING)],
    ['with only a notification', launched(FAILING), 'claude-UserPromptSubmit-task-failed'],
    ['in the foreground', started(FAILING), 'claude-PostToolUseFailure', 'claude-StopFailure-subagent'],
  ])('one that fails %s stays in the briefing', async (_name, ...steps) => {
    const box = await replayed(...steps, 'claude-SessionEnd');
    expect(await box.tasks()).toMatchObject([
      {
        ...described,
        open: true,
        status_detected: 'failure',
        crash: false,
        failure: { reason: expect.stringContaining('400 mock failure') },
      },
    ]);
    expect(await box.idsIn('claude-SessionStart', { session_id: 'next' })).toEqual([`claude-${FAILING}`]);
  });

  test.each(['PostToolUse', 'UserPromptSubmit'])(
    'one that its turn limit cuts off stays, as a failure: %s',
    async (event) => {
      const id = event === 'PostToolUse' ? 'a9dfd3cba755efbbd' : 'a509d9ff7685d4855';
      const box = await replayed(started(id), `claude-${event}-turn-limit`);
      expect(await box.tasks()).toMatchObject([
        { open: true, status_detected: 'failure', cause: 'turn_limit' },
      ]);
    },
  );

  test('a failure that names nobody is not pinned on one of two', async () => {
    const box = await replayed(started('a'), started('b'), 'claude-PostToolUseFailure', [
      'claude-StopFailure-subagent',
      { agent_id: 'b', error: 'rate_limit' },
    ]);
    expect(await box.tasks()).toMatchObject([
      { task_id: 'claude-b', failure: { kind: 'transient' } },
      { status_detected: 'pending' },
    ]);
  });

  test("a session's end leaves its subagents in the briefing, and those of others alone", async () => {
    const others = ['claude-SubagentStart', { agent_id: 'others', session_id: 'two' }];
    const box = await replayed(
      started('running'),
      started(BACKGROUND),
      others,
      'claude-SubagentStop-background',
      'claude-SessionEnd',
    );
    expect((await box.tasks()).map(({ task_id, group }) => `${task_id} ${group}`)).toEqual([
      `claude-${BACKGROUND} awaiting_adjudication`,
      'claude-running failed_or_crashed',
      'claude-others pending',
    ]);
  });

  test('/clear does not end a subagent', async () => {
    expect(
      await (await replayed(started('a'), ['claude-SessionEnd', { reason: 'clear' }])).tasks(),
    ).toMatchObject([{ crash: false }]);
  });

  test('one that is resumed is in its next attempt, and one that is stopped is cancelled', async () => {
    const { prompt } = JSON.parse(payload('claude-UserPromptSubmit-task-completed'));
    const box = await replayed(
      started(BACKGROUND),
      'claude-SubagentStop-background',
      'claude-UserPromptSubmit-task-completed',
      started(BACKGROUND),
    );
    expect(await box.tasks()).toMatchObject([{ attempt: 2, status_detected: 'pending', open: true }]);
    await box.say('claude-UserPromptSubmit', { prompt: prompt.replace('completed', 'killed') });
    expect(await box.tasks()).toMatchObject([{ close_status: 'cancelled' }]);
  });

  test('what is no subagent is no task', async () => {
    const steps = [
      'SubagentStop-compaction',
      'UserPromptSubmit-task-completed',
      'TaskCompleted',
      'PreToolUse',
      'PostToolUseFailure',
    ];
    expect(await (await replayed(...steps.map((name) => `claude-${name}`), started('../x'))).tasks()).toEqual(
      [],
    );
  });
});

describe('Codex', () => {
  const launch = ['codex-PostToolUse', 'codex-SubagentStart', 'codex-UserPromptSubmit-subagent'];

  test.each(['codex-Stop', 'codex-UserPromptSubmit'])(
    "a finished subagent closes itself at its parent's %s",
    async (event) => {
      const box = await replayed('codex-SessionStart', ...launch, event);
      expect(await box.tasks()).toMatchObject([
        { agent: 'codex/default', title: 'CHILD_PROMPT', open: true },
      ]);
      await box.say('codex-SubagentStop');
      expect(await box.say(event)).toBe('');
      expect(await box.tasks()).toMatchObject([{ close_status: 'done' }]);
    },
  );

  test('one that never reports has crashed when its session ends', async () => {
    expect(await (await replayed(...launch, 'codex-Stop', 'codex-SessionEnd')).tasks()).toMatchObject([
      { open: true, crash: true },
    ]);
  });
});

test('hooks.subagents turns it off', async () => {
  const box = await replayed();
  box.write('watcher.config.json', '{"hooks":{"subagents":false}}');
  for (const event of ['claude-SubagentStart', 'claude-PostToolUse', 'codex-PostToolUse'])
    await box.say(event);
  expect(await box.tasks()).toEqual([]);
});
