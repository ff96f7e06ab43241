import { expect, test } from 'vitest';
import { Readings } from '../../src/web/readings.js';
import { activity } from '../../src/web/views/activity.js';
import { NO_FILTERS, readFilters, writeFilters } from '../../src/web/views/filters.js';
import { overview } from '../../src/web/views/overview.js';
import { recentAttempts } from '../../src/web/views/recent.js';
import { DAY, fleet, HOUR } from '../support/fleet.js';
import { collect, jsonl, LEDGER } from '../support/sandbox.js';

async function charts(box, minutes: number, { last = 100, ...query } = {}) {
  const recent = recentAttempts(await collect(box.watcher.log({ last })));
  const nowMs = box.at(minutes).getTime();
  return activity(await box.watcher.status(), recent, { ...NO_FILTERS, nowMs, zoneOffsetMs: 0, ...query });
}

const total = ({ outcomes }, result: string) => outcomes.reduce((sum, column) => sum + column[result], 0);

test('filters survive the address, and a value that means nothing is the default', () => {
  const filters = { ...NO_FILTERS, show: 'stalled', q: '보고서 & a=b', range: '7d', page: 3 };
  expect(readFilters(Object.fromEntries(new URLSearchParams(writeFilters(filters))))).toEqual(filters);
  expect(readFilters({ show: 'any', range: 'constructor', page: '-4' })).toEqual(NO_FILTERS);
});

test('each attempt is one outcome, and an amended close counts as amended', async () => {
  const box = await fleet();
  await box.failed('t1', 0, { agent: 'codex' });
  await box.ended('t1', 10, 'done');
  await box.failed('t2', 20, { agent: 'claude' });
  await box.close('t2', 30, 'essence_pass', { note: 'sound after all' });
  await box.ended('t3', 40, 'cancelled', { agent: 'claude' });
  const totals = (view) => ['succeeded', 'failed', 'other'].map((result) => total(view, result));
  expect(totals(await charts(box, HOUR))).toEqual([2, 1, 1]);
  expect(totals(await charts(box, HOUR, { agent: 'CODEX' }))).toEqual([1, 1, 0]);
  expect(totals(await charts(box, 2 * DAY))).toEqual([0, 0, 0]);
  expect(totals(await charts(box, 2 * DAY, { range: '7d' }))).toEqual([2, 1, 1]);
});

test('the charts say when they do not reach back to the start of the ledger', async () => {
  const box = await fleet();
  for (const n of [0, 1, 2]) await box.ended(`t${n}`, n * 10, 'done');
  expect((await charts(box, HOUR)).window).toBeNull();
  const partial = await charts(box, HOUR, { last: 3 });
  expect([partial.window, total(partial, 'succeeded')]).toEqual([{ events: 3, sinceMs: +box.at(10) }, 1]);
});

test('the recent attempts follow a ledger that grows, and one that is replaced', async () => {
  const [box, other] = [await fleet(), await fleet()];
  const readings = new Readings(box.watcher);
  const ids = async () => (await readings.recent()).attempts.map(({ task_id }) => task_id);
  await box.record('t1', 0);
  expect(await ids()).toEqual([]);
  await box.close('t1', 1, 'done');
  await box.ended('t2', 2, 'done');
  expect(await ids()).toEqual(['t1', 't2']);
  for (const id of ['u1', 'u2', 'u3']) await other.ended(id, 0, 'done');
  box.write(LEDGER, other.read(LEDGER));
  expect(await ids()).toEqual(['u1', 'u2', 'u3']);
});

test('attempts that overlap get rows of their own, and those without room are counted', async () => {
  const box = await fleet();
  await box.ended('early', 0, 'done', { agent: 'codex' });
  for (let n = 0; n < 8; n++) await box.record(`t${n}`, 2 * HOUR, { agent: 'codex' });
  const { lanes, omitted } = (await charts(box, 3 * HOUR)).timeline;
  expect(lanes).toMatchObject([{ agent: 'codex', total: 9 }]);
  expect([lanes[0].bars.map(({ row }) => row), omitted]).toEqual([[0, 0, 1, 2, 3, 4, 5], 2]);
});

test('a long group is previewed among others and paged alone, up to its last page', async () => {
  const box = await fleet();
  const lines = Array.from({ length: 120 }, (_, n) => ({ task_id: `t${n}`, status: 'pending' }));
  box.write('tasks.jsonl', jsonl(...lines));
  await box.watcher.import(box.path('tasks.jsonl'));
  const sources = { workspace: box.root, isEmpty: false, status: await box.watcher.status() };
  const shown = (filters: object) =>
    overview(sources, { ...NO_FILTERS, ...filters }).sections.map(
      ({ skipped, rows, total }) => `${skipped}+${rows.length} of ${total}`,
    );
  expect(shown({})).toEqual([]);
  expect(shown({ show: 'open' })).toEqual(['0+5 of 120']);
  expect(shown({ show: 'pending', page: 2 })).toEqual(['50+50 of 120']);
  expect(shown({ show: 'pending', page: 9 })).toEqual(['100+20 of 120']);
  expect(shown({ show: 'pending', q: 'T11' })).toEqual(['0+11 of 11']);
});
