import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { payload } from '../support/hooks.js';
import { hookedInProcess } from '../support/hooks-in-process.js';
import { LAUNCHER, sandbox } from '../support/sandbox.js';

const [SETTINGS, PLUGIN] = [{ flags: ['--wired'] }, { flags: ['--wired', '--plugin'] }];

test.each([
  ['the settings', SETTINGS, PLUGIN],
  ['the plugin', PLUGIN, SETTINGS],
])('with %s first, each start briefs once and a subagent is recorded once', async (_, first, second) => {
  const box = hookedInProcess();
  const watcher = await box.open();
  await watcher.record({ task_id: 't1' });
  for (const order of [
    [first, second],
    [second, first],
  ]) {
    const heard = [];
    for (const caller of order) heard.push(...(await box.idsIn('claude-SessionStart', {}, caller)));
    expect(heard).toEqual(['t1']);
  }
  for (const caller of [first, second]) await box.hook('claude-SubagentStart', {}, caller);
  expect((await watcher.status()).tasks.map(({ attempt }) => attempt)).toEqual([1, 1]);
});

test('a resumed session is briefed by the plugin after the hooks were uninstalled', async ({
  onTestFinished,
}) => {
  const box = hookedInProcess();
  await (await box.open()).record({ task_id: 't1' });
  await box.hook('claude-SessionStart', {}, SETTINGS);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await box.idsIn('claude-SessionStart', {}, PLUGIN)).toEqual(['t1']);
});

test("the plugin's hook finds the project's installation, and says so if there is none", () => {
  const box = sandbox();
  box.run(['record', 't1']);
  const { command } = JSON.parse(readFileSync('plugin/hooks/claude.json', 'utf8')).hooks.SessionStart[0]
    .hooks[0];
  mkdirSync(box.path('only-node'));
  symlinkSync(process.execPath, box.path('only-node/node'));
  const call = () =>
    spawnSync('/bin/sh', ['-c', command], {
      cwd: box.root,
      env: { ...box.env, PATH: box.path('only-node') },
      input: payload('claude-SessionStart', { cwd: box.root }),
      encoding: 'utf8',
    });
  expect(JSON.parse(call().stdout).systemMessage).toContain('Install the npm package delegation-watcher');

  const link = box.path('node_modules/.bin/watcher');
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(LAUNCHER, link);
  expect(JSON.parse(call().stdout).hookSpecificOutput.additionalContext).toContain('- t1 ');
});
