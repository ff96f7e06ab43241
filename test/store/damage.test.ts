import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/app/ledger/ledger.js';
import { encodeLines } from '../../src/store/format/line.js';
import { jsonlStore } from '../../src/store/jsonl/jsonl-store.js';
import { LEDGER, sandbox } from '../support/sandbox.js';
import { dispatches, readToEnd } from './contract.js';

const NEWLINE = 0x0a;

/** One append for each group of ids. Nothing in it is random, so a failure repeats. */
function ledgerOf(...appends: string[][]) {
  let headSeq = 0;
  const lines = appends.map((ids) => {
    const events = dispatches(headSeq, ...ids).map((event) => ({ ...event, event_id: `e${event.seq}` }));
    headSeq += ids.length;
    return encodeLines(events, `w${headSeq}`, 'whole');
  });
  return Buffer.from(lines.join(''));
}

const lineAt = (content: Buffer, offset: number) =>
  content.subarray(0, offset).filter((byte) => byte === NEWLINE).length + 1;
const offsetsOf = (content: Buffer, ...lines: number[]) =>
  [...content.keys()].filter((offset) => lines.includes(lineAt(content, offset)));

function flipped(content: Buffer, ...flips: (readonly [offset: number, mask: number])[]) {
  const copy = Buffer.from(content);
  for (const [offset, mask] of flips) copy[offset] = content[offset] ^ mask;
  return copy;
}

/** What a new reader finds once a task has been added to this content. */
async function afterNextWrite(box: ReturnType<typeof sandbox>, content: Buffer) {
  box.write(LEDGER, content);
  const store = jsonlStore(box.path(LEDGER));
  const next = { type: 'dispatch', at: '2026-01-05T10:00:00.000Z', task_id: 'next', attempt: 1 } as const;
  await new Ledger(store, () => {}).update(() => [next]);
  const cursor = store.cursor();
  const ids = (await readToEnd(cursor)).map(({ task_id }) => task_id);
  return { ids, named: cursor.damage().map(({ line }) => line) };
}

test('a last record cut at any byte is named by doctor, costs no other, and is set aside by the next', async () => {
  const box = sandbox();
  const whole = ledgerOf(['a'], ['b'], ['작업']);
  // With no byte of the record there is nothing to name, and without only its newline it is whole.
  for (const cut of offsetsOf(whole, 3).slice(1, -1)) {
    const watcher = await box.open();
    const openIds = async () => (await watcher.status()).tasks.map(({ task_id }) => task_id).sort();
    box.write(LEDGER, whole);
    expect(await openIds()).toEqual(['a', 'b', '작업']);

    box.write(LEDGER, whole.subarray(0, cut));
    expect(await openIds(), `cut at ${cut}`).toEqual(['a', 'b']);
    expect((await watcher.doctor()).warnings, `cut at ${cut}`).toEqual([
      expect.stringMatching(/^ledger line 3 is an unfinished write/),
    ]);
    await watcher.record({ task_id: 'next' });
    expect(await openIds(), `cut at ${cut}`).toEqual(['a', 'b', 'next']);
    expect(await watcher.doctor(), `cut at ${cut}`).toMatchObject({ ok: true, warnings: [] });
  }
});

test.each([
  ['a line of its own', ledgerOf(['a'], ['b'], ['작업'], ['d'], ['e'])],
  ['the middle line of a batch', ledgerOf(['a'], ['b', '작업', 'd'], ['e'])],
])('any flipped bit in %s is named, and costs no other line', async (_name, whole) => {
  const box = sandbox();
  for (const offset of offsetsOf(whole, 3)) {
    for (let bit = 0; bit < 8; bit++) {
      const { ids, named } = await afterNextWrite(box, flipped(whole, [offset, 1 << bit]));
      const where = `bit ${bit} of byte ${offset}`;
      // A newline that turns into other white space leaves both of its lines as they were written.
      const isHarmless = whole[offset] === NEWLINE && String.fromCharCode(NEWLINE ^ (1 << bit)).trim() === '';
      if (isHarmless) expect(ids, where).toContain('작업');
      else expect(named, where).toContain(3);
      expect([...ids.slice(0, 2), ...ids.slice(-3)], where).toEqual(['a', 'b', 'd', 'e', 'next']);
    }
  }
});

test('of bytes changed in several lines each line is named, and the untouched lines count', async () => {
  const box = sandbox();
  const ids = ['t1', 't2', 't3', 't4', 't5', 't6', 't7', 't8'];
  const whole = ledgerOf(...ids.map((id) => [id]));
  // A newline that comes or goes moves the numbers of the later lines; the test above has those.
  const flip = fc
    .tuple(fc.constantFrom(...offsetsOf(whole, 2, 3, 4, 5, 6, 7)), fc.integer({ min: 1, max: 255 }))
    .filter(([offset, mask]) => whole[offset] !== NEWLINE && (whole[offset] ^ mask) !== NEWLINE);

  await fc.assert(
    fc.asyncProperty(fc.array(flip, { minLength: 1, maxLength: 6 }), async (flips) => {
      const hit = new Set(flips.map(([offset]) => lineAt(whole, offset)));
      const found = await afterNextWrite(box, flipped(whole, ...flips));
      expect(new Set(found.named)).toEqual(hit);
      const untouched = [...ids.filter((_, index) => !hit.has(index + 1)), 'next'];
      expect(found.ids).toEqual(expect.arrayContaining(untouched));
    }),
  );
});
