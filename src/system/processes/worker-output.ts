import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../domain/limits.js';
import type { StreamMask } from '../../domain/secrets/stream-mask.js';

/** A process that the worker left behind can hold its output open for ever. */
const DRAIN_MS = 500;

/** One of a worker's output streams: passed on as it is, and its end kept with secrets masked. */
export class WorkerOutput {
  readonly #source: Readable;
  readonly #onChunk: ((chunk: Buffer) => void) | undefined;
  readonly #mask: StreamMask;
  readonly #chunks: Buffer[] = [];
  #bytes = 0;
  #draining = false;

  constructor(
    source: Readable,
    sink: Writable | undefined,
    mask: StreamMask,
    onChunk?: (chunk: Buffer) => void,
  ) {
    this.#mask = mask;
    this.#source = source;
    this.#onChunk = onChunk;
    // A reader that has gone away, as `head` does, must not end the worker or hold it up.
    let open = true;
    const resume = (): void => void source.resume();
    const giveUp = (): void => {
      open = false;
      resume();
    };
    sink?.on('drain', resume).on('error', giveUp);
    source.once('close', () => sink?.off('drain', resume).off('error', giveUp));
    source.on('data', (chunk: Buffer) => {
      this.#keep(this.#mask.push(chunk));
      if (sink && open && !sink.write(chunk) && !this.#draining) source.pause();
    });
  }

  /** Call it once the worker has exited. */
  async tail(): Promise<string> {
    this.#draining = true;
    this.#source.resume();
    await Promise.race([finished(this.#source).catch(() => {}), sleep(DRAIN_MS, undefined, { ref: false })]);
    // After a long pause of this process the timer can come before what is waiting to be read.
    await nextTurn();
    this.#source.destroy();
    this.#keep(this.#mask.end());
    return Buffer.concat(this.#chunks).toString();
  }

  #keep(chunk: Buffer): void {
    this.#onChunk?.(chunk);
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    while (this.#bytes > LIMITS.workerOutputBytes) this.#bytes -= this.#chunks.shift()?.length ?? 0;
  }
}
