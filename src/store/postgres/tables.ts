import { LIMITS } from '../../domain/limits.js';
import type { Database } from './database.js';
import { SQLSTATE, sqlStateOf } from './failure.js';
import { assertKnownVersion, migrate, SCHEMA_VERSION, SELECT_VERSION } from './schema.js';

export const CHANNEL = 'watcher';
const PAGE_ROWS = 4000;

/** A row, by its number and the append that wrote it. No other history has the same pair. */
export interface Anchor {
  readonly number: number;
  readonly write: string | null;
}

export const BEFORE_FIRST_ROW: Anchor = { number: 0, write: null };

export interface Row extends Anchor {
  readonly line: string;
}

export interface Slice {
  /** Whether the ledger still has the row that the slice was to follow. */
  readonly isAnchored: boolean;
  readonly rows: readonly Row[];
  readonly lastNumber: number;
}

const WRITE_AT = 'select write_id from watcher.events where ledger = $1 and line_number = $2';
export const LAST_NUMBER = `select coalesce(
  (select line_number from watcher.events where ledger = $1 order by line_number desc limit 1), 0)`;

// One statement, so that all of it is from one snapshot.
const SLICE = `
  select (${SELECT_VERSION}), (${WRITE_AT}) as anchor, (${LAST_NUMBER})::float8 as last_number,
         line_number::float8 as number, write_id as write, line
  from (select) as even_if_empty
  left join (
    select *, sum(octet_length(line)) over (order by line_number rows unbounded preceding) - octet_length(line) as bytes_before
    from watcher.events where ledger = $1 and line_number > $2 order by line_number limit ${PAGE_ROWS}
  ) as page on bytes_before < ${LIMITS.lineBytes}
  order by line_number`;

// The primary key is the compare-and-append: of two writers that follow the same row, one gets the next number.
// A row follows only one that is committed, so there is no gap, and none can appear behind a reader.
const INSERT = `
  with added as (
    insert into watcher.events (ledger, line_number, write_id, line)
    select $1::text, $2::bigint + place, $4, line
    from unnest(string_to_array($5, E'\\n')) with ordinality as lines (line, place)
    where (${LAST_NUMBER}) = $2 and (${WRITE_AT}) is not distinct from $3
    returning 1
  )
  select pg_notify('${CHANNEL}', $1) from added limit 1`;

const ANNOUNCE = `
  insert into watcher.hosts values ($1, $2, clock_timestamp())
  on conflict (ledger, host) do update set heard_at = excluded.heard_at`;

const SILENCES = `
  select host, extract(epoch from clock_timestamp() - heard_at)::float8 * 1000 as ms
  from watcher.hosts where ledger = $1 order by heard_at`;

/** One ledger's rows, in SQL. Reading creates nothing; the first write creates the schema. */
export class Tables {
  readonly #database: Database;
  readonly #ledger: string;
  /** The schema's version, as of the last read. */
  #version = 0;

  constructor(database: Database) {
    this.#database = database;
    this.#ledger = database.address.ledger;
  }

  async sliceAfter({ number, write }: Anchor): Promise<Slice> {
    type Found = Row & { version: number; anchor: string | null; last_number: number };
    const found = await this.#read<Found>('slice', SLICE, this.#ledger, number);
    const { version = 0, anchor = null, last_number = 0 } = found[0] ?? {};
    assertKnownVersion(version);
    this.#version = version;
    const rows = found.filter(({ line }) => line !== null);
    return { isAnchored: anchor === write, rows, lastNumber: last_number };
  }

  /** False if the anchor is not the last row. */
  async insertAfter(anchor: Anchor, write: string, lines: string): Promise<boolean> {
    try {
      const values = [this.#ledger, anchor.number, anchor.write, write, lines];
      return (await this.#write('insert', INSERT, ...values)).length > 0;
    } catch (error) {
      const state = sqlStateOf(error);
      if (state === SQLSTATE.uniqueViolation || state === SQLSTATE.notSerializable) return false;
      throw error;
    }
  }

  async writeAt(number: number): Promise<string | undefined> {
    return (await this.#read<{ write_id: string }>('write_at', WRITE_AT, this.#ledger, number))[0]?.write_id;
  }

  async announce(list: string, host: string): Promise<void> {
    await this.#write('announce', ANNOUNCE, list, host);
  }

  /** The longest first. */
  async silences(list: string): Promise<Map<string, number>> {
    const rows = await this.#read<{ host: string; ms: number }>('silences', SILENCES, list);
    return new Map(rows.map(({ host, ms }) => [host, ms]));
  }

  async #read<Found extends object>(name: string, text: string, ...values: unknown[]): Promise<Found[]> {
    try {
      return await this.#database.read<Found>({ name, text, values });
    } catch (error) {
      if (sqlStateOf(error) !== SQLSTATE.noSuchTable) throw error;
      // With only some of the tables gone, the ledger is out of reach, not empty.
      const [left] = await this.#database.read({
        text: `select from pg_tables where schemaname = 'watcher'`,
      });
      return left ? this.#database.read<Found>({ name, text, values }) : [];
    }
  }

  async #write(name: string, text: string, ...values: unknown[]): Promise<unknown[]> {
    if (this.#version < SCHEMA_VERSION) await this.#database.alone(migrate);
    this.#version = SCHEMA_VERSION;
    return this.#database.write({ name, text, values });
  }
}
