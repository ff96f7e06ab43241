// The memory that `watcher run` needs to pass on and read 500 MB of an agent client's output.
import { resolve } from 'node:path';
import { machine, rounded, target } from './figures.mjs';
import { inTemporaryFolder, peakMegabytes, run, watcher } from './processes.mjs';

const MEGABYTES = process.env.MEGABYTES ?? '500';
const SHAPES = ['lines', 'one-list', 'one-text'];

await inTemporaryFolder((workspace) => {
  console.log(`run, over ${MEGABYTES} MB of Claude Code's events; ${machine()}`);
  for (const shape of SHAPES) {
    const worker = [process.execPath, resolve('bench/programs/print-stream.cjs'), shape, MEGABYTES];
    const peak = peakMegabytes(watcher(workspace, 'run', shape, '--', ...worker));
    const [task] = JSON.parse(run(watcher(workspace, 'status', shape, '--json')).stdout).tasks;
    target(`${shape}: the answer at the end is read`, task.summary === 'Finished.');
    target(`${shape}: ${rounded(peak)} MB at the peak, under 150`, peak < 150);
  }
});
