import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { QueryConfig, QueryResultRow } from 'pg';
import type { Address } from './address.js';
import { Connection } from './connection.js';
import { Interruption, Silence, SQLSTATE, sqlStateOf } from './failure.js';

/** A `run` lasts for hours and a library's caller may never dispose, and neither should hold a connection. */
const IDLE_MS = 10_000;
const BUSY_SERVER_RETRY_MS = 100;
/** For this long after a timeout all fails at once, so that a command of several steps waits only once. */
const SILENCE_LASTS_MS = 500;
const MAX_LOCK_WAIT_MS = 3000;
/** Then the server ends the database of a writer that was stopped or cut off in its turn. */
const MAX_LOCK_IDLE_MS = 2000;
/** The first key of our advisory locks: "turn" in ASCII. */
const LEDGER_LOCKS = 0x7475726e;

/** A store's statements, one at a time, over a connection that is opened when it is needed. */
export class Database {
  readonly address: Address;
  #isDisposed = false;
  #connection: Connection | undefined;
  /** The connection on which a turn's transaction is open. */
  #turn: Connection | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #silence: { error: Silence; untilMs: number } | undefined;
  #waiting = 0;
  #idle: NodeJS.Timeout | undefined;

  constructor(address: Address) {
    this.address = address;
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#rest();
  }

  /** Tried again if the connection breaks, as one does that was left open across a restart of the server. */
  read<Row extends QueryResultRow>(statement: QueryConfig): Promise<Row[]> {
    const once = (): Promise<Row[]> => this.#use((connection) => connection.query<Row>(statement));
    return once().catch((error: unknown) =>
      error instanceof Interruption || missedLock(error) ? once() : Promise.reject(error),
    );
  }

  /** Resolves once the statement is committed, which ends any turn. */
  write<Row extends QueryResultRow>(statement: QueryConfig): Promise<Row[]> {
    const once = (): Promise<Row[]> =>
      this.#use(async (connection) => {
        const [rows] = await Promise.all([
          connection.query<Row>(statement, MAX_LOCK_IDLE_MS),
          this.#releaseLock('commit'),
        ]);
        return rows;
      });
    return once().catch((error: unknown) => (missedLock(error) ? once() : Promise.reject(error)));
  }

  /** For a transaction of the caller's own. */
  alone<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    return this.#use(async (connection) => {
      await this.#releaseLock('rollback');
      return work(connection).catch((error: unknown) => {
        connection.destroy();
        throw error;
      });
    });
  }

  /**
   * A turn is a transaction that holds an advisory lock. Unlike a database's lock, the server can take that
   * from a writer that went silent.
   */
  async withLock<Result>(work: () => Promise<Result>, lockTimeoutMs: number): Promise<Result> {
    const waitMs = Math.ceil(Math.max(Math.min(lockTimeoutMs, MAX_LOCK_WAIT_MS), 1));
    // If there is no turn to be had, `work` goes without, and reports what is wrong with the server.
    await this.#use((connection) => this.#takeLock(connection, waitMs)).catch(() => {});
    try {
      return await work();
    } finally {
      if (this.#turn?.isOpen) await this.#use(() => this.#releaseLock('rollback')).catch(() => {});
    }
  }

  /** Waits for no answer. The next statement goes right behind, so the turn begins with its result on the way. */
  async #takeLock(connection: Connection, waitMs: number): Promise<void> {
    if (this.#turn === connection) return;
    this.#turn = connection;
    // Several statements in one trip can have no parameters, so all that goes in is numbers.
    connection
      .query(
        `begin isolation level read committed;
       set local idle_in_transaction_session_timeout = ${MAX_LOCK_IDLE_MS};
       set local lock_timeout = ${waitMs};
       select pg_advisory_xact_lock(${LEDGER_LOCKS}, ${lockKeyOf(this.address.ledger)});
       set local lock_timeout = default`,
        waitMs,
      )
      .catch(() => {});
  }

  async #releaseLock(how: 'commit' | 'rollback'): Promise<void> {
    const turn = this.#turn;
    this.#turn = undefined;
    if (turn && turn === this.#connection) await turn.query(how, MAX_LOCK_IDLE_MS);
  }

  #use<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    this.#waiting += 1;
    const result = this.#queue.then(async () => {
      try {
        if (this.#silence && performance.now() < this.#silence.untilMs) throw this.#silence.error;
        if (!this.#connection?.isOpen) this.#connection = await this.#connect();
        return await work(this.#connection);
      } catch (error) {
        if (error instanceof Silence && error !== this.#silence?.error)
          this.#silence = { error, untilMs: performance.now() + SILENCE_LASTS_MS };
        // A transaction in which a statement has failed takes no other.
        await this.#releaseLock('rollback').catch(() => {});
        throw error;
      } finally {
        this.#waiting -= 1;
        this.#rest();
      }
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  /** A server that is starting, or has no connection free, soon will have. */
  async #connect(): Promise<Connection> {
    const endMs = performance.now() + this.address.timeoutMs;
    for (;;) {
      try {
        return await Connection.open(this.address);
      } catch (error) {
        const state = sqlStateOf(error);
        const isBusy = state === SQLSTATE.tooManyConnections || state === SQLSTATE.startingOrStopping;
        if (!isBusy || performance.now() > endMs) throw error;
        await sleep(BUSY_SERVER_RETRY_MS);
      }
    }
  }

  #rest(): void {
    clearTimeout(this.#idle);
    const close = (): void => {
      if (this.#waiting === 0 && !this.#turn && this.#connection?.isOpen) this.#connection.close();
    };
    if (this.#isDisposed) close();
    else this.#idle = setTimeout(close, IDLE_MS).unref();
  }
}

/** Two ledgers with one key would only wait for each other. */
function lockKeyOf(ledger: string): number {
  return crc32(ledger) & 0x7fffffff;
}

/** The statement went behind a request for a turn that was not granted in time, and so was not run. */
function missedLock(error: unknown): boolean {
  return sqlStateOf(error) === SQLSTATE.afterFailedStatement;
}
