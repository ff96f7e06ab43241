import { StringDecoder } from 'node:string_decoder';
import { causeOf, errnoOf, WatcherError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { readPart } from './read.js';

const BOOKMARK_BYTES = 4096;

/** Reads a `BoundedLog` as it grows. Its start may be dropped at any time, so a place in it is known by its bytes. */
export class LogReader {
  readonly #path: string;
  readonly #decoder = new StringDecoder();
  #offset = 0;
  #lastBytes: Buffer = Buffer.alloc(0);
  #unfinishedLine = '';

  constructor(path: string) {
    this.#path = path;
  }

  /** The lines since the last call. One that has no end yet waits, unless this call is the last. */
  newLines(isLast: boolean): string[] {
    const lines = (this.#unfinishedLine + this.#decoder.write(this.#newBytes())).split('\n');
    this.#unfinishedLine = lines.pop() ?? '';
    const cannotWait = isLast ? this.#unfinishedLine !== '' : this.#unfinishedLine.length > LIMITS.logBytes;
    if (cannotWait) {
      lines.push(this.#unfinishedLine);
      this.#unfinishedLine = '';
    }
    return lines;
  }

  #newBytes(): Buffer {
    const log = this.#whole();
    // It is empty for a moment while it is being cut.
    if (log.length === 0) return log;
    const known = this.#lastBytes;
    const isInPlace = log.subarray(this.#offset - known.length, this.#offset).equals(known);
    const foundAt = isInPlace ? this.#offset - known.length : log.lastIndexOf(known);
    if (foundAt < 0) this.#unfinishedLine = '';
    [this.#offset, this.#lastBytes] = [log.length, log.subarray(-BOOKMARK_BYTES)];
    return log.subarray(foundAt < 0 ? 0 : foundAt + known.length);
  }

  #whole(): Buffer {
    try {
      return readPart(this.#path, 'end', LIMITS.logBytes).bytes;
    } catch (error) {
      if (errnoOf(error) === 'ENOENT') return Buffer.alloc(0);
      throw new WatcherError('store_unavailable', `cannot read the log ${this.#path}: ${causeOf(error)}`);
    }
  }
}
