import { assert, WatcherError } from '../../domain/errors.js';
import type { Connection } from './connection.js';

/** Each runs once in a database, in order. Add to the end, and change none that has been released. */
const MIGRATIONS: readonly string[] = [
  `create table watcher.events (
     ledger text collate "C" not null,
     line_number bigint not null check (line_number > 0),
     write_id text not null,
     line text not null,
     primary key (ledger, line_number)
   );
   comment on column watcher.events.line_number is 'The seq of the event, unless a row was damaged.';
   comment on column watcher.events.write_id is 'Shared by the rows of one append, and by no others.';
   comment on column watcher.events.line is 'As in a JSONL ledger. It is text because jsonb refuses a NUL.';
   create table watcher.hosts (
     ledger text collate "C" not null,
     host text collate "C" not null,
     heard_at timestamptz not null,
     primary key (ledger, host)
   )`,
];

export const SCHEMA_VERSION = MIGRATIONS.length;
export const SELECT_VERSION = 'select coalesce(max(version), 0) as version from watcher.migrations';

/** "watcher" in ASCII. */
const MIGRATION_LOCK = 0x77617463686572n;
const MIGRATION_WAIT_MS = 10_000;
/** SQL_ASCII keeps bytes as they come. */
const ENCODINGS = ['UTF8', 'SQL_ASCII'];

/**
 * `if not exists` is not safe against another session that does the same, so all take one lock. And it asks
 * for the right to create even when nothing is missing, so we look first.
 */
export async function migrate(connection: Connection): Promise<void> {
  await connection.query(
    `begin isolation level read committed;
     set local idle_in_transaction_session_timeout = ${MIGRATION_WAIT_MS / 2};
     select pg_advisory_xact_lock(${MIGRATION_LOCK})`,
    MIGRATION_WAIT_MS,
  );
  // From the catalogue's tables: `to_regclass` may answer from a cache that is older than the lock.
  const [found] = await connection.query<{ encoding: string; has_schema: boolean; has_versions: boolean }>(
    `select current_setting('server_encoding') as encoding,
            exists (select from pg_namespace where nspname = 'watcher') as has_schema,
            exists (select from pg_tables where schemaname = 'watcher' and tablename = 'migrations') as has_versions`,
  );
  assert(found, 'a select without a table gives one row');
  if (!ENCODINGS.includes(found.encoding)) {
    throw new WatcherError(
      'store_unavailable',
      `the database's encoding is ${found.encoding}, which cannot hold every text; create one with the encoding UTF8`,
    );
  }
  if (!found.has_schema) await connection.query('create schema watcher');
  if (!found.has_versions)
    await connection.query('create table watcher.migrations (version int primary key)');

  const [{ version } = { version: 0 }] = await connection.query<{ version: number }>(SELECT_VERSION);
  assertKnownVersion(version);
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < version) continue;
    await connection.query(migration, MIGRATION_WAIT_MS);
    await connection.query({ text: 'insert into watcher.migrations values ($1)', values: [index + 1] });
  }
  await connection.query('commit', MIGRATION_WAIT_MS);
}

export function assertKnownVersion(version: number): void {
  if (version <= SCHEMA_VERSION) return;
  throw new WatcherError(
    'newer_format',
    `the database has schema version ${version}, from a newer release; upgrade delegation-watcher`,
  );
}
