// Whole `watcher status` processes with a warm cache, on a short ledger and on a long one, in turn.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { jsonlStore } from '../../src/store/jsonl/jsonl-store.js';
import { postgresStore } from '../../src/store/postgres/postgres-store.js';
import type { ThrowawayServer } from '../../test/support/postgres-server.js';
import { percentile, rounded, target } from '../figures.mjs';
import { writeHistory } from '../history.mjs';
import { LAUNCHER, workspaceOn } from './workspace.mjs';

const SIZES = [1000, 1_000_000];
const OPEN_TASKS = 100;
const ROUNDS = 40;

async function withHistory(server: ThrowawayServer, events: number) {
  const database = await server.newDatabase();
  const workspace = workspaceOn(server, server.url(database));
  writeHistory(workspace, { events, open: OPEN_TASKS });
  const file = join(workspace, 'ledger', 'delegations.jsonl');
  const store = postgresStore(server.url(database), {});
  const [from, to] = [jsonlStore(file).cursor(), store.cursor()];
  for (let atEnd = false; !atEnd; ) {
    const page = await from.read();
    while (!(await to.read()).atEnd);
    if (page.events.length > 0 && !(await to.append(page.events, 'each'))) throw new Error('an append lost');
    atEnd = page.atEnd;
  }
  store.dispose?.();
  rmSync(file);
  // Or the server would be doing this while we measure.
  await server.sql(database, 'vacuum analyze');
  await server.sql(database, 'checkpoint');
  const [{ bytes }] = await server.sql(
    database,
    `select pg_total_relation_size('watcher.events')::float8 as bytes`,
  );
  return { events, workspace, bytes, coldMs: timeStatus(workspace), samples: [] as number[] };
}

function timeStatus(workspace: string): number {
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  const startMs = performance.now();
  const output = execFileSync(process.execPath, [LAUNCHER, '-C', workspace, 'status', '--json'], { env });
  const ms = performance.now() - startMs;
  if (JSON.parse(output.toString()).counts.open !== OPEN_TASKS) throw new Error('status lost tasks');
  return ms;
}

export async function warmStatus(server: ThrowawayServer): Promise<void> {
  const ledgers = [];
  for (const events of SIZES) ledgers.push(await withHistory(server, events));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { workspace, samples } of ledgers) samples.push(timeStatus(workspace));
  }
  const [short = 0, long = 0] = ledgers.map(({ samples }) => percentile(samples, 0.5));
  console.log(`\nstatus with ${OPEN_TASKS} open tasks; warm is the median of ${ROUNDS} rounds`);
  console.table(
    ledgers.map(({ events, bytes, coldMs, samples }) => ({
      events,
      'table, MB': rounded(bytes / 1e6),
      'no cache, ms': Math.round(coldMs),
      'warm, ms': rounded(percentile(samples, 0.5)),
      ratio: Number((percentile(samples, 0.5) / short).toFixed(2)),
    })),
  );
  target('a warm status within 25% as long at 1,000,000 events', long <= short * 1.25);
}
