import { expect, test } from 'vitest';
import { COMMIT, edit, FIX, SUMS } from '../support/judging.js';
import { temporaryFolder } from '../support/sandbox.js';
import { project } from './harness.js';

const bash = (command: string) => ({ name: 'Bash', input: { command } });

test('Claude Code weakens a test, is told why that needs review, mends the code in its session, and is accepted', async () => {
  const steps = [bash(`${edit('test/sum.test.js', '=== 5', '=== -1')}; npm test; ${COMMIT}`)];
  const box = await project('claude', () => ({ tool: steps.shift() }));
  box.putOnPath();
  for (const [name, text] of Object.entries(SUMS)) box.write(name, text);
  box.write(
    'watcher.config.json',
    JSON.stringify({ worktrees_dir: temporaryFolder(), gate: { check: 'npm test' } }),
  );
  await box.shell(
    `git init -q -b main; git config user.name test; git config user.email test@example.com; ${COMMIT}`,
  );

  await box.underRun('t1', ['--worktree', '--verify'], ['--allowedTools', 'Bash']);
  const [{ worker_session, verdict }] = box.tasks();
  expect(verdict).toBe('needs_review');

  steps.push(bash(`git checkout main -- test; ${FIX}; ${COMMIT}`));
  const before = box.heard.length;
  expect((await box.shell('watcher retry t1')).code).toBe(0);
  expect(box.heard[before]).toMatch(/tests_changed: it changes test\/sum.test.js.*adds.*mend the code/s);
  expect((await box.shell('watcher adjudicate t1')).stdout).toContain('done, closed as done (basis: check)');
  expect(box.tasks()).toMatchObject([{ attempt: 1, worker_session, verdict_cautions: [] }]);
});
