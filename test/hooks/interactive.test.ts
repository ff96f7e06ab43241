import { utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hookedInProcess } from '../support/hooks-in-process.js';
import { minutesAgo } from '../support/sandbox.js';

const PROMPT = {
  hook_event_name: 'PermissionRequest',
  tool_name: 'Bash',
  tool_input: { command: 'rm -r build' },
};

describe('under `run --tty`', () => {
  async function session() {
    const box = hookedInProcess();
    await (await box.open()).record({ task_id: 't1', pid: process.pid, expect: ['out.md'] });
    const env = { WATCHER_TASK_ID: 't1', WATCHER_TTY: 't1', WATCHER_ATTEMPT: '1' };
    const taskAfter = async (name: string, fields = {}, more = {}) => {
      expect(await box.say(name, fields, { env: { ...env, ...more } })).toBe('');
      return box.task('t1');
    };
    await taskAfter('claude-SessionStart');
    await taskAfter('claude-UserPromptSubmit');
    return { ...box, taskAfter };
  }

  test('a permission prompt is a question, the end of a turn a result, and a new prompt is pending', async () => {
    const { taskAfter, open } = await session();
    expect(await taskAfter('claude-Stop', PROMPT)).toMatchObject({
      group: 'needs_answer',
      question: 'May it use Bash? rm -r build',
      next_action: 'inspect',
      worker_session: 'one',
    });
    await expect((await open()).answer('t1', 'yes')).rejects.toThrow('in its own terminal');
    for (const message of ['First.', 'Second.']) {
      expect(await taskAfter('claude-Stop', { last_assistant_message: message })).toMatchObject({
        group: 'awaiting_adjudication',
        summary: message,
      });
      expect(await taskAfter('claude-UserPromptSubmit')).toMatchObject({
        group: 'pending',
        attempt: 1,
        pid: process.pid,
      });
    }
    expect(await taskAfter('claude-Stop', { last_assistant_message: 'Which?' })).toMatchObject({
      question: 'Which?',
    });
    expect(await taskAfter('claude-UserPromptSubmit')).toMatchObject({ group: 'pending' });
  });

  test('the question is over once the transcript grows', async () => {
    const box = await session();
    box.write('transcript');
    const asking = await box.taskAfter('claude-Stop', { ...PROMPT, transcript_path: box.path('transcript') });
    utimesSync(box.path('transcript'), minutesAgo(-1), minutesAgo(-1));
    expect([asking.group, (await box.task('t1')).group]).toEqual(['needs_answer', 'pending']);
  });

  test('an API error is a failure with its cause', async () => {
    const { taskAfter } = await session();
    const error = { hook_event_name: 'StopFailure', error: 'authentication_failed' };
    expect(await taskAfter('claude-Stop', error)).toMatchObject({
      status_detected: 'failure',
      cause: 'auth',
    });
  });

  test.each([
    ['a client that the worker has started', { session_id: 'child' }, {}],
    ['a subagent', { agent_id: 'child' }, {}],
    ['a headless worker', {}, { WATCHER_TTY: '' }],
  ])('%s does not report', async (_, fields, env) => {
    const { taskAfter } = await session();
    expect((await taskAfter('claude-Stop', fields, env)).group).toBe('pending');
  });

  test('a cleared session goes on', async () => {
    const { taskAfter } = await session();
    await taskAfter('claude-SessionEnd', { reason: 'clear' });
    await taskAfter('claude-SessionStart', { session_id: 'two', source: 'clear' });
    expect(await taskAfter('claude-Stop', { session_id: 'two' })).toMatchObject({
      detected: true,
      worker_session: 'two',
    });
  });
});

describe('a session in the worktree of a task', () => {
  async function worktree(command: string) {
    const box = hookedInProcess();
    box.git('init', '-b', 'main');
    box.git('commit', '--allow-empty', '-m', 'first');
    box.write('watcher.config.json', '{"worktrees_dir": "trees"}');
    box.run(['run', 't1', '--worktree', '--', command]);
    return { ...box, there: { cwd: box.path('trees/t1') } };
  }

  test.each(['claude', 'codex', 'gemini'])(
    'that has failed is its next worker, once it is prompted: %s',
    async (client) => {
      const { say, task, there } = await worktree('false');
      const [prompt, stop] =
        client === 'gemini' ? ['BeforeAgent', 'AfterAgent'] : ['UserPromptSubmit', 'Stop'];
      expect(await say(`${client}-SessionStart`, there)).toBe('');
      expect(await task('t1')).toMatchObject({ attempt: 1, group: 'failed_or_crashed' });
      expect(await say(`${client}-${prompt}`, there)).toBe('');
      expect(await task('t1')).toMatchObject({ attempt: 2, group: 'pending', worker_session: 'one' });
      expect(await say('claude-SessionStart', { ...there, session_id: 'two' })).toContain('- t1 ');
      await say(`${client}-${stop}`, { ...there, last_assistant_message: 'Fixed.' });
      expect(await task('t1')).toMatchObject({ group: 'awaiting_adjudication', summary: 'Fixed.' });
    },
  );

  test('has crashed if it ends in the middle of a turn, and not if it was never prompted', async () => {
    const { say, task, there, open } = await worktree('false');
    await (await open()).reopen('t1');
    for (const name of ['SessionStart', 'SessionEnd']) await say(`claude-${name}`, there);
    expect((await task('t1')).crash).toBe(false);
    for (const name of ['SessionStart', 'UserPromptSubmit', 'SessionEnd'])
      await say(`claude-${name}`, { ...there, session_id: 'two' });
    expect(await task('t1')).toMatchObject({ attempt: 2, crash: true, cause: 'killed' });
  });

  test('gives way to a later `run`', async () => {
    const { say, task, there, open, run } = await worktree('false');
    await (await open()).reopen('t1');
    for (const name of ['SessionStart', 'SessionEnd']) await say(`claude-${name}`, there);
    run(['run', 't1', '--', 'true']);
    expect(await task('t1')).toMatchObject({ attempt: 2, worker_session: null });
  });

  test('is briefed if the task is delivered', async () => {
    const { idsIn, there } = await worktree('true');
    expect(await idsIn('claude-SessionStart', there)).toEqual(['t1']);
  });

  test('is briefed if it has only changed to that folder', async () => {
    const { idsIn, there, root } = await worktree('false');
    expect(await idsIn('claude-UserPromptSubmit', there)).toEqual(['t1']);
    expect(await idsIn('claude-SessionStart', there, { env: { CLAUDE_PROJECT_DIR: root } })).toEqual(['t1']);
  });
});
