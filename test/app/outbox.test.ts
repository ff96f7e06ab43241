import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeHistory } from '../../bench/history.mjs';
import { collect, LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

const OUTBOX = 'ledger/.local/outbox';

/** A workspace whose ledger was out of reach when these were recorded. */
async function withKept(...requests: { task_id: string; expect?: string[] }[]) {
  const box = sandbox();
  const watcher = await box.open();
  box.write(`${LEDGER}/in a folder`);
  for (const request of requests) {
    expect(await watcher.record({ ...request, at: minutesAgo(1), best_effort: true })).toMatchObject({
      kept: true,
    });
  }
  box.remove(LEDGER);
  return { ...box, watcher, files: () => readdirSync(box.path(OUTBOX)).map((name) => `${OUTBOX}/${name}`) };
}

test('a kept record counts once although its file outlives the delivery, and owns what its worker wrote meanwhile', async () => {
  const box = await withKept({ task_id: 't1', expect: ['out.md'] });
  const [file] = box.files();
  const content = box.read(file);
  box.write('out.md', 'The work.');
  expect((await box.watcher.status()).tasks).toMatchObject([{ status_detected: 'ready_for_adjudication' }]);
  box.write(file, content);
  expect(await collect(box.watcher.log())).toHaveLength(1);
  expect(box.files()).toEqual([]);
});

test('what cannot be delivered stays, is named, and holds up nothing', async () => {
  const box = await withKept({ task_id: 't1' }, { task_id: 'T1' }, { task_id: 't2' }, { task_id: 't3' });
  const other = box.files()[2];
  box.write(other, box.read(other).replace('"jsonl"', '"db/default"'));
  box.write(`${OUTBOX}/0.json`, '{');
  const { tasks, warnings } = await box.watcher.status();
  expect(tasks.map(({ task_id }) => task_id)).toEqual(['t1', 't3']);
  expect(warnings).toEqual([
    expect.stringContaining('0.json cannot be read as a record'),
    expect.stringMatching(/"T1" stays in .*would share the marker/),
    expect.stringContaining('1 record for another ledger, db/default'),
  ]);
  expect(box.files()).toHaveLength(3);
});

test('a record that runs out of time while the cache is rebuilt is kept', async () => {
  const box = sandbox();
  writeHistory(box.root, { events: 20_000, open: 0 });
  const watcher = await box.open();
  let nowMs = Date.now();
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => (nowMs += 500));
  onTestFinished(() => clock.mockRestore());
  expect(await watcher.record({ task_id: 'late', best_effort: true })).toMatchObject({
    kept: true,
    warnings: [expect.stringContaining('being rebuilt')],
  });
  clock.mockRestore();
  expect((await watcher.status()).tasks).toMatchObject([{ task_id: 'late' }]);
});
