// What a list costs while 200 of its tasks wait behind four that run, and how soon a freed place is taken.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { machine, rounded, target } from './figures.mjs';
import { env, inTemporaryFolder, REPORT_USAGE, watcher } from './processes.mjs';

const [WAITING, RUNNING, FREED] = [200, 4, 5];
const [SETTLING_MS, RESTING_MS] = [10_000, 30_000];
const WORKER = 'mkfifo "$WATCHER_REPO/../$WATCHER_TASK_ID" && cat "$WATCHER_REPO/../$WATCHER_TASK_ID"';

await inTemporaryFolder(async (folder) => {
  const repo = join(folder, 'repo');
  mkdirSync(repo);
  const commit = 'git -c user.name=bench -c user.email=bench@example.com commit -q --allow-empty -m first';
  execFileSync('sh', ['-c', `git init -q && ${commit}`], { cwd: repo });
  const ids = Array.from({ length: RUNNING + WAITING }, (_, n) => `t${n}`);
  writeFileSync(join(folder, 'list'), ids.map((id) => `${id} Do the work of ${id}\n`).join(''));
  const started = async (n: number): Promise<void> => {
    while (!existsSync(join(folder, `t${n}`)) && child.exitCode === null) await sleep(5);
  };

  const beginMs = performance.now();
  const { args } = watcher(
    repo,
    'run',
    '--from',
    '../list',
    '--agent',
    'a',
    '--worktree',
    '--',
    'sh',
    '-c',
    WORKER,
  );
  const child = spawn(process.execPath, [...REPORT_USAGE, ...args], {
    cwd: repo,
    env: { ...env, XDG_STATE_HOME: join(folder, 'state') },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const reports = createInterface({ input: child.stdio[3] as Readable });
  const usage = async (): Promise<{ cpuMs: number; peakKiB: number }> => {
    child.kill('SIGUSR2');
    return JSON.parse((await once(reports, 'line'))[0]);
  };
  try {
    await started(RUNNING - 1);
    const startSeconds = (performance.now() - beginMs) / 1000;
    await sleep(SETTLING_MS);
    const before = await usage();
    await sleep(RESTING_MS);
    const after = await usage();
    const percent = (100 * (after.cpuMs - before.cpuMs)) / RESTING_MS;
    const megabytes = (after.peakKiB * 1024) / 1e6;

    let slowestMs = 0;
    for (let n = 0; n < FREED; n++) {
      const freedMs = performance.now();
      writeFileSync(join(folder, `t${n}`), '');
      await started(RUNNING + n);
      slowestMs = Math.max(slowestMs, performance.now() - freedMs);
      await sleep(1000);
    }
    console.log(
      `one process with ${WAITING} waiting and ${RUNNING} running tasks, in worktrees: started in ${rounded(startSeconds)} s, ${rounded(megabytes)} MB at most, ${rounded(percent)}% of a core at rest; the next worker ran at most ${rounded(slowestMs, 0)} ms after one ended; ${machine()}`,
    );
    target('within 150 MB', megabytes <= 150);
    target('under 2% of a core', percent < 2);
    target('a freed place is taken within a second', slowestMs <= 1000);
  } finally {
    child.kill();
    await once(child, 'close');
  }
});
