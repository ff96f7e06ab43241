import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findPgBouncer } from '../../scripts/programs.mjs';
import { parseAddress } from '../../src/store/postgres/address.js';
import { Connection } from '../../src/store/postgres/connection.js';
import { randomId } from '../../src/system/ids.js';
import { dispatches, readToEnd, storeContract } from '../store/contract.js';
import { machine } from '../support/hosts.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { openStore, withPostgres } from '../support/postgres.js';

withPostgres('a server', (server) => {
  describe.skipIf(!findPgBouncer())('behind PgBouncer in transaction mode', () => {
    let pooler: Awaited<ReturnType<typeof startPgBouncer>>;
    beforeAll(async () => {
      pooler = await startPgBouncer(server);
    }, 120_000);
    afterAll(() => pooler.stop());

    storeContract(
      () => openStore(`${server.url('postgres', pooler)}?ledger=l${randomId()}`),
      async () =>
        (await server.sql('postgres', `select from pg_locks where locktype = 'advisory'`)).length > 0,
    );

    test.each([
      ['directly', () => server, ['ours']],
      ['through the pooler', () => pooler, []],
    ])('statements stay prepared only in a session of our own: %s', async (_, via, prepared) => {
      const connection = await Connection.open(parseAddress(server.url('postgres', via()), {}));
      onTestFinished(() => connection.close());
      for (let round = 0; round < 20; round++) {
        await connection.prepareIfWorthwhile();
        await connection.query({ name: 'ours', text: 'select $1::int', values: [round] });
      }
      const rows = await connection.query('select name from pg_prepared_statements');
      expect(rows.map(({ name }) => name)).toEqual(prepared);
    });

    test('more writers than it has sessions create the schema, and lose no event', async () => {
      const url = server.url(await server.newDatabase(), pooler);
      const write = async (writer: number) => {
        const store = openStore(url);
        const cursor = store.cursor();
        for (let read = 0, written = 0; written < 10; ) {
          await store.withLock(async () => {
            read += (await readToEnd(cursor)).length;
            if (await cursor.append(dispatches(read, `w${writer}-${written}`), 'whole')) written += 1;
          }, 30_000);
        }
      };
      await Promise.all([0, 1, 2, 3, 4, 5].map(write));
      const ids = (await readToEnd(openStore(url).cursor())).map(({ task_id }) => task_id);
      expect([ids.length, new Set(ids).size]).toEqual([60, 60]);
    });

    test("one host hears of another's worker, and no session is left listening", async () => {
      const url = `${server.url(await server.newDatabase(), pooler)}?pgbouncer=true`;
      const [a, b] = [machine('a', url), machine('b', url)];
      const watching = await b.watch();
      expect(a.run(['record', 't1', '--host', 'b'])).toMatchObject({ code: 0, stderr: '' });
      const waiting = a.start(['wait', 't1']);
      b.marker('t1.done');
      expect(await waiting.closed).toBe(0);
      expect(a.run(['close', 't1', '--status', 'done']).code).toBe(0);
      expect(watching.output.stderr).toBe('');

      const connection = await Connection.open(parseAddress(url, {}));
      onTestFinished(() => connection.close());
      for (let round = 0; round < 6; round++)
        expect(await connection.query('select pg_listening_channels()')).toEqual([]);
    });
  });
});
