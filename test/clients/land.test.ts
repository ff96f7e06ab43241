import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/sandbox.js';
import { project } from './harness.js';

test('of two Claude Code workers on one line, one lands, and the other settles the conflict in its session', async () => {
  let command: string | undefined;
  const box = await project('claude', () => {
    const tool = command ? { name: 'Bash', input: { command } } : undefined;
    command = undefined;
    return { tool };
  });
  box.putOnPath();
  box.write('greeting.txt', 'hi\n');
  const gate = { check: 'test $(wc -l < greeting.txt) = 1' };
  box.write('watcher.config.json', JSON.stringify({ worktrees_dir: temporaryFolder(), gate }));
  await box.shell(
    'git init -q -b main; git config user.name test; git config user.email test@example.com; git add -A; git commit -qm first',
  );
  for (const word of ['hello', 'world']) {
    command = `echo ${word} > greeting.txt && git commit -qam ${word}`;
    expect((await box.underRun(word, ['--worktree', '--verify'], ['--allowedTools', 'Bash'])).code).toBe(0);
  }
  const sessionOf = () => box.json(['status', 'world']).tasks[0].worker_session;
  const session = sessionOf();

  expect(JSON.parse((await box.shell('watcher land --json')).stdout)).toMatchObject({
    landed: [{ task_id: 'hello' }],
    left: [{ task_id: 'world', reason: 'conflict', next_command: 'watcher retry world' }],
  });

  const before = box.heard.length;
  command = 'git merge main; echo hello world > greeting.txt && git commit -qam both';
  expect((await box.shell('watcher retry world')).code).toBe(0);
  expect(box.heard[before]).toMatch(/conflicts with main.*greeting\.txt.*git merge main/s);
  expect(box.requests[before]).toContain('git commit -qam world');
  expect(sessionOf()).toBe(session);

  expect((await box.shell('watcher land')).code).toBe(0);
  expect(box.read('greeting.txt')).toBe('hello world\n');
  expect(box.tasks()).toMatchObject(Array(2).fill({ close_status: 'merged', verified: true }));
});
