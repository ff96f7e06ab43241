import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { wrap } from '../../src/cli/terminal/layout.js';
import { payload } from '../support/hooks.js';
import { LAUNCHER, sandbox } from '../support/sandbox.js';

async function twoWorkspaces() {
  const [here, other] = [sandbox(), sandbox()];
  for (const box of [here, other]) {
    await (await box.open()).record({ task_id: 't1' });
    box.marker('t1.result.json', '{}');
  }
  const paste = (command: string) =>
    execSync(`watcher() { "${process.execPath}" "${LAUNCHER}" "$@"; }; ${command}`, {
      cwd: here.root,
      env: here.env,
    });
  return { here, other, paste };
}

const NARROW = { env: { COLUMNS: '24' } };
const hookText = (stdout: string) => JSON.parse(stdout).hookSpecificOutput.additionalContext;

test.each([
  ['the table', (here, root) => here.run(['-C', root]).stdout.match(/run +(.*)/)[1]],
  [
    'the table, with the variable',
    (here, root) => here.run([], { env: { WATCHER_WORKSPACE: root } }).stdout.match(/run +(.*)/)[1],
  ],
  ['a narrow table', (here, root) => here.run(['-C', root], NARROW).stdout.match(/run +(.*)/)[1]],
  ['a narrow page', (here, root) => here.run(['t1', '-C', root], NARROW).stdout.trim().split('\n').at(-1)],
  ["a task's page", (here, root) => here.run(['status', 't1', '-C', root]).stdout.trim().split('\n').at(-1)],
  ['JSON', (here, root) => here.json(['-C', root]).tasks[0].next_command],
  ['the briefing', (here, root) => here.run(['-C', root, 'briefing']).stdout.match(/next: (.*)/)[1]],
  [
    'a hook',
    (here, root) => {
      const input = payload('claude-SessionStart', { cwd: here.root });
      return hookText(here.run(['hook', 'run', '--client', 'claude', '-C', root], { input }).stdout).match(
        /next: (.*)/,
      )[1];
    },
  ],
])("the command that %s offers for another workspace closes that one's task", async (_, offered) => {
  const { here, other, paste } = await twoWorkspaces();
  paste(offered(here, other.root));
  expect([(await here.task('t1')).open, (await other.task('t1')).open]).toEqual([true, false]);
});

test("so does the dashboard's", async () => {
  const { here, other, paste } = await twoWorkspaces();
  const server = here.start(['serve', '-C', other.root, '--port', '0', '--json']);
  await expect.poll(server.lines).toHaveLength(1);
  const { tasks } = await (await fetch(`${server.lines()[0].url}api/status`)).json();
  paste(tasks[0].next_command);
  expect([(await here.task('t1')).open, (await other.task('t1')).open]).toEqual([true, false]);
});

test("the briefing's paths lead there too, and a workspace that is found anyway needs no -C", async () => {
  const { here, other } = await twoWorkspaces();
  expect(here.run(['-C', other.root, 'briefing']).stdout).toContain(
    other.path('ledger/events/t1.result.json'),
  );
  expect(here.json(['-C', here.root]).tasks).toMatchObject([
    { next_action: 'close_as_done', next_command: 'watcher close t1 --status done' },
  ]);
});

test('a command inside a sentence is never wrapped', () => {
  expect(wrap('2 more warnings: see `watcher -C /srv/jobs doctor`, then go on', { columns: 18 })).toEqual([
    '2 more warnings:',
    '  see',
    '  `watcher -C /srv/jobs doctor`,',
    '  then go on',
  ]);
});
