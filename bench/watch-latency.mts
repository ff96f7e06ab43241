// From writing a marker to reading its line from `watcher watch --json`, with 1,000 open tasks.
// Each marker is also timed through a bare `fs.watch` process, which is the least that this machine can do.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { openWatcher } from '../src/index.js';
import { machine, percentile, rounded, target } from './figures.mjs';

const OPEN_TASKS = 1000;
const SAMPLES = 400;
const TARGET_P95_MS = 50;
/** Pauses of varied length, so that markers fall in every phase of the sweep. */
const pauseMs = (sample: number): number => 5 + ((sample * 37) % 60);

const BARE_WATCHER = `
  const print = (value) => console.log(JSON.stringify(value));
  require('fs').watch(process.argv[1], (_, name) => print({ task_id: name.replace('.done', '') }));
  print({ type: 'ready' });`;

interface Listener {
  child: ChildProcessByStdio<null, Readable, null>;
  /** Resolves with the time at which the task is reported. */
  heardOf(taskId: string): Promise<number>;
}

async function listen(args: string[]): Promise<Listener> {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'], timeout: 300_000 });
  const waiting = new Map<string, (atMs: number) => void>();
  const lines = createInterface({ input: child.stdout });
  lines.on('line', (line) => waiting.get(JSON.parse(line).task_id)?.(performance.now()));
  await once(lines, 'line');
  return { child, heardOf: (taskId) => new Promise((heard) => waiting.set(taskId, heard)) };
}

const workspace = mkdtempSync(join(tmpdir(), 'watcher-bench-'));
const events = join(workspace, 'ledger', 'events');
const watcher = await openWatcher({ workspace });
for (let task = 0; task < OPEN_TASKS; task++) await watcher.record({ task_id: `t${task}`, agent: 'worker' });

const ours = await listen([resolve('bin/watcher.js'), '-C', workspace, 'watch', '--json']);
const bare = await listen(['-e', BARE_WATCHER, events]);
const latencies = { ours: [] as number[], bare: [] as number[] };
try {
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(pauseMs(sample));
    const heard = Promise.all([ours.heardOf(`t${sample}`), bare.heardOf(`t${sample}`)]);
    const startMs = performance.now();
    writeFileSync(join(events, `t${sample}.done`), '');
    const [oursMs, bareMs] = await heard;
    latencies.ours.push(oursMs - startMs);
    latencies.bare.push(bareMs - startMs);
  }
} finally {
  await Promise.all([ours, bare].map(({ child }) => child.kill() && once(child, 'exit')));
  rmSync(workspace, { recursive: true });
}

console.log(`${OPEN_TASKS} open tasks, ${SAMPLES} markers; ${machine()}`);
const rows = Object.entries({ median: 0.5, p95: 0.95, max: 1 }).map(([name, share]) => {
  const [oursMs, bareMs] = [percentile(latencies.ours, share), percentile(latencies.bare, share)];
  return [
    name,
    { 'watch (ms)': rounded(oursMs), 'bare fs.watch (ms)': rounded(bareMs), ratio: rounded(oursMs / bareMs) },
  ];
});
console.table(Object.fromEntries(rows));
target(`${TARGET_P95_MS} ms at the 95th percentile`, percentile(latencies.ours, 0.95) <= TARGET_P95_MS);
