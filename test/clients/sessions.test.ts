import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { LAUNCHER } from '../support/sandbox.js';
import { project } from './harness.js';

const SHELL_CALL = {
  claude: (command: string) => ({ name: 'Bash', input: { command } }),
  codex: (cmd: string) => ({ name: 'exec_command', input: { cmd } }),
};
const MAY_RUN = { claude: ['--allowedTools', 'Bash'], codex: ['-s', 'danger-full-access'] };

test.each(['claude', 'codex'] as const)(
  'of two sessions of %s, only the one that dispatched is held',
  async (client) => {
    let other: string[];
    const box = await project(client, async (heard) => {
      const turn = box.heard.length;
      if (turn === 1) return { tool: SHELL_CALL[client](`'${process.execPath}' '${LAUNCHER}' record t1`) };
      // The second session runs from start to end while the first is in its turn, and the task finishes meanwhile.
      if (turn === 2) other = await box.headless().then(() => box.heard.slice(2));
      if (turn === 3 && heard.includes('GO')) box.marker('t1.done');
      return undefined;
    });
    expect((await box.headless(...MAY_RUN[client])).code).toBe(0);
    expect(box.tasks()).toMatchObject([{ owner: expect.stringMatching(`^${client}/`) }]);
    expect(other).toEqual([expect.stringContaining('1 pending')]);
    expect(box.heard.slice(3)).toEqual([expect.stringContaining('read ledger/events/t1.done')]);
  },
);

test('under `run --tty`, Claude Code asks at a permission prompt, and delivers at the end of each turn', async () => {
  let endTurn = () => {};
  const box = await project('claude', async (heard) => {
    if (heard.includes('"GO"')) return { tool: SHELL_CALL.claude('touch made') };
    if (heard.includes('AGAIN')) await new Promise<void>((resolve) => (endTurn = resolve));
    return undefined;
  });
  const task = () => box.tasks()[0];
  const session = box.interactive(
    [LAUNCHER, 'run', 't1', '--tty', '--'],
    ['--permission-mode', 'default', 'GO'],
  );
  await expect.poll(session.screen).toContain('Do you want to proceed?');
  await expect.poll(task).toMatchObject({ group: 'needs_answer', question: 'May it use Bash? touch made' });
  await sleep(4000);
  expect(task().group).toBe('needs_answer');
  session.press('Enter');
  await expect.poll(task).toMatchObject({ group: 'awaiting_adjudication', summary: 'THE ANSWER' });
  await session.say('AGAIN');
  await expect.poll(() => box.heard.at(-1)).toContain('AGAIN');
  expect(task()).toMatchObject({ group: 'pending', attempt: 1 });
  endTurn();
  await expect.poll(task).toMatchObject({ group: 'awaiting_adjudication' });
  await session.say('/exit');
  await expect.poll(task).toMatchObject({ status_detected: 'done', crash: false });
  expect(box.heard.join()).not.toContain('watcher: ');
});

test.each(['claude', 'codex'] as const)(
  '%s, started by hand in the worktree of a failed task, is its worker',
  async (client) => {
    const box = await project(client, undefined, 'user');
    box.git('init', '-b', 'main');
    box.git('commit', '--allow-empty', '-m', 'first');
    box.write('watcher.config.json', '{"worktrees_dir": "trees"}');
    box.run(['run', 't1', '--worktree', '--', 'false']);
    await box.shell(`cd trees/t1 && ${box.headlessLine}`);
    expect(box.heard).toEqual([expect.not.stringContaining('watcher: ')]);
    expect(box.tasks()).toMatchObject([
      { attempt: 2, group: 'awaiting_adjudication', summary: 'THE ANSWER' },
    ]);
  },
);

test('under `run --tty`, Codex asks at a permission prompt too', async () => {
  const input = { cmd: 'touch made', sandbox_permissions: 'require_escalated', justification: 'To make it' };
  const box = await project('codex', (heard) =>
    heard.includes('"GO"') ? { tool: { name: 'exec_command', input } } : undefined,
  );
  const task = () => box.tasks()[0];
  const session = box.interactive([LAUNCHER, 'run', 't1', '--tty', '--'], ['-a', 'on-request']);
  await expect.poll(session.screen).toContain('2. Trust all and continue');
  await sleep(1000);
  session.press('Down');
  session.press('Enter');
  await expect.poll(session.screen).toContain('Ask Codex');
  await session.say('GO');
  await expect
    .poll(task)
    .toMatchObject({ group: 'needs_answer', question: expect.stringContaining('touch made') });
  await sleep(4000);
  expect(task().group).toBe('needs_answer');
  session.press('Enter');
  await expect.poll(task).toMatchObject({ group: 'awaiting_adjudication', summary: 'THE ANSWER' });
});
