import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/sandbox.js';
import { project } from './harness.js';

test('the work of Claude Code in a worktree is briefed, accepted, listed as unmerged, merged and cleaned', async () => {
  const worktrees = temporaryFolder();
  const steps = [
    { name: 'Write', input: { file_path: `${worktrees}/t1/answer.txt`, content: '42\n' } },
    { name: 'Bash', input: { command: 'git add answer.txt && git commit -qm answer' } },
  ];
  const box = await project('claude', () => ({ tool: steps.shift() }));
  box.write(
    'watcher.config.json',
    JSON.stringify({ worktrees_dir: worktrees, gate: { check: 'grep -q 42 answer.txt' } }),
  );
  await box.shell(
    'git init -q -b main; git config user.name test; git config user.email test@example.com; git add -A; git commit -qm first',
  );

  expect((await box.underRun('t1', ['--worktree'], ['--allowedTools', 'Write,Bash'])).code).toBe(0);
  await box.headless();
  expect(box.heard.join()).toContain('task/t1: 1 commit, 1 file +1 -0');
  expect(box.json(['adjudicate', 't1'])).toMatchObject({ verdict: 'done', close_status: 'done' });
  expect(box.json(['status']).unmerged).toMatchObject([{ task_id: 't1', next_command: 'watcher land t1' }]);

  await box.shell('git merge -q --squash task/t1; git commit -qm answer');
  expect(box.json(['adjudicate', '--all']).merged).toEqual(['t1']);
  expect(box.json(['clean']).removed).toMatchObject([{ kind: 'worktree' }, { kind: 'branch' }]);
  expect(existsSync(`${worktrees}/t1`)).toBe(false);
});
