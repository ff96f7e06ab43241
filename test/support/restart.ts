import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { orUndefined } from '../../src/system/debug.js';
import { processTable } from '../../src/system/processes/process-table.js';

/** Signals a `run` that the test has started and all under it, the workers first, as a restart may. */
export async function restart(run: ChildProcess, signal: NodeJS.Signals = 'SIGKILL') {
  if (!run.kill('SIGSTOP')) return;
  const exited = once(run, 'exit');
  const all = processTable().all();
  const family = new Set([run.pid]);
  for (const parent of family) for (const each of all) if (each.parent === parent) family.add(each.pid);
  for (const pid of [...family].slice(1)) {
    orUndefined(() => process.kill(-pid, signal));
    orUndefined(() => process.kill(pid, signal));
  }
  run.kill(signal);
  run.kill('SIGCONT');
  await exited;
}
