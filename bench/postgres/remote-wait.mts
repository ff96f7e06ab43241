// From a marker on one host to the exit of `watcher wait` on another, by way of the first one's `watcher watch`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ThrowawayServer } from '../../test/support/postgres-server.js';
import { percentile, rounded, target } from '../figures.mjs';
import { LAUNCHER, openWatcher, workspaceOn } from './workspace.mjs';

const OPEN_TASKS = 1000;
const SAMPLES = 100;
/** So that the wait is asleep, and is not just making its first read. */
const SETTLE_MS = 100;

export async function remoteWait(server: ThrowawayServer): Promise<void> {
  const database = await server.newDatabase();
  const [here, there] = [
    workspaceOn(server, server.url(database)),
    workspaceOn(server, server.url(database)),
  ];
  const watcher = await openWatcher({ workspace: here });
  for (let task = 0; task < OPEN_TASKS; task++) await watcher.record({ task_id: `t${task}`, host: 'there' });
  await watcher.dispose();

  const start = (workspace: string, host: string, ...args: string[]) =>
    spawn(process.execPath, [LAUNCHER, '-C', workspace, ...args], {
      env: { ...process.env, WATCHER_HOST: host, PGAPPNAME: args.join(' ') },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
  const watch = start(there, 'there', 'watch', '--json');
  const client = await server.connect(database);
  const listening = `select from pg_stat_activity where application_name = $1 and query like 'listen%'`;
  const samples: number[] = [];
  try {
    await once(watch.stdout, 'data');
    for (let task = 0; task < SAMPLES; task++) {
      const wait = start(here, 'here', 'wait', `t${task}`);
      const exited = once(wait, 'exit');
      while (wait.exitCode === null && !(await client.query(listening, [`wait t${task}`])).rowCount)
        await sleep(20);
      await sleep(SETTLE_MS);
      const startMs = performance.now();
      writeFileSync(join(there, 'ledger', 'events', `t${task}.done`), '');
      const [code] = await exited;
      if (code !== 0) throw new Error(`wait exited with ${code}`);
      samples.push(performance.now() - startMs);
    }
  } finally {
    watch.kill();
    await Promise.all([once(watch, 'exit'), client.end()]);
  }
  console.log(
    `\nFrom a marker to the exit of a remote wait, in ms: ${SAMPLES} markers, ${OPEN_TASKS} open tasks`,
  );
  console.table([{ median: rounded(percentile(samples, 0.5)), p95: rounded(percentile(samples, 0.95)) }]);
  target('a remote wait within 200 ms at the 95th percentile', percentile(samples, 0.95) <= 200);
}
