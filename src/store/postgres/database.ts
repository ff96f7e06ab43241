import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import type { QueryConfig, QueryResultRow } from 'pg';
import type { Address } from './address.js';
import { Connection } from './connection.js';
import { Interruption, Silence, SQLSTATE, sqlStateOf } from './failure.js';

/** A `run` lasts for hours and a library's caller may never dispose, and neither should hold a connection. */
const IDLE_MS = 10_000;
const BUSY_SERVER_RETRY_MS = 100;
/** For this long after a timeout every statement fails at once, so that a command of several waits only once. */
const SILENCE_LASTS_MS = 500;
const MAX_LOCK_WAIT_MS = 3000;
/** After this long the server ends the session of a writer that was stopped or cut off while it held the lock. */
const MAX_LOCK_IDLE_MS = 2000;
/** The first key of our advisory locks. Every release must use the same. */
const LEDGER_LOCKS = 0x7475726e;

/** A store's statements, one at a time, over a connection that is opened when it is needed. */
export class Database {
  readonly address: Address;
  #isDisposed = false;
  #connection: Connection | undefined;
  /** The connection whose open transaction holds the lock. */
  #lockHolder: Connection | undefined;
  readonly #inOrder = pLimit(1);
  #silence: { error: Silence; untilMs: number } | undefined;
  #waiting = 0;
  #idle: NodeJS.Timeout | undefined;

  constructor(address: Address) {
    this.address = address;
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#closeWhenIdle();
  }

  /** Tried again if the connection breaks, as one does that was left open across a restart of the server. */
  read<Row extends QueryResultRow>(statement: QueryConfig): Promise<Row[]> {
    const once = (): Promise<Row[]> => this.#use((connection) => connection.query<Row>(statement));
    return once().catch((error: unknown) =>
      error instanceof Interruption || missedLock(error) ? once() : Promise.reject(error),
    );
  }

  /** Resolves once the statement is committed, which releases the lock if it is held. */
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

  /** Runs a transaction of the caller's own, with no other statement in between. */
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
   * The lock is an advisory lock of a transaction. Unlike a session's lock, the server can take that from a writer
   * that went silent.
   */
  async withLock<Result>(work: () => Promise<Result>, lockTimeoutMs: number): Promise<Result> {
    const waitMs = Math.ceil(Math.max(Math.min(lockTimeoutMs, MAX_LOCK_WAIT_MS), 1));
    // If the lock cannot be had, `work` goes without it, and reports what is wrong with the server.
    await this.#use((connection) => this.#takeLock(connection, waitMs)).catch(() => {});
    try {
      return await work();
    } finally {
      if (this.#lockHolder?.isOpen) await this.#use(() => this.#releaseLock('rollback')).catch(() => {});
    }
  }

  /** Waits for no answer: the next statement is sent right behind, which saves a round trip. */
  async #takeLock(connection: Connection, waitMs: number): Promise<void> {
    if (this.#lockHolder === connection) return;
    this.#lockHolder = connection;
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
    const holder = this.#lockHolder;
    this.#lockHolder = undefined;
    if (holder && holder === this.#connection) await holder.query(how, MAX_LOCK_IDLE_MS);
  }

  #use<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    this.#waiting += 1;
    return this.#inOrder(async () => {
      try {
        if (this.#silence && performance.now() < this.#silence.untilMs) throw this.#silence.error;
        if (!this.#connection?.isOpen) this.#connection = await this.#connect();
        if (!this.#lockHolder) await this.#connection.prepareIfWorthwhile();
        return await work(this.#connection);
      } catch (error) {
        if (error instanceof Silence && error !== this.#silence?.error)
          this.#silence = { error, untilMs: performance.now() + SILENCE_LASTS_MS };
        // A transaction in which a statement has failed takes no other.
        await this.#releaseLock('rollback').catch(() => {});
        throw error;
      } finally {
        this.#waiting -= 1;
        this.#closeWhenIdle();
      }
    });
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

  #closeWhenIdle(): void {
    clearTimeout(this.#idle);
    const close = (): void => {
      if (this.#waiting === 0 && !this.#lockHolder && this.#connection?.isOpen) this.#connection.close();
    };
    if (this.#isDisposed) close();
    else this.#idle = setTimeout(close, IDLE_MS).unref();
  }
}

/** Two ledgers with one key would only wait for each other. */
function lockKeyOf(ledger: string): number {
  return crc32(ledger) & 0x7fffffff;
}

/** The statement followed a request for the lock that timed out, and so was not run. */
function missedLock(error: unknown): boolean {
  return sqlStateOf(error) === SQLSTATE.afterFailedStatement;
}
