import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { collect, jsonl, sandbox } from '../support/sandbox.js';

const openFiles = () => readdirSync('/proc/self/fd').length;
const inotifyWatches = (pid: number) =>
  readdirSync(`/proc/${pid}/fdinfo`).flatMap((fd) => {
    try {
      return readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8').match(/^inotify /gm) ?? [];
    } catch {
      return [];
    }
  }).length;

describe.runIf(process.platform === 'linux')('what a long-lived process holds', () => {
  async function growthOver(rounds: number, work: (round: number) => Promise<unknown>) {
    await work(0);
    const before = openFiles();
    for (let round = 1; round <= rounds; round++) await work(round);
    return openFiles() - before;
  }

  test('opening and disposing of a watcher leaves no file open', async () => {
    const box = sandbox();
    const growth = await growthOver(100, async (round) => {
      const watcher = await openWatcher({ workspace: box.root });
      await watcher.record({ task_id: `t${round}` });
      await watcher.close(`t${round}`, { status: 'cancelled' });
      await watcher.dispose();
    });
    expect(growth).toBeLessThanOrEqual(0);
  });

  test('nor do the calls that read the whole history, or a cache that is deleted', async () => {
    const box = sandbox();
    const watcher = await box.open();
    const growth = await growthOver(10, async (round) => {
      await watcher.import([jsonl({ task_id: `t${round}`, status: 'done' })]);
      await Promise.all([watcher.stats(), watcher.replay(), watcher.doctor(), watcher.status({ all: true })]);
      await collect(watcher.log(`t${round}`));
      for await (const _ready of watcher.watch({ poll: true })) break;
      box.remove('ledger/.cache');
    });
    expect(growth).toBeLessThanOrEqual(0);
  });

  test("watch's notifications follow the open tasks", async () => {
    const box = sandbox();
    const watcher = await box.open();
    await watcher.record({ task_id: 'stays' });
    const watch = box.start(['watch', '--json']);
    await expect.poll(watch.lines).toEqual([{ type: 'ready' }]);
    const atRest = inotifyWatches(watch.child.pid);
    const ids = Array.from({ length: 50 }, (_, n) => `t${n}`);
    for (const id of ids) {
      box.write(`${id}/other`);
      await watcher.record({ task_id: id, expect: [`${id}/out.md`] });
    }
    await expect.poll(() => inotifyWatches(watch.child.pid)).toBe(atRest + ids.length);
    await watcher.close(ids, { status: 'cancelled' });
    await expect.poll(() => inotifyWatches(watch.child.pid)).toBe(atRest);
  });
});
