import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/sandbox.js';
import { project } from './harness.js';

describe("in Codex's default sandbox", () => {
  /** `ask` has the agent run a command, and returns what that printed. */
  async function sandboxed() {
    let cmd: string;
    const box = await project('codex', (heard) =>
      heard.includes('"GO"')
        ? { tool: { name: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } } }
        : undefined,
    );
    box.putOnPath();
    box.git('init');
    box.git('commit', '--allow-empty', '-m', 'Start');
    const second = join(temporaryFolder(), 'second');
    box.git('worktree', 'add', second);
    const ask = async (command: string, cwd?: string, flags = '') => {
      cmd = command;
      // The test's folders are in /tmp, all of which is writable by default.
      await box.shell(`${box.headlessLine} -c sandbox_workspace_write.exclude_slash_tmp=true ${flags}`, cwd);
      return JSON.parse(box.heard.at(-1))[0].output;
    };
    return { ...box, second, ask };
  }

  test.each([
    ['watcher run t1 --detach -- sh -c "sleep 2"', 'root'],
    ['watcher run t1 --worktree -- true', 'root'],
    ['watcher run t1 -- true', 'second'],
  ])('`%s` in the %s checkout is refused, with a rule that makes it work', async (command, where) => {
    const box = await sandboxed();
    const [, rule, file] = (await box.ask(command, box[where])).match(/Codex's sandbox.*`(.*)` in ~\/(\S+)/);
    expect(box.tasks()).toEqual([]);
    mkdirSync(join(box.env.HOME, file, '..'), { recursive: true });
    writeFileSync(join(box.env.HOME, file), rule);
    await box.ask(command, box[where]);
    await expect.poll(() => existsSync(box.path('ledger/events/t1.done'))).toBe(true);
  });

  test("with the manual's folders, a worktree can commit and record", async () => {
    const box = await sandboxed();
    const flags = ['ledger', '.git', '.git/worktrees/second'].map(
      (folder) => `--add-dir '${box.path(folder)}'`,
    );
    const commit = 'git -c user.name=test -c user.email=test@example.com commit --allow-empty -m Work';
    expect(await box.ask(`${commit} && watcher record t1`, box.second, flags.join(' '))).toContain(
      'recorded t1',
    );
  });
});

test('a subagent of the newer kind has its name for a title', async () => {
  const input = { task_name: 'fix_login', message: 'CHILD PROMPT', fork_turns: 'none' };
  const box = await project('codex', async (heard) => {
    if (heard.includes('"GO"')) return { tool: { namespace: 'collaboration', name: 'spawn_agent', input } };
    return heard.includes('CHILD PROMPT') ? { text: 'CHILD RESULT' } : sleep(3000, undefined);
  });
  await box.headless('-m', 'gpt-6.2-sol');
  expect(box.tasks()).toMatchObject([{ agent: 'codex/default', title: 'fix login', close_status: 'done' }]);
});
