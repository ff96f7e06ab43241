import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { restart } from '../support/restart.js';
import { LAUNCHER } from '../support/sandbox.js';
import { project } from './harness.js';

const TOOLS = {
  claude: { name: 'Bash', input: { command: 'echo HALF-WAY' } },
  codex: { name: 'exec_command', input: { cmd: 'echo HALF-WAY' } },
};
const COMMANDS = {
  claude: 'claude -p {prompt} --output-format stream-json --verbose --allowedTools=Bash',
  codex: 'codex exec --json --skip-git-repo-check --dangerously-bypass-hook-trust {prompt}',
};

test.each([
  ['claude', 'SIGKILL'],
  ['claude', 'SIGTERM'],
  ['codex', 'SIGKILL'],
  ['codex', 'SIGTERM'],
] as const)('%s, ended by %s in mid-task, goes on in its own session', async (client, signal) => {
  const box = await project(client, () => {
    if (box.heard.length === 1) return { tool: TOOLS[client] };
    // The model is still thinking when the machine goes down.
    if (box.heard.length === 2) return new Promise(() => {});
  });
  box.putOnPath();
  box.write('list', 't1 Mend the abacus');
  const run = box.begin(process.execPath, [
    LAUNCHER,
    'run',
    '--from',
    'list',
    '--',
    ...COMMANDS[client].split(' '),
  ]);
  await expect.poll(() => box.heard.length).toBe(2);
  await sleep(1000); // It saves its session a moment after each step.
  await restart(run.child, signal);
  const [{ cause, worker_session }] = box.tasks();
  expect([cause, worker_session]).toEqual(['interrupted', expect.any(String)]);

  expect((await box.shell('watcher resume')).code).toBe(0);
  expect(box.requests.at(-1)).toMatch(/Mend the abacus.*HALF-WAY.*interrupted/s);
  expect(box.tasks()).toMatchObject([{ status_detected: 'done', worker_session }]);
});
