import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { repairDrafts } from '../../src/domain/ledger/damage.js';
import { placeEvents } from '../../src/domain/ledger/stored-events.js';
import type { Store } from '../../src/store/store.js';
import { randomId } from '../../src/system/ids.js';
import { dispatches, readToEnd, storeContract } from '../store/contract.js';
import { openStore, withPostgres } from '../support/postgres.js';
import { faultyProxy } from '../support/postgres-proxy.js';
import { PASSWORD } from '../support/postgres-server.js';

async function add(store: Store, ...ids: string[]) {
  const cursor = store.cursor();
  return store.withLock(async () => {
    const events = dispatches((await readToEnd(cursor)).length, ...ids);
    return (await cursor.append(events, 'whole')) && events;
  }, 30_000);
}

const idsIn = async (store: Store) => (await readToEnd(store.cursor())).map((event) => event.task_id);

async function bookmarkAtEnd(store: Store) {
  const cursor = store.cursor();
  await readToEnd(cursor);
  return cursor.bookmark();
}

withPostgres('the PostgreSQL store', (server) => {
  const fresh = async () => {
    const database = await server.newDatabase();
    const sql = (text: string) => server.sql(database, text);
    return { database, sql, url: server.url(database), store: openStore(server.url(database)) };
  };

  // The ledgers of all these tests share one database.
  storeContract(
    () => openStore(`${server.url('postgres')}?ledger=l${randomId()}`),
    async () => (await server.sql('postgres', `select from pg_locks where locktype = 'advisory'`)).length > 0,
  );

  describe('the schema', () => {
    test('reading creates nothing', async () => {
      const { store, sql } = await fresh();
      expect(await idsIn(store)).toEqual([]);
      expect(await store.shared?.silences()).toEqual(new Map());
      expect(await sql(`select from pg_namespace where nspname = 'watcher'`)).toEqual([]);
    });

    test.each(['read committed', 'serializable'])('is made once by first writers in %s', async (level) => {
      const { database, url, sql } = await fresh();
      await sql(`alter database ${database} set default_transaction_isolation = '${level}'`);
      const stores = Array.from({ length: 12 }, () => openStore(url));
      const won = await Promise.all(
        stores.map((store, n) => store.cursor().append(dispatches(0, `t${n}`), 'whole')),
      );
      expect(await idsIn(openStore(url))).toEqual([`t${won.indexOf(true)}`]);
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await sql('select version from watcher.migrations')).toEqual([{ version: 1 }]);
    });

    test('of a newer release is refused, for reading and for writing', async () => {
      const { store, sql, url } = await fresh();
      await add(store, 'a');
      await sql('insert into watcher.migrations values (99)');
      await expect(idsIn(store)).rejects.toMatchObject({ code: 'newer_format' });
      await expect(openStore(url).shared?.announce('h')).rejects.toMatchObject({ code: 'newer_format' });
    });

    test('with a table missing is not taken for an empty ledger', async () => {
      const { store, sql } = await fresh();
      await add(store, 'a');
      await sql('drop table watcher.migrations');
      await expect(idsIn(store)).rejects.toMatchObject({ code: 'store_unavailable' });
    });

    test('can be made by a role that owns nothing but an empty schema', async () => {
      const { database, sql } = await fresh();
      await sql(`create role owner login password '${PASSWORD}'`);
      const store = openStore(server.url(database, { user: 'owner' }));
      await expect(add(store, 'a')).rejects.toThrow(/permission denied.*lists the rights/);
      await sql('create schema watcher authorization owner');
      await add(store, 'a');
      expect(await idsIn(store)).toEqual(['a']);
    });

    test("serves the manual's role, which cannot change or delete an event", async () => {
      const { database, sql, store } = await fresh();
      await add(store, 'a');
      const [, grants] = /```sql\n(.*?)```/s.exec(readFileSync('docs/postgres.md', 'utf8'));
      await sql(grants.replace('choose one', PASSWORD));
      const limited = openStore(server.url(database, { user: 'agent' }));
      await limited.shared?.announce('h');
      await limited.shared?.announce('h');
      await add(limited, 'b');
      expect(await idsIn(limited)).toEqual(['a', 'b']);
    });
  });

  test('each ledger has its own hosts, timed by the server', async () => {
    const { store, url, sql } = await fresh();
    await store.shared?.announce(`o'neil; --`);
    await sql(`update watcher.hosts set heard_at = heard_at - interval '1 hour'`);
    expect((await store.shared?.silences())?.get(`o'neil; --`)).toBeGreaterThanOrEqual(3_600_000);
    expect(await openStore(`${url}?ledger=other`).shared?.silences()).toEqual(new Map());
  });

  test('a page of long events is short', async () => {
    const { store } = await fresh();
    const long = dispatches(0, ...'abcdefgh').map((event) => ({ ...event, title: 'x'.repeat(600_000) }));
    await store.cursor().append(long, 'whole');
    expect((await store.cursor().read()).events).toHaveLength(2);
    expect(await idsIn(store)).toEqual([...'abcdefgh']);
  });

  describe('a bookmark starts again', () => {
    test('after a restore, even once the ledger is as long as it was', async () => {
      const { store, sql } = await fresh();
      await add(store, 'a');
      await add(store, 'b');
      const bookmark = await bookmarkAtEnd(store);
      await sql('delete from watcher.events where line_number = 2');
      expect(await store.cursor(bookmark).read()).toMatchObject({ restarted: true, events: [{ seq: 1 }] });
      await add(store, 'c');
      expect(await store.cursor(bookmark).append(dispatches(2, 'd'), 'whole')).toBe(false);
      expect(await store.cursor(bookmark).read()).toMatchObject({
        restarted: true,
        events: [{ task_id: 'a' }, { task_id: 'c' }],
      });
    });

    test('in a ledger that was dropped, and made again from the same events', async () => {
      const { store, sql } = await fresh();
      const events = (await add(store, 'a')) || [];
      const bookmark = await bookmarkAtEnd(store);
      await sql('drop schema watcher cascade');
      const cursor = store.cursor(bookmark);
      expect(await cursor.read()).toMatchObject({ restarted: true, events: [] });
      expect(await cursor.append(events, 'whole')).toBe(true);
      expect(await store.cursor(bookmark).read()).toMatchObject({ restarted: true, events });
    });

    test('if another kind of store made it', async () => {
      const { store } = await fresh();
      const events = await add(store, 'a');
      expect(await store.cursor('{"reader":{}}').read()).toMatchObject({ restarted: true, events });
    });
  });

  test('rows that were changed by hand are named, and the others still count', async () => {
    const { store, sql } = await fresh();
    await add(store, ...'abcde');
    await sql(`update watcher.events set line = replace(line, '"task_id":"a"', '"task_id":"z"') where line_number = 1;
      delete from watcher.events where line_number = 3;
      update watcher.events set line = 'oops' where line_number = 5`);
    const cursor = store.cursor();
    expect((await readToEnd(cursor)).map((event) => event.task_id)).toEqual([...'zbd']);
    const damage = store.cursor(cursor.bookmark()).damage();
    expect(damage.map(({ kind, line }) => `${kind} ${line}`)).toEqual([
      'altered 1',
      'missing 4',
      'unreadable 5',
    ]);
    const repair = placeEvents(repairDrafts(damage, 'doctor', new Date().toISOString()), 4, randomId);
    expect(await cursor.append(repair, 'each')).toBe(true);
    expect(await readToEnd(cursor)).toEqual(repair);
    expect(cursor.damage()).toEqual([]);
  });

  describe('a connection that is lost during a commit', () => {
    const behindProxy = async () => {
      const { database, store: direct } = await fresh();
      await add(direct, 'first');
      const proxy = await faultyProxy(server.port);
      return { direct, proxy, store: openStore(`${server.url(database, proxy)}?connect_timeout=1`) };
    };

    test.each(['request', 'answer', 'delayed'] as const)(
      'in a turn stores the event once: %s',
      async (loss) => {
        const { direct, proxy, store } = await behindProxy();
        proxy.cutAt('commit\0', loss);
        expect(await add(store, 'a', 'b')).toBeTruthy();
        expect([proxy.cuts, await idsIn(direct)]).toEqual([1, ['first', 'a', 'b']]);
      },
    );

    test.each(['request', 'answer', 'delayed'] as const)('out of turn stores it once: %s', async (loss) => {
      const { direct, proxy, store } = await behindProxy();
      const cursor = store.cursor();
      await readToEnd(cursor);
      proxy.cutAt('"task_id":"a"', loss);
      expect(await cursor.append(dispatches(1, 'a'), 'whole')).toBe(true);
      expect([proxy.cuts, await idsIn(direct)]).toEqual([1, ['first', 'a']]);
    });

    test("does not take another writer's row for its own", async () => {
      const { direct, proxy, store } = await behindProxy();
      const cursor = store.cursor();
      await readToEnd(cursor);
      await add(direct, 'rival');
      proxy.cutAt('"task_id":"a"', 'answer');
      expect(await cursor.append(dispatches(1, 'a'), 'whole')).toBe(false);
      expect([proxy.cuts, await idsIn(direct)]).toEqual([1, ['first', 'rival']]);
    });

    test('says that the outcome is unknown if the server stays away', async () => {
      const { proxy, store } = await behindProxy();
      proxy.cutAt('commit\0', 'answer', { stayDown: true });
      await expect(add(store, 'a')).rejects.toThrow('the write may have counted');
    });
  });

  test('a server that accepts and never answers is given up on', async () => {
    const proxy = await faultyProxy(server.port);
    const url = `${server.url('postgres', proxy)}?connect_timeout=1`;
    const connected = openStore(url);
    await idsIn(connected);
    proxy.silent = true;
    for (const store of [connected, openStore(url)]) {
      await expect(idsIn(store)).rejects.toThrow('no answer within 1 s');
    }
    proxy.silent = false;
    await expect.poll(() => idsIn(connected)).toEqual([]);
  });

  test('a writer that hangs in its turn holds up nobody for good', async () => {
    const { store, url } = await fresh();
    await add(store, 'a');
    await store.withLock(async () => {
      await add(openStore(url), 'b');
      await add(store, 'c');
    }, 1000);
    expect(await idsIn(store)).toEqual(['a', 'b', 'c']);
  });

  test('a writer that is given no turn in time goes without', async () => {
    const { store, url } = await fresh();
    await add(store, 'a');
    const impatient = openStore(url);
    await store.withLock(async () => {
      await idsIn(store);
      const cursor = impatient.cursor();
      expect(await impatient.withLock(() => readToEnd(cursor), 1)).toHaveLength(1);
      expect(await impatient.withLock(() => cursor.append(dispatches(1, 'b'), 'whole'), 1)).toBe(true);
    }, 1000);
    expect(await idsIn(store)).toEqual(['a', 'b']);
  });

  test('a cursor and a subscriber go on after the server has crashed', async () => {
    const { store, url, sql, database } = await fresh();
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    let wakes = 0;
    await store.subscribe(() => wakes++, stop.signal);
    await store.subscribe(() => {}, stop.signal);
    const listeners = `select from pg_stat_activity where datname = '${database}' and query like 'listen%'`;
    expect(await sql(listeners)).toHaveLength(1);
    const cursor = store.cursor();
    expect(await add(store, 'a')).toEqual(await readToEnd(cursor));

    await server.stop('QUIT');
    await expect(idsIn(store)).rejects.toMatchObject({ code: 'store_unavailable' });
    wakes = 0;
    await server.start();
    await expect.poll(() => wakes).toBe(1);
    const events = await add(openStore(url), 'b');
    await expect.poll(() => wakes).toBe(2);
    expect(await readToEnd(cursor)).toEqual(events);
    stop.abort();
    await expect.poll(() => sql(listeners)).toEqual([]);
  });
});
