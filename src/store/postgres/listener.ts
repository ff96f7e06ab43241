import { setTimeout as sleep } from 'node:timers/promises';
import type { Address } from './address.js';
import { Connection } from './connection.js';
import { CHANNEL } from './tables.js';

const RECONNECT_MS = 500;
/** A connection that only listens would never learn that the network has dropped it. */
const PING_MS = 15_000;

/** Wakes a store's subscribers on NOTIFY. They share one connection, which lasts as long as any of them. */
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

  #wakeAll(): void {
    for (const { wake } of this.#subscribers) wake();
  }
}
