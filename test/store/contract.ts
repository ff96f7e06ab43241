import { describe, expect, onTestFinished, test } from 'vitest';
import { placeEvents } from '../../src/domain/ledger/stored-events.js';
import type { Cursor, Store } from '../../src/store/store.js';
import { randomId } from '../../src/system/ids.js';

export function dispatches(afterSeq: number, ...ids: string[]) {
  const at = '2026-01-05T09:00:00.000Z';
  return placeEvents(
    ids.map((task_id) => ({ type: 'dispatch', at, task_id, attempt: 1 })),
    afterSeq,
    randomId,
  );
}

export async function readToEnd(cursor: Cursor) {
  const events = [];
  for (;;) {
    const page = await cursor.read();
    if (page.restarted) events.length = 0;
    events.push(...page.events);
    if (page.atEnd) return events;
  }
}

/** What every store must do. `emptyStore` gives one whose ledger has never been written. */
export function storeContract(emptyStore: () => Store, isLocked: (store: Store) => Promise<boolean>) {
  const atEnd = async (store: Store) => {
    const cursor = store.cursor();
    await readToEnd(cursor);
    return cursor;
  };

  describe('the store contract', () => {
    test('a ledger that was never written is empty and sound', async () => {
      const cursor = emptyStore().cursor();
      expect(await cursor.read()).toEqual({ events: [], restarted: false, atEnd: true, progress: 1 });
      expect([...cursor.damage(), ...cursor.unfinished()]).toEqual([]);
    });

    test.each(['whole', 'each'] as const)('events appended as %s come back unchanged', async (mode) => {
      const store = emptyStore();
      const events = dispatches(0, 'a', '작업').map((event) => ({
        ...event,
        title: 'NUL \0, "\n", \u2028, \ud800',
      }));
      expect(await (await atEnd(store)).append(events, mode)).toBe(true);
      expect(await readToEnd(store.cursor())).toEqual(events);
    });

    test('a cursor reads each event once', async () => {
      const store = emptyStore();
      const reader = store.cursor();
      for (const [seq, id] of ['a', 'b'].entries()) {
        const events = dispatches(seq, id);
        await (await atEnd(store)).append(events, 'whole');
        expect(await readToEnd(reader)).toEqual(events);
      }
      expect(await readToEnd(reader)).toEqual([]);
    });

    test('a bookmark goes on where its cursor stood, and starts again in any other ledger', async () => {
      const [store, other] = [emptyStore(), emptyStore()];
      await (await atEnd(store)).append(dispatches(0, 'a'), 'whole');
      const bookmark = (await atEnd(store)).bookmark();
      const [next, foreign] = [dispatches(1, 'b'), dispatches(0, 'x', 'y')];
      await (await atEnd(store)).append(next, 'whole');
      expect(await store.cursor(bookmark).read()).toMatchObject({ events: next, restarted: false });
      expect(await other.cursor(bookmark).read()).toMatchObject({ events: [], restarted: true });
      await (await atEnd(other)).append(foreign, 'whole');
      expect(await other.cursor(bookmark).read()).toMatchObject({ events: foreign, restarted: true });
    });

    test('of two appends at one place, the second counts for nothing', async () => {
      const store = emptyStore();
      const [first, second] = [await atEnd(store), await atEnd(store)];
      const winner = dispatches(0, 'a');
      expect(await first.append(winner, 'whole')).toBe(true);
      expect(await second.append(dispatches(0, 'b', 'c'), 'each')).toBe(false);
      expect(await readToEnd(second)).toEqual(winner);
      expect(await second.append(dispatches(1, 'b'), 'whole')).toBe(true);
    });

    test('a long ledger comes in several pages', async () => {
      const store = emptyStore();
      const events = dispatches(0, ...Array.from({ length: 20_000 }, (_, n) => `t${n}`));
      await (await atEnd(store)).append(events, 'each');
      expect((await store.cursor().read()).atEnd).toBe(false);
      expect((await readToEnd(store.cursor())).map(({ seq }) => seq)).toEqual(events.map(({ seq }) => seq));
    });

    // A lock that is kept only delays the next writer, so it has to be looked at.
    test.each([
      ['succeeds', async () => 7, 7],
      ['fails', () => Promise.reject('no'), 'no'],
    ])('the lock is held during its work, and released when that %s', async (_, finish, outcome) => {
      const store = emptyStore();
      const work = async () => {
        await expect.poll(() => isLocked(store)).toBe(true);
        return finish();
      };
      expect(await store.withLock(work, 1000).catch((error) => error)).toBe(outcome);
      expect(await isLocked(store)).toBe(false);
    });

    test('an append wakes a subscriber', async () => {
      const store = emptyStore();
      const stop = new AbortController();
      onTestFinished(() => stop.abort());
      let woken = false;
      await store.subscribe(() => (woken = true), stop.signal);
      await (await atEnd(store)).append(dispatches(0, 'a'), 'whole');
      await expect.poll(() => woken).toBe(true);
    });
  });
}
