import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { stateOfProcess } from '../../src/system/processes/process.js';
import { LAUNCHER, sandbox } from './sandbox.js';

export const DELIVER = 'echo {} > "$WATCHER_RESULT"';
/** Waits for a file, and ends by itself if the test has gone. */
export const until = (file = 'go') =>
  `while [ ! -e ${file} ] && [ -d "$WATCHER_WORKSPACE/ledger" ]; do sleep 0.05; done`;
export const WATCHER = `"${process.execPath}" "${LAUNCHER}"`;

export function steered() {
  const box = sandbox();
  const exists = (file: string) => existsSync(box.path(file));
  return {
    ...box,
    exists,
    status: (id = 't1') => box.json(['status', id]).tasks[0],
    sh: (script: string, ...flags: string[]) => box.run(['run', 't1', ...flags, '--', 'sh', '-c', script]),
    /** The process id that a script has written to this file. */
    async pidIn(file: string) {
      await expect.poll(() => exists(file) && box.read(file).endsWith('\n')).toBe(true);
      return Number(box.read(file));
    },
  };
}

export const lives = (pid: number) => stateOfProcess({ pid }) === 'alive';
