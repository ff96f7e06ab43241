import { Socket } from 'node:net';
import { Client, type QueryConfig, type QueryResultRow } from 'pg';
import { errnoOf, messageOf } from '../../domain/errors.js';
import type { Address } from './address.js';
import { endsSession, Interruption, Silence, SQLSTATE, sqlStateOf, Unfit } from './failure.js';
import { guardLogin, passwordFor } from './login.js';
import { type Transport, transportsFor } from './tls.js';

/** Most commands send fewer statements, and need not ask whether they may prepare them. */
const PREPARE_AFTER = 8;
const SELECT_KINDS = `select array[
  case when pg_is_in_recovery() then 'standby' else 'primary' end,
  case when current_setting('transaction_read_only')::bool then 'read-only' else 'read-write' end] as kinds`;

/** One session with the server. It keeps the process alive only while it waits for an answer, and never for long. */
export class Connection {
  /** Settles when the session is over, for whatever reason. */
  readonly closed: Promise<void>;
  readonly #socket = new Socket().unref();
  readonly #client: Client;
  readonly #timeoutMs: number;
  #isOpen = true;
  #lastAnswer: Promise<unknown> = Promise.resolve();
  #isDirect: Promise<boolean> | undefined;
  #statements = 0;
  #isKnownDirect = false;

  static async open(address: Address, until?: AbortSignal): Promise<Connection> {
    const connection = await Connection.#logIn(address, until);
    try {
      await connection.#checkKind(address);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  static async #logIn(address: Address, until?: AbortSignal): Promise<Connection> {
    const [first, fallback] = transportsFor(address);
    try {
      return await new Connection(address, first).#connect(until);
    } catch (error) {
      if (fallback === undefined || !mayBeTheTransport(error) || until?.aborted) throw error;
      return new Connection(address, fallback).#connect(until).catch((second: unknown) => {
        // Of two refusals, the one to report is the one that got further.
        throw /does not support SSL/.test(messageOf(error)) || !mayBeTheTransport(second) ? second : error;
      });
    }
  }

  private constructor(address: Address, ssl: Transport) {
    const { hostaddr: host = address.host, port, user, dbname, options, sslnegotiation } = address;
    const application_name = address.application_name ?? address.fallback_application_name ?? 'watcher';
    this.#timeoutMs = address.timeoutMs;
    this.#client = new Client({
      ...{ host, port, user, database: dbname, options, application_name, ssl },
      sslnegotiation: (ssl && sslnegotiation) || 'postgres',
      password: () => passwordFor(address),
      enableChannelBinding: ssl !== false && address.channel_binding !== 'disable',
      stream: () => this.#socket,
      pipeline: true,
    });
    this.#client.on('error', () => this.destroy());
    const { connection } = this.#client;
    guardLogin(connection, address, ssl !== false, (error) => {
      connection.emit('error', error);
      connection.stream.destroy();
    });
    this.closed = new Promise((resolve) => this.#socket.once('close', () => resolve()));
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /**
   * Whether the session is ours alone. A pooler may give each transaction another, which loses prepared statements
   * and LISTEN. It shows by greeting us with a process id of its own making.
   */
  isDirect(): Promise<boolean> {
    this.#isDirect ??= this.query<{ pid: number }>('select pg_backend_pid() as pid').then(([row]) => {
      this.#isKnownDirect = row?.pid === Reflect.get(this.#client, 'processID');
      return this.#isKnownDirect;
    });
    return this.#isDirect;
  }

  /** Sent at once, even while earlier ones are unanswered. `waitMs` is how long it may itself wait, as for a lock. */
  async query<Row extends QueryResultRow>(statement: string | QueryConfig, waitMs = 0): Promise<Row[]> {
    // A statement with a name stays prepared in its session, which saves planning it each time.
    const keepsName = typeof statement === 'string' || this.#isKnownDirect;
    // Statements that follow each other closely leave in one packet.
    const { stream } = this.#client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    const pending = this.#client.query<Row>(keepsName ? statement : { ...statement, name: undefined });
    this.#statements += 1;
    pending.catch(() => {});
    // The server owes this answer only once it has given the earlier ones.
    const answer = this.#lastAnswer.then(() => this.#answer(pending, waitMs));
    this.#lastAnswer = answer.catch((error: unknown) =>
      endsSession(error) ? Promise.reject(error) : undefined,
    );
    this.#lastAnswer.catch(() => {});
    try {
      return (await answer).rows;
    } catch (error) {
      if (!endsSession(error)) throw error;
      this.destroy();
      throw error instanceof Silence ? error : new Interruption(messageOf(error));
    }
  }

  onNotification(hear: (payload: string | undefined) => void): void {
    this.#client.on('notification', ({ payload }) => hear(payload));
  }

  /** Says goodbye, which spares the server's log a complaint, and waits for no reply. */
  close(): void {
    this.#isOpen = false;
    this.#client.end(() => {});
    setTimeout(() => this.destroy(), this.#timeoutMs).unref();
  }

  destroy(): void {
    this.#isOpen = false;
    this.#socket.destroy();
  }

  /** Call it between transactions. */
  async prepareIfWorthwhile(): Promise<void> {
    if (this.#statements >= PREPARE_AFTER) await this.isDirect();
  }

  async #checkKind({ target_session_attrs: wanted = 'any' }: Address): Promise<void> {
    if (wanted === 'any' || wanted === 'prefer-standby') return;
    const [{ kinds } = { kinds: [] }] = await this.query<{ kinds: string[] }>(SELECT_KINDS);
    if (!kinds.includes(wanted)) throw new Unfit(`the server is not ${wanted}, as target_session_attrs asks`);
  }

  async #connect(until: AbortSignal | undefined): Promise<this> {
    const giveUp = (): void => this.destroy();
    until?.addEventListener('abort', giveUp);
    try {
      await this.#answer(this.#client.connect(), 0);
      return this;
    } catch (error) {
      this.destroy();
      throw error;
    } finally {
      until?.removeEventListener('abort', giveUp);
    }
  }

  /** The limit is on silence, not on the whole answer, so that a long page gets through a slow link. */
  #answer<Result>(pending: Promise<Result>, waitMs: number): Promise<Result> {
    const limitMs = this.#timeoutMs + waitMs;
    const progress = (): number => this.#socket.bytesRead;
    let seen = progress();
    let settled = false;
    return new Promise((resolve, reject) => {
      // After a turn of the loop: if this process was busy or suspended, the answer is waiting unread.
      const timer = setTimeout(() => setImmediate(check), limitMs);
      const check = (): void => {
        if (settled) return;
        if (progress() === seen) reject(new Silence(`no answer within ${limitMs / 1000} s`));
        else timer.refresh();
        seen = progress();
      };
      pending.then(resolve, reject).finally(() => {
        settled = true;
        clearTimeout(timer);
      });
    });
  }
}

/** Whether the server was reached, and might let the same user in with TLS switched the other way. */
function mayBeTheTransport(error: unknown): boolean {
  if ([Silence, Unfit, AggregateError].some((kind) => error instanceof kind) || errnoOf(error)) return false;
  const state = sqlStateOf(error);
  return state === undefined ? !/password/.test(messageOf(error)) : state === SQLSTATE.notAuthorized;
}
