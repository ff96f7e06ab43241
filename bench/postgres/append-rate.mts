// Eight connections append single events to one ledger as fast as they can, in rounds that take turns.
import { placeEvents } from '../../src/domain/ledger/stored-events.js';
import { encodeLines } from '../../src/store/format/line.js';
import { postgresStore } from '../../src/store/postgres/postgres-store.js';
import type { ThrowawayServer } from '../../test/support/postgres-server.js';
import { percentile, target } from '../figures.mjs';
import { openWatcher, workspaceOn } from './workspace.mjs';

const CONNECTIONS = 8;
const ROUNDS = 5;
const ROUND_MS = 2000;

interface Writer {
  append(n: number): Promise<unknown>;
  end(): Promise<unknown>;
}

const DISPATCH = { type: 'dispatch', at: new Date().toISOString(), task_id: 't1', attempt: 1 } as const;
const LINE = encodeLines(
  placeEvents([DISPATCH], 0, () => 'event-id-123'),
  'write-id-123',
  'whole',
);

const BARE_SCHEMA = `create table head (seq int not null); insert into head values (0);
  create table events (seq int primary key, line text not null)`;
const bareAppend = (condition: string): string => `
  with moved as (update head set seq = seq + 1 ${condition} returning seq)
  insert into events select seq, $1 from moved`;

/** The least that a compare-and-append takes: read the head, append if it is still there, else try again. */
async function conditional(server: ThrowawayServer, database: string): Promise<Writer> {
  const client = await server.connect(database);
  const append = async (): Promise<void> => {
    for (;;) {
      const { rows } = await client.query({ name: 'head', text: 'select seq from head' });
      const text = bareAppend('where seq = $2');
      if ((await client.query({ name: 'append', text, values: [LINE, rows[0].seq] })).rowCount) return;
    }
  };
  return { append, end: () => client.end() };
}

/** The server's ceiling for a gapless ledger: one statement that nobody can lose. No decision could rest on it. */
async function blind(server: ThrowawayServer, database: string): Promise<Writer> {
  const client = await server.connect(database);
  const append = () => client.query({ name: 'append', text: bareAppend(''), values: [LINE] });
  return { append, end: () => client.end() };
}

/** The store's own part in a write: take the lock, read what is new, append. */
async function store(server: ThrowawayServer, database: string): Promise<Writer> {
  const ledger = postgresStore(server.url(database), {});
  const cursor = ledger.cursor();
  let headSeq = 0;
  const append = async (n: number): Promise<void> => {
    for (let isDone = false; !isDone; ) {
      const { events, atEnd } = await cursor.read();
      headSeq = events.at(-1)?.seq ?? headSeq;
      isDone =
        atEnd &&
        (await cursor.append(
          placeEvents([DISPATCH], headSeq, () => `event-${n}`),
          'whole',
        ));
    }
    headSeq = (await cursor.read()).events.at(-1)?.seq ?? headSeq;
  };
  return { append: (n) => ledger.withLock(() => append(n), 30_000), end: async () => ledger.dispose?.() };
}

/** The whole of `record`, each writer in a workspace of its own, so that each reads all the others' events. */
async function library(server: ThrowawayServer, database: string): Promise<Writer> {
  const watcher = await openWatcher({ workspace: workspaceOn(server, server.url(database)) });
  return {
    append: (n) => watcher.record({ task_id: `t${n}`, agent: 'codex' }),
    end: () => watcher.dispose(),
  };
}

const KINDS = {
  '`record`, through the library': library,
  'bare conditional append': conditional,
  "the store's append alone": store,
  'bare append with no condition': blind,
};

async function rateOf(server: ThrowawayServer, open: typeof library): Promise<number> {
  const database = await server.newDatabase();
  await server.sql(database, BARE_SCHEMA);
  const writers = await Promise.all(Array.from({ length: CONNECTIONS }, () => open(server, database)));
  let appends = 0;
  await Promise.all(writers.map((writer) => writer.append(appends++)));
  const startMs = performance.now();
  await Promise.all(
    writers.map(async (writer) => {
      while (performance.now() - startMs < ROUND_MS) await writer.append(appends++);
    }),
  );
  const rate = (appends - CONNECTIONS) / ((performance.now() - startMs) / 1000);
  await Promise.all(writers.map((writer) => writer.end()));
  const table = open === library || open === store ? 'watcher.events' : 'events';
  const [{ count }] = await server.sql(database, `select count(*)::int from ${table}`);
  if (count !== appends) throw new Error(`${appends} appends left ${count} rows`);
  return rate;
}

export async function appendRate(server: ThrowawayServer): Promise<void> {
  const kinds = Object.entries(KINDS).map(([name, open]) => ({ name, open, rates: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { open, rates } of kinds) rates.push(await rateOf(server, open));
  }
  const medians = kinds.map(({ rates }) => percentile(rates, 0.5));
  const [ours = 0, bare = 0] = medians;
  console.log(`\nAppends a second from ${CONNECTIONS} connections, as medians of ${ROUNDS} rounds`);
  console.table(
    kinds.map(({ name }, index) => ({
      name,
      rate: Math.round(medians[index]),
      'over the bare conditional': Number((medians[index] / bare).toFixed(2)),
    })),
  );
  target('a third of the rate of a bare conditional append', ours >= bare / 3);
}
