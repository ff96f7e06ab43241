import { expect, onTestFinished, test, vi } from 'vitest';
import { ownSession } from '../../src/clients/own-session.js';
import { hookedInProcess } from '../support/hooks-in-process.js';
import { minutesAgo } from '../support/sandbox.js';

const [A, B] = [{ session_id: 'a' }, { session_id: 'b' }];

/** Two sessions, of which A has dispatched a task that has just finished. */
async function twoSessions(finishedAt = new Date()) {
  const box = hookedInProcess();
  const watcher = await box.open();
  for (const session of [A, B]) await box.hook('claude-SessionStart', session);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('CLAUDE_CODE_SESSION_ID', 'a');
  await watcher.record({ task_id: 't1', at: minutesAgo(30) });
  vi.unstubAllEnvs();
  box.marker('t1.done', '', finishedAt);
  return { ...box, watcher };
}

test('only the session that dispatched is held, woken or told at a prompt', async () => {
  const box = await twoSessions();
  expect((await box.task('t1')).owner).toBe('claude/a');
  expect(await box.idsIn('claude-Stop', B)).toEqual([]);
  expect(await box.idsIn('claude-UserPromptSubmit', B)).toEqual([]);
  expect((await box.hook('claude-FileChanged', B)).code).toBe(0);
  expect((await box.hook('claude-FileChanged', A)).code).toBe(2);
  expect(await box.idsIn('claude-Stop', A)).toEqual(['t1']);
});

test('every session has it at its start', async () => {
  const box = await twoSessions();
  expect(await box.say('codex-SessionStart', B)).toMatch(/- t1 \(.*, another session's\)/);
  expect(await box.say('claude-SessionStart', A)).toMatch(/- t1 \(no agent, \w+ old\)/);
});

test('any session is held once the owner has ended, but not if that was resumed', async () => {
  const box = await twoSessions();
  await box.hook('claude-SessionEnd', A);
  expect(await box.idsIn('claude-Stop', B)).toEqual(['t1']);
  await box.hook('claude-SessionStart', A);
  expect(await box.idsIn('claude-Stop', { session_id: 'c' })).toEqual([]);
});

test.each([
  [9, false, []],
  [11, false, ['t1']],
  [11, true, []],
])(
  'after %i minutes, with the news taken: %s, another session hears of %j',
  async (minutes, isTaken, ids) => {
    const box = await twoSessions(minutesAgo(minutes));
    if (isTaken) await box.hook('claude-Stop', A);
    expect(await box.idsIn('claude-Stop', B)).toEqual(ids);
  },
);

test('each new question wakes the owner', async () => {
  const box = await twoSessions();
  box.remove('ledger/events/t1.done');
  for (const question of ['A?', 'B?']) {
    await box.watcher.ask(question, { task_id: 't1', no_wait: true });
    expect(await box.hook('claude-FileChanged', A)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('t1 (waiting for an answer)'),
    });
    expect(await box.say('claude-Stop', A)).toContain(`asks "${question}"`);
    expect(await box.say('claude-Stop', B)).toBe('');
  }
});

test.each([
  [{ CODEX_THREAD_ID: 'x' }, 'codex/x'],
  [{ CODEX_THREAD_ID: '' }, undefined],
  [{ CODEX_THREAD_ID: 'x', CLAUDE_CODE_SESSION_ID: 'y' }, undefined],
  [{ CODEX_THREAD_ID: 'x', WATCHER_TASK_ID: 't0' }, undefined],
])('with %j the owner is %s', (env, owner) => {
  expect(ownSession(env)).toBe(owner);
});
