import { expect, test } from 'vitest';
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
      if (turn === 1) return { tool: SHELL_CALL[client]('watcher record t1') };
      // The second session runs from start to end while the first is in its turn, and the task finishes meanwhile.
      if (turn === 2) other = await box.headless().then(() => box.heard.slice(2));
      if (turn === 3 && heard.includes('GO')) box.marker('t1.done');
      return undefined;
    });
    box.putOnPath();
    expect((await box.headless(...MAY_RUN[client])).code).toBe(0);
    expect(box.tasks()).toMatchObject([{ owner: expect.stringMatching(`^${client}/`) }]);
    expect(other).toEqual([expect.stringContaining('1 pending')]);
    expect(box.heard.slice(3)).toEqual([expect.stringContaining('read ledger/events/t1.done')]);
  },
);
