// What `watcher watch` takes of a core while nothing happens.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { machine, rounded, target } from './figures.mjs';
import { writeHistory } from './history.mjs';
import { env, inTemporaryFolder, REPORT_USAGE, watcher } from './processes.mjs';

const [OPEN_TASKS, OLD_FILES] = [1000, 50_000];
const [SETTLING_MS, RESTING_MS] = [10_000, 30_000];

await inTemporaryFolder(async (workspace) => {
  writeHistory(workspace, { events: 2 * OLD_FILES + OPEN_TASKS, open: OPEN_TASKS });
  for (let task = 0; task < OLD_FILES; task++)
    writeFileSync(join(workspace, 'ledger', 'events', `t${task}.done`), '');
  const child = spawn(process.execPath, [...REPORT_USAGE, ...watcher(workspace, 'watch', '--json').args], {
    env,
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
  const [output, usage] = [1, 3].map((fd) => createInterface({ input: child.stdio[fd] as Readable }));
  const cpuMs = async (): Promise<number> => {
    child.kill('SIGUSR2');
    return JSON.parse((await once(usage as NodeJS.EventEmitter, 'line'))[0]).cpuMs;
  };
  try {
    await once(output as NodeJS.EventEmitter, 'line');
    await sleep(SETTLING_MS);
    const beforeMs = await cpuMs();
    await sleep(RESTING_MS);
    const percent = (100 * ((await cpuMs()) - beforeMs)) / RESTING_MS;
    console.log(
      `watch at rest, with ${OPEN_TASKS} open tasks and ${OLD_FILES} old files: ${rounded(percent)}% of a core; ${machine()}`,
    );
    target('within 5% of a core', percent <= 5);
  } finally {
    child.kill();
    await once(child, 'close');
  }
});
