// The PostgreSQL store, on a throwaway server that syncs every commit. Run directly, it takes the names of parts.
import { findPostgres, ThrowawayServer } from '../test/support/postgres-server.js';
import { machine } from './figures.mjs';
import { appendRate } from './postgres/append-rate.mjs';
import { remoteWait } from './postgres/remote-wait.mjs';
import { warmStatus } from './postgres/warm-status.mjs';

const PARTS = { rate: appendRate, wait: remoteWait, status: warmStatus };

if (findPostgres()) {
  const asked = process.argv.slice(2).filter((name) => name in PARTS);
  const server = await new ThrowawayServer().create();
  try {
    const [{ server_version }] = await server.sql('postgres', 'show server_version');
    console.log(`\nPostgreSQL ${server_version} on the same machine; ${machine()}`);
    for (const [name, measure] of Object.entries(PARTS)) {
      if (asked.length === 0 || asked.includes(name)) await measure(server);
    }
  } finally {
    await server.remove();
  }
} else {
  console.log(
    'Left out: the PostgreSQL benchmark. Install the server, or name its programs in POSTGRES_BIN.',
  );
}
