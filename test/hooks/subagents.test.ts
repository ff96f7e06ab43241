import { describe, expect, test } from 'vitest';
import { hooked, payload } from '../support/hooks.js';

const FOREGROUND = 'ad93841a60954bdc8';
const BACKGROUND = 'ace2ef4b8ecd3c093';
const FAILING = 'abddb0dd8c2ce7f6e';

/** Each step is a payload's name, or its name and the fields to change. */
function replayed(...steps) {
  const box = hooked();
  for (const step of steps) box.say(...[step].flat());
  return { ...box, tasks: () => box.json(['status', '--all']).tasks };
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
    const box = replayed('claude-SubagentStart', 'claude-SubagentStop', 'claude-PostToolUse');
    expect(box.tasks()).toMatchObject([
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
    (...launch) => {
      const box = replayed('claude-SessionStart', ...launch, 'claude-SubagentStop-background');
      expect(box.tasks()).toMatchObject([
        { ...described, open: true, status_detected: 'ready_for_adjudication' },
      ]);
      expect([box.say('claude-Stop'), box.say('claude-FileChanged')]).toEqual(['', '']);
      for (let times = 0; times < 2; times++)
        expect(box.say('claude-UserPromptSubmit-task-completed')).toBe('');
      expect(box.tasks()).toMatchObject([{ close_status: 'done' }]);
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
  ])('one that fails %s stays in the briefing', (_name, ...steps) => {
    const box = replayed(...steps, 'claude-SessionEnd');
    expect(box.tasks()).toMatchObject([
      {
        ...described,
        open: true,
        status_detected: 'failure',
        crash: false,
        failure: { reason: expect.stringContaining('400 mock failure') },
      },
    ]);
    expect(box.idsIn('claude-SessionStart', { session_id: 'next' })).toEqual([`claude-${FAILING}`]);
  });

  test('a failure that names nobody is not pinned on one of two', () => {
    const box = replayed(started('a'), started('b'), 'claude-PostToolUseFailure', [
      'claude-StopFailure-subagent',
      { agent_id: 'b', error: 'rate_limit' },
    ]);
    expect(box.tasks()).toMatchObject([
      { task_id: 'claude-b', failure: { kind: 'transient' } },
      { status_detected: 'pending' },
    ]);
  });

  test("a session's end leaves its subagents in the briefing, and those of others alone", () => {
    const others = ['claude-SubagentStart', { agent_id: 'others', session_id: 'two' }];
    const box = replayed(
      started('running'),
      started(BACKGROUND),
      others,
      'claude-SubagentStop-background',
      'claude-SessionEnd',
    );
    expect(box.tasks().map(({ task_id, group }) => `${task_id} ${group}`)).toEqual([
      `claude-${BACKGROUND} awaiting_adjudication`,
      'claude-running failed_or_crashed',
      'claude-others pending',
    ]);
  });

  test('/clear does not end a subagent', () => {
    expect(replayed(started('a'), ['claude-SessionEnd', { reason: 'clear' }]).tasks()).toMatchObject([
      { crash: false },
    ]);
  });

  test('one that is resumed is in its next attempt, and one that is stopped is cancelled', () => {
    const { prompt } = JSON.parse(payload('claude-UserPromptSubmit-task-completed'));
    const box = replayed(
      started(BACKGROUND),
      'claude-SubagentStop-background',
      'claude-UserPromptSubmit-task-completed',
      started(BACKGROUND),
    );
    expect(box.tasks()).toMatchObject([{ attempt: 2, status_detected: 'pending', open: true }]);
    box.say('claude-UserPromptSubmit', { prompt: prompt.replace('completed', 'killed') });
    expect(box.tasks()).toMatchObject([{ close_status: 'cancelled' }]);
  });

  test('what is no subagent is no task', () => {
    const steps = [
      'SubagentStop-compaction',
      'UserPromptSubmit-task-completed',
      'TaskCompleted',
      'PreToolUse',
      'PostToolUseFailure',
    ];
    expect(replayed(...steps.map((name) => `claude-${name}`), started('../x')).tasks()).toEqual([]);
  });
});

describe('Codex', () => {
  const launch = ['codex-PostToolUse', 'codex-SubagentStart', 'codex-UserPromptSubmit-subagent'];

  test.each(['codex-Stop', 'codex-UserPromptSubmit'])(
    "a finished subagent closes itself at its parent's %s",
    (event) => {
      const box = replayed('codex-SessionStart', ...launch, event);
      expect(box.tasks()).toMatchObject([{ agent: 'codex/default', title: 'CHILD_PROMPT', open: true }]);
      box.say('codex-SubagentStop');
      expect(box.say(event)).toBe('');
      expect(box.tasks()).toMatchObject([{ close_status: 'done' }]);
    },
  );

  test('one that never reports has crashed when its session ends', () => {
    expect(replayed(...launch, 'codex-Stop', 'codex-SessionEnd').tasks()).toMatchObject([
      { open: true, crash: true },
    ]);
  });
});

test('hooks.subagents turns it off', () => {
  const box = replayed();
  box.write('watcher.config.json', '{"hooks":{"subagents":false}}');
  for (const event of ['claude-SubagentStart', 'claude-PostToolUse', 'codex-PostToolUse']) box.say(event);
  expect(box.tasks()).toEqual([]);
});
