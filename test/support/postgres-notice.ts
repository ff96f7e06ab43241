import { findPostgres } from './postgres-server.js';

const MISSING =
  "PostgreSQL's programs were not found; install the server, or name their folder in POSTGRES_BIN";

/** Says, below the results, that tests were left out. With `REQUIRE_PROGRAMS` that fails the run instead. */
export default function notice() {
  if (findPostgres()) return undefined;
  if (process.env.REQUIRE_PROGRAMS) throw new Error(MISSING);
  return () => console.warn(`Left out: the tests in test/postgres that need a server. ${MISSING}.\n`);
}
