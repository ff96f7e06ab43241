import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { encodeLines } from '../../src/store/format/line.js';
import { jsonlStore } from '../../src/store/jsonl/jsonl-store.js';
import { sandbox, temporaryFolder } from '../support/sandbox.js';
import { dispatches, readToEnd, storeContract } from './contract.js';

/** Real files, with a way to step in between two calls. */
function spyOnFs(name: keyof typeof fs) {
  const spy = vi.spyOn(fs, name);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

function storeWith(content?: string | Buffer) {
  const path = join(temporaryFolder(), 'ledger.jsonl');
  if (content !== undefined) fs.writeFileSync(path, content);
  const store = jsonlStore(path);
  const look = async () => {
    const cursor = store.cursor();
    const events = await readToEnd(cursor);
    const ids = events.flatMap((event) => event.task_id ?? []).join(' ');
    return { cursor, events, ids, damage: cursor.damage().map(({ kind, line }) => `${kind} ${line}`) };
  };
  const add = async (id: string) => {
    for (let tries = 0; tries < 3; tries++) {
      const { cursor, events } = await look();
      if (await cursor.append(dispatches(events.at(-1)?.seq ?? 0, id), 'whole')) return;
    }
    throw new Error('the append never won');
  };
  return { path, store, look, add };
}

const written = (afterSeq: number, ids: string, mode = 'whole') =>
  encodeLines(dispatches(afterSeq, ...ids.split(' ')), `write-${ids}`, mode).split(/(?<=\n)/);

const [a, b, c, d] = [written(0, 'a'), written(1, 'b'), written(2, 'c'), written(3, 'd')].flat();
const [batchB, batchC] = written(1, 'b c');
const [eachB, eachC] = written(1, 'b c', 'each');

storeContract(
  () => storeWith().store,
  async ({ location }) => fs.readdirSync(`${location}.lock/held`).length > 0,
);

describe('which lines count', () => {
  test.each([
    ['a BOM', `\ufeff${a}${b}`, 'a b', []],
    ['CRLF', (a + b).replaceAll('\n', '\r\n'), 'a b', []],
    ['blank lines and trailing spaces', `\n${a}  \n\n${b.trim()} \t\n `, 'a b', []],
    ['no final newline', a + b.trim(), 'a b', []],
    ['no newline between two', a.trim() + b, 'a b', []],
    ['CR alone', (a + b).replaceAll('\n', '\r'), 'a b', []],
    ['a torn tail behind a line with no newline', a.trim() + b.slice(0, 40), 'a', []],
    ['a torn tail', a + b.slice(0, 40), 'a', []],
    ['a tail that no write began', `${a}\0\0\0`, 'a', ['unreadable 2']],
    ['garbage', `${a}garbage\nnull\n[]\n${b}`, 'a b', ['unreadable 2', 'unreadable 3', 'unreadable 4']],
    ['a garbled line', `${a}${b.slice(0, 40)}\n${c}`, 'a c', ['unreadable 2']],
    ['a deleted line', a + c, 'a c', ['missing 2']],
    ['a copied line', a + b + a + c, 'a b c', ['duplicate 3']],
    ['a losing line', a + b + written(1, 'x')[0] + c, 'a b c', ['duplicate 3']],
    [
      'a losing write whose later lines would fit',
      a + b + written(1, 'x y', 'each').join(''),
      'a b',
      ['duplicate 3', 'duplicate 4'],
    ],
    ['a copied line inside a write', a + eachB + eachB + eachC, 'a b c', ['duplicate 3']],
    ['a write behind a torn one', a + b.slice(0, 40) + batchB + batchC, 'a b c', ['unreadable 2']],
    ['an edited field', a + b.replace('"b"', '"x"') + c, 'a x c', ['altered 2']],
    ['a damaged seq', a + b.replace('"seq":2', '"seq":9') + c, 'a c', ['unreadable 2']],
    ['a damaged type', a + b.replace('dispatch', 'dispatcg') + c, 'a c', ['unreadable 2']],
    ['a damaged version', a + b.replace('"v":2', '"v":3') + c, 'a c', ['unreadable 2']],
    ['a checksum that has lost its name', a + b.replace('"crc"', '"brc"') + c, 'a b c', ['altered 2']],
    ['half a batch', a + batchB, 'a', []],
    ['half a batch, then another write', a + batchB + written(1, 'x')[0], 'a x', ['unfinished 2']],
    ['a batch whose end was lost later', `${a}${batchB}garbage\n${d}`, 'a b d', ['unreadable 3']],
    ['a batch with an edited token', a + batchB.replace('write-', 'wr1te-') + batchC, 'a b c', ['altered 2']],
    ['a line past the limit', `${a}{"x":"${'x'.repeat(3 << 20)}"}\n${b}`, 'a b', ['unreadable 2']],
    ['an unterminated line past the limit', a + 'x'.repeat(3 << 20), 'a', ['unreadable 2']],
  ])('%s', async (_name, content, ids, damage) => {
    const { path, look, add } = storeWith(content);
    expect(await look()).toMatchObject({ ids, damage });
    await add('next');
    expect(await look()).toMatchObject({ ids: `${ids} next`, damage });
    expect(fs.readFileSync(path, 'utf8').startsWith(content)).toBe(true);
  });

  test.each([
    [
      'version',
      encodeLines([{ ...dispatches(1, 'b')[0], v: 3 }], 'w', 'whole'),
      /line 2 has format version 3.*upgrade/,
    ],
    ['version with a checksum of another kind', '{"v":3,"seq":2,"crc":"other"}\n', /format version 3/],
    [
      'event type',
      encodeLines([{ ...dispatches(1, 'b')[0], type: 'later' }], 'w', 'whole'),
      /event type "later"/,
    ],
    [
      'enum value',
      encodeLines([{ ...dispatches(1, 'b')[0], type: 'close', status: 'parked' }], 'w', 'whole'),
      /line 2 .*status/,
    ],
    [
      'type of a field',
      encodeLines([{ ...dispatches(1, 'b')[0], agent: { name: 'x' } }], 'w', 'whole'),
      /line 2 .*agent/,
    ],
  ])('a newer %s is refused', async (_name, line, message) => {
    await expect(storeWith(a + line).look()).rejects.toMatchObject({
      code: 'newer_format',
      message: expect.stringMatching(message),
    });
  });
});

test('a batch cut at any byte counts whole or not at all, and the next write leaves a sound ledger', async () => {
  const batch = Buffer.from(written(1, '가 나').join(''));
  const { path, look, add } = storeWith();
  for (let bytes = 0; bytes <= batch.length; bytes++) {
    fs.writeFileSync(path, Buffer.concat([Buffer.from(a), batch.subarray(0, bytes)]));
    const ids = bytes >= batch.length - 1 ? 'a 가 나' : 'a';
    expect(await look(), `cut at ${bytes}`).toMatchObject({ ids, damage: [] });
    await add('next');
    expect(await look(), `cut at ${bytes}`).toMatchObject({ ids: `${ids} next`, damage: [] });
  }
});

test('a reader that meets a write at any byte ends up with all of it', async () => {
  const content = Buffer.from(a + written(1, '가 나').join(''));
  const { path, store } = storeWith('');
  const cursor = store.cursor();
  const ids = [];
  for (const byte of content) {
    fs.appendFileSync(path, Buffer.of(byte));
    ids.push(...(await readToEnd(cursor)).map((event) => event.task_id));
  }
  expect(ids).toEqual(['a', '가', '나']);
  expect(cursor.damage()).toEqual([]);
});

test.each([
  ['replaced', written(0, 'x y z').join(''), 3],
  ['cut short', a, 1],
  ['deleted', undefined, 0],
])('a reader starts again when the ledger is %s', async (_name, content, count) => {
  const { path, look } = storeWith(a + b);
  const { cursor } = await look();
  if (content === undefined) fs.rmSync(path);
  else fs.writeFileSync(path, content);
  const page = await cursor.read();
  expect(page.restarted).toBe(true);
  expect(page.events).toHaveLength(count);
});

test('a ledger can be started on a file system that cannot sync a folder', async () => {
  spyOnFs('fsyncSync').mockImplementation(() => {
    throw Object.assign(new Error('invalid argument'), { code: 'EINVAL', syscall: 'fsync' });
  });
  const { look, add } = storeWith();
  await add('a');
  expect(await look()).toMatchObject({ ids: 'a' });
});

describe('an append is not acknowledged', () => {
  const real = { writeSync: fs.writeSync };

  test('if another writer lands between its check and its write', async () => {
    const { look } = storeWith(a);
    const { cursor } = await look();
    spyOnFs('writeSync').mockImplementationOnce((fd, bytes) => {
      real.writeSync(fd, b);
      return real.writeSync(fd, bytes);
    });
    expect(await cursor.append(dispatches(1, 'late'), 'whole')).toBe(false);
    expect(await look()).toMatchObject({ ids: 'a b', damage: ['duplicate 3'] });
  });

  test('if the write comes back short', async () => {
    const { look, add } = storeWith(a);
    spyOnFs('writeSync').mockImplementationOnce((fd, bytes) => real.writeSync(fd, bytes.subarray(0, 30)));
    await expect(add('torn')).rejects.toMatchObject({ code: 'store_unavailable' });
    await add('next');
    expect(await look()).toMatchObject({ ids: 'a next', damage: [] });
  });

  test('if the sync fails', async () => {
    spyOnFs('fdatasyncSync').mockImplementationOnce(() => {
      throw new Error('EIO');
    });
    await expect(storeWith(a).add('b')).rejects.toMatchObject({ code: 'store_unavailable' });
  });
});

test('a repeat that writes nothing syncs what it relies on', () => {
  const box = sandbox();
  box.run(['record', 't1', '--key', 'k']);
  box.write('no-sync.cjs', "require('node:fs').fsyncSync = () => { throw new Error('the sync failed'); };");
  const env = { NODE_OPTIONS: '--require ./no-sync.cjs' };
  expect(box.run(['status'], { env }).code).toBe(0);
  expect(box.run(['record', 't1', '--key', 'k'], { env })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('the sync failed'),
  });
});
