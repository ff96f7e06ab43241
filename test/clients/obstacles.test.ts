import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LAUNCHER, temporaryFolder } from '../support/sandbox.js';
import { project } from './harness.js';

const [CLAUDE, CODEX, GEMINI] = ['.claude/settings.json', '.codex/hooks.json', '.gemini/settings.json'];
const [COPILOT, QWEN] = ['.github/hooks/watcher.json', '.qwen/settings.json'];
const prepend = (file: string, text: string) => (box) => box.write(file, text + box.read(file));
const set = (file: string, values: object) => (box) =>
  box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), ...values }));
const wasBriefed = (box) => box.heard.join().includes('- t1 ');

test.each([
  ['claude', 'has a comment', prepend(CLAUDE, '// mine\n')],
  ['claude', 'is not a number', set(CLAUDE, { cleanupPeriodDays: '30' })],
  [
    'claude',
    'sets disableAllHooks',
    (box) => box.write('.claude/settings.local.json', '{"disableAllHooks":true}'),
  ],
  ['gemini', 'sets hooksConfig.enabled', set(GEMINI, { hooksConfig: { enabled: false } })],
  ['gemini', 'has a byte order mark', prepend(GEMINI, '\ufeff')],
  ['codex', 'sets features.hooks', (box) => box.write('.codex/config.toml', '[features]\nhooks = false\n')],
  ['codex', 'has a byte order mark', prepend(CODEX, '\ufeff')],
  ['copilot', 'has a comment', prepend(COPILOT, '// mine\n')],
  ['copilot', 'does not trust', (box) => writeFileSync(join(box.env.HOME, '.copilot/config.json'), '{}')],
  ['qwen', 'sets disableAllHooks', set(QWEN, { disableAllHooks: true })],
])('%s gets no briefing, and `doctor` says: %s', async (client, cause, spoil) => {
  const box = await project(client);
  box.run(['record', 't1']);
  spoil(box);
  await box.headless();
  expect(wasBriefed(box)).toBe(false);
  const { warnings, last_called } = await box.doctor();
  expect(warnings).toContainEqual(expect.stringContaining(cause));
  expect(last_called).toEqual({});
});

test('after `claude --bare`, `doctor` says that it never called, and names the flag', async () => {
  const box = await project('claude');
  box.run(['record', 't1']);
  await box.headless('--bare');
  expect(wasBriefed(box)).toBe(false);
  expect(box.run(['doctor']).stdout).toMatch(/never called here.*--bare/);
  await box.headless();
  expect(box.run(['doctor']).stdout).toMatch(/^ {11}last called \d+s ago/m);
});

test('under GitHub Actions, Gemini CLI is briefed, or `doctor` names the variable that it withholds', async () => {
  const box = await project('gemini');
  box.run(['record', 't1']);
  await box.shell(`GITHUB_SHA=abc ${box.headlessLine}`);
  expect(wasBriefed(box)).toBe(true);
  expect(box.run(['doctor'], { env: { GITHUB_SHA: 'abc', WATCHER_WORKSPACE: box.root } }).stderr).toContain(
    'keeps WATCHER_WORKSPACE from its hooks',
  );
});

describe('in a worktree, which has no node_modules', () => {
  async function withLocalInstall(client, { commits = true } = {}) {
    const box = await project(client);
    box.run(['hook', 'uninstall', '--client', client]);
    box.git('init');
    box.write('.gitignore', 'node_modules\n');
    box.git('add', '.gitignore');
    mkdirSync(box.path('node_modules/.bin'), { recursive: true });
    symlinkSync(LAUNCHER, box.path('node_modules/.bin/watcher'));
    box.run(['hook', 'install', '--client', client]);
    if (commits) box.git('add', '.');
    box.git('commit', '-m', 'Start');
    box.run(['record', 't1']);
    return box;
  }

  test.each(['claude', 'codex', 'gemini', 'copilot', 'qwen', 'opencode', 'pi'])(
    '%s is briefed',
    async (client) => {
      const box = await withLocalInstall(client);
      box.git('worktree', 'add', 'second');
      await box.shell(box.headlessLine, box.path('second'));
      expect(wasBriefed(box)).toBe(true);
      expect((await box.doctor(box.path('second'))).clients).toMatchObject([
        { command_works: true, obstacles: [] },
      ]);
    },
  );

  test('`claude --worktree` is briefed', async () => {
    const box = await withLocalInstall('claude');
    await box.headless('--worktree', 'second');
    expect(box.git('worktree', 'list')).toContain('second');
    expect(wasBriefed(box)).toBe(true);
  });

  test('Codex needs a .codex folder there, which `doctor` says and `hook install` makes', async () => {
    const box = await withLocalInstall('codex', { commits: false });
    const second = join(temporaryFolder(), 'second');
    box.git('worktree', 'add', second);
    await box.shell(box.headlessLine, second);
    expect(wasBriefed(box)).toBe(false);
    expect((await box.doctor(second)).warnings).toEqual([expect.stringContaining('has no .codex folder')]);
    box.run(['hook', 'install', '--client', 'codex'], { cwd: second });
    await box.shell(box.headlessLine, second);
    expect(wasBriefed(box)).toBe(true);
  });
});
