import { setTimeout as sleep } from 'node:timers/promises';
import type { Address } from './address.js';
import { Connection } from './connection.js';
import { SQLSTATE, sqlStateOf } from './failure.js';
import { CHANNEL, LAST_NUMBER } from './tables.js';

const RECONNECT_MS = 500;
/** A connection that only listens would never learn that the network has dropped it. */
const PING_MS = 15_000;
const POLL_MS = 200;

/**
 * Wakes a store's subscribers on NOTIFY, or behind a pooler when the last row changes. They share one connection,
 * which lasts as long as any of them.
 */
export class Listener {
  readonly #address: Address;
  readonly #subscribers = new Set<{ wake(): void }>();
  #current: { stop: AbortController; tried: Promise<void> } | undefined;

  constructor(address: Address) {
    this.#address = address;
  }

  /** Resolves once listening has begun, or has failed for the first time. It goes on trying. */
  async subscribe(wake: () => void, until: AbortSignal): Promise<void> {
    if (until.aborted) return;
    const subscriber = { wake };
    this.#subscribers.add(subscriber);
    until.addEventListener('abort', () => this.#unsubscribe(subscriber), { once: true });
    if (!this.#current) {
      const stop = new AbortController();
      this.#current = { stop, tried: new Promise((tried) => void this.#keepListening(stop.signal, tried)) };
    }
    await this.#current.tried;
  }

  #unsubscribe(subscriber: { wake(): void }): void {
    this.#subscribers.delete(subscriber);
    if (this.#subscribers.size > 0) return;
    this.#current?.stop.abort();
    this.#current = undefined;
  }

  async #keepListening(stop: AbortSignal, tried: () => void): Promise<void> {
    for (let isFirst = true; !stop.aborted; isFirst = false) {
      // Whatever was announced while nobody listened is lost.
      const onListening = isFirst ? tried : () => this.#wakeAll();
      // What is wrong with the server is for the reads to report.
      await this.#listen(stop, onListening).catch(() => {});
      tried();
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }

  async #listen(stop: AbortSignal, onListening: () => void): Promise<void> {
    const connection = await Connection.open(this.#address, stop);
    const close = (): void => connection.close();
    const ping = setInterval(() => connection.query('select').catch(close), PING_MS).unref();
    stop.addEventListener('abort', close);
    try {
      if (!(await connection.isDirect())) return await this.#poll(connection, onListening);
      connection.onNotification((ledger) => ledger === this.#address.ledger && this.#wakeAll());
      await connection.query(`listen ${CHANNEL}`);
      onListening();
      await connection.closed;
    } finally {
      clearInterval(ping);
      stop.removeEventListener('abort', close);
      connection.destroy();
    }
  }

  /** A LISTEN would stay behind in one of the pooler's sessions, and be heard by whoever has that next. */
  async #poll(connection: Connection, onListening: () => void): Promise<void> {
    let known = await this.#lastNumber(connection);
    onListening();
    for (;;) {
      await sleep(POLL_MS, undefined, { ref: false });
      if (!connection.isOpen) return;
      const last = await this.#lastNumber(connection);
      if (last !== known) this.#wakeAll();
      known = last;
    }
  }

  async #lastNumber(connection: Connection): Promise<string | undefined> {
    try {
      const statement = { text: `${LAST_NUMBER} as last`, values: [this.#address.ledger] };
      return (await connection.query<{ last: string }>(statement))[0]?.last;
    } catch (error) {
      if (sqlStateOf(error) === SQLSTATE.noSuchTable) return undefined;
      throw error;
    }
  }

  #wakeAll(): void {
    for (const { wake } of this.#subscribers) wake();
  }
}
