import { expect, onTestFinished, test } from 'vitest';
import { openInspector } from '../../src/open-inspector.js';
import { Readings } from '../../src/web/readings.js';
import { activity } from '../../src/web/views/activity.js';
import { lengthOf, NO_FILTERS, readFilters, writeFilters } from '../../src/web/views/filters.js';
import { overview } from '../../src/web/views/overview.js';
import { DAY, fleet } from '../support/fleet.js';
import { jsonl, LEDGER } from '../support/sandbox.js';

async function inspectorOf(box) {
  const inspector = await openInspector({ workspace: box.root });
  onTestFinished(() => inspector.dispose());
  return inspector;
}

async function charts(box, query = {}) {
  const inspector = await inspectorOf(box);
  const asked = { ...NO_FILTERS, range: '30d', nowMs: Date.now(), zoneOffsetMs: 0, ...query };
  return activity(await inspector.period(lengthOf(asked.range), ''), asked);
}

const total = ({ outcomes }, result: string) => outcomes.reduce((sum, column) => sum + column[result], 0);

test('filters survive the address, and a value that means nothing is the default', () => {
  const filters = { ...NO_FILTERS, show: 'stalled', q: '보고서 & a=b', range: '7d', page: 3 };
  expect(readFilters(Object.fromEntries(new URLSearchParams(writeFilters(filters))))).toEqual(filters);
  expect(readFilters({ show: 'any', range: 'constructor', page: '-4' })).toEqual(NO_FILTERS);
});

test('each attempt is one outcome, and an amended close counts as amended', async () => {
  const box = await fleet();
  await box.failed('t1', 2 * DAY, { agent: 'codex' });
  await box.ended('t1', 3 * DAY, 'done');
  await box.failed('t2', 4 * DAY, { agent: 'claude' });
  await box.close('t2', 5 * DAY, 'essence_pass', { note: 'sound after all' });
  await box.ended('t3', 28 * DAY, 'cancelled', { agent: 'claude' });
  const totals = (view) => ['succeeded', 'failed', 'other'].map((result) => total(view, result));
  expect(totals(await charts(box))).toEqual([2, 1, 1]);
  expect(totals(await charts(box, { agent: 'CODEX' }))).toEqual([1, 1, 0]);
  expect(totals(await charts(box, { range: '7d' }))).toEqual([0, 0, 1]);
});

test('the recent attempts follow a ledger that grows, and one that is replaced', async () => {
  const [box, other] = [await fleet(), await fleet()];
  const readings = new Readings({ watcher: box.watcher, inspector: await inspectorOf(box) });
  const ids = async () => (await readings.recent()).closed.map(({ task_id }) => task_id).sort();
  await box.record('t1', 0);
  expect(await ids()).toEqual([]);
  await box.close('t1', 1, 'done');
  await box.ended('t2', 2, 'done');
  expect(await ids()).toEqual(['t1', 't2']);
  for (const id of ['u1', 'u2', 'u3']) await other.ended(id, 0, 'done');
  box.write(LEDGER, other.read(LEDGER));
  expect(await ids()).toEqual(['u1', 'u2', 'u3']);
});

test('attempts that overlap get rows of their own, and those without room are piled up, failures last', async () => {
  const box = await fleet();
  await box.ended('early', 2 * DAY, 'done', { agent: 'codex' });
  await box.failed('failed', 9 * DAY, { agent: 'codex' });
  for (let n = 0; n < 7; n++) await box.ended(`t${n}`, 9 * DAY, 'done', { agent: 'codex' });
  const [{ timeline }] = (await charts(box)).lanes;
  expect(timeline.bars.map(({ row }) => row)).toEqual([0, 0, 1, 2, 3, 4]);
  expect([timeline.bars[1].id, timeline.piles]).toMatchObject(['failed', [{ total: 3, failed: 0 }]]);
});

test('a long group is previewed among others and paged alone, up to its last page', async () => {
  const box = await fleet();
  const lines = Array.from({ length: 120 }, (_, n) => ({ task_id: `t${n}`, status: 'pending' }));
  box.write('tasks.jsonl', jsonl(...lines));
  await box.watcher.import(box.path('tasks.jsonl'));
  const sources = {
    workspace: box.root,
    status: await box.watcher.status(),
    refusals: { refused: [], warnings: [] },
    closed: [],
    lookUp: async () => [],
  };
  const shown = async (filters: object) =>
    (await overview(sources, { ...NO_FILTERS, ...filters })).sections.map(
      ({ skipped, rows, total }) => `${skipped}+${rows.length} of ${total}`,
    );
  expect(await shown({ show: 'open' })).toEqual(['0+5 of 120']);
  expect(await shown({ show: 'pending', page: 2 })).toEqual(['50+50 of 120']);
  expect(await shown({ show: 'pending', page: 9 })).toEqual(['100+20 of 120']);
  expect(await shown({ show: 'pending', q: 'T11' })).toEqual(['0+11 of 11']);

  // The task that was searched for by its id is the last of the last list.
  box.marker('t10.done');
  const status = await box.watcher.status();
  const { sections } = await overview(
    { ...sources, status: { ...status, tasks: status.tasks.toReversed() } },
    { ...NO_FILTERS, show: 'all', q: 'T1' },
  );
  expect(sections[0].rows[0].id).toBe('t1');
});
