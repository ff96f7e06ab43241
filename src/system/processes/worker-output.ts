import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../domain/limits.js';
import type { StreamMask } from '../../domain/secrets/stream-mask.js';
import { platform } from '../platform.js';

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

interface Pipe {
  /** For the child. Close it once the child has started. */
  readonly writeFd: number;
  readonly reader: Readable;
}

/**
 * Two real pipes. Node's own are sockets, on which a script's `echo oops > /dev/stderr` fails on Linux.
 * Undefined on other systems, and where they cannot be made; sockets then have to do.
 */
export function outputPipes(): [Pipe, Pipe] | undefined {
  if (!platform().usesNamedPipes) return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'watcher-'));
    const [stdout, stderr] = [join(folder, 'stdout'), join(folder, 'stderr')];
    execFileSync('mkfifo', [stdout, stderr], { stdio: 'ignore' });
    return [open(stdout), open(stderr)];
  } catch {
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function open(path: string): Pipe {
  // The reading end first and without waiting, or each end would wait for the other.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return {
    writeFd: openSync(path, constants.O_WRONLY),
    reader: new Socket({ fd, readable: true, writable: false }),
  };
}
