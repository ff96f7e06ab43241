import type { Client } from '../client.js';
import { CLIENTS } from '../clients.js';
import type { Fields } from './fields.js';
import { Spending } from './spending.js';
import { type Onlooker, Transcript } from './transcript.js';

/** Qwen Code comes before Claude Code, whose format it has adopted. */
const { qwen, ...others } = CLIENTS;
const IN_ORDER: Record<string, Client> = { qwen, ...others };

export type Stream = 'stdout' | 'stderr';

interface Reading {
  readonly client: Client;
  readonly transcript: Transcript;
  read(event: Fields): void;
}

/**
 * Hands a worker's JSON objects to the adapter of the client that printed them. A client is known by the shape of its
 * output, not by the command's name, so a wrapper script makes no difference.
 */
export class ClientReader {
  /** Undefined until a client is recognised. */
  reading: Reading | undefined;
  readonly #onlooker: Onlooker | undefined;
  readonly #spending: Spending;

  constructor({ onlooker, spending = new Spending() }: { onlooker?: Onlooker; spending?: Spending }) {
    this.#spending = spending;
    this.#onlooker = onlooker;
  }

  read(event: Fields, stream: Stream): void {
    const isItsOwn = ({ output }: Client): boolean =>
      (stream === 'stdout' || output.endsOnStderr === true) && output.recognises(event);
    const current = this.reading;
    // A wrapper may fall back on another client after one has failed.
    if (!current || (current.transcript.error && !isItsOwn(current.client))) {
      const found = Object.entries(IN_ORDER).find(([, client]) => isItsOwn(client));
      if (found) this.#start(...found);
    }
    if (this.reading && (stream === 'stdout' || isItsOwn(this.reading.client))) this.reading.read(event);
  }

  #start(name: string, client: Client): void {
    const transcript = new Transcript(name, this.#spending, this.#onlooker);
    this.reading = { client, transcript, read: client.output.reader(transcript) };
  }
}
