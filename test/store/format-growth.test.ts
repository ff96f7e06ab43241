import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/app/ledger/ledger.js';
import { encodeLines } from '../../src/store/format/line.js';
import { jsonlStore } from '../../src/store/jsonl/jsonl-store.js';
import { LEDGER, sandbox } from '../support/sandbox.js';
import { dispatches } from './contract.js';

const fixture = (name: string) => JSON.parse(readFileSync(`test/fixtures/${name}.json`, 'utf8'));

test('an intact line with an unknown value stops every command, and is not written over', () => {
  const box = sandbox();
  const [first, second] = dispatches(0, 't1', 't1');
  const lines = encodeLines([first, { ...second, type: 'close', status: 'parked' }], 'w', 'each');
  box.write(LEDGER, lines);
  for (const args of [['status'], ['record', 't2'], ['doctor', '--repair']]) {
    const { code, stdout } = box.run([...args, '--json']);
    expect([code, JSON.parse(stdout).error.code]).toEqual([4, 'newer_format']);
  }
  expect(box.read(LEDGER)).toBe(lines);
});

test('an event that fails the schema is never written', async () => {
  const box = sandbox();
  const ledger = new Ledger(jsonlStore(box.path('ledger.jsonl')), () => {});
  const invalid = { type: 'dispatch', at: 'noon', task_id: 't1', attempt: 1 };
  await expect(ledger.update(() => [invalid])).rejects.toThrow(/not written.*at:/);
  expect((await ledger.read()).headSeq).toBe(0);
});

test('a dispatch with no stored key has the series that the first release gave it', async () => {
  const box = sandbox();
  const keys = Object.entries(fixture('title-keys-v1'));
  const events = dispatches(0, ...keys.map((_, n) => `t${n}`)).map((event, n) => ({
    ...event,
    v: 1,
    title: keys[n][0],
  }));
  box.write(LEDGER, encodeLines(events, 'w', 'each'));
  const { tasks } = await (await box.open()).status();
  expect(tasks.map(({ title, series_key }) => [title, series_key])).toEqual(
    keys.map(([title, key], n) => [title, key || `t${n}`]),
  );
});

test('a dispatch stores its key, and that key outranks any rule', async () => {
  const box = sandbox();
  const [event] = dispatches(0, 'earlier');
  box.write(
    LEDGER,
    encodeLines([{ ...event, title: 'Build digest', title_key: 'by-another-rule' }], 'w', 'each'),
  );
  const watcher = await box.open();
  expect((await watcher.reopen('earlier')).tasks).toMatchObject([{ series_key: 'by-another-rule' }]);
  expect((await watcher.record({ task_id: 't1', title: 'Retry: build digest' })).events).toMatchObject([
    { title_key: 'builddigest' },
  ]);
});
