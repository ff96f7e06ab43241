import { closeSync, constants, fstatSync, openSync, writeSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { causeOf } from '../../domain/errors.js';
import { StaleCache } from '../../domain/state/key-value-store.js';
import { orUndefined } from '../../system/debug.js';
import { READ, readAt } from '../../system/files/read.js';

/** The length and the checksum. */
const HEADER_BYTES = 8;
const USUAL_RECORD_BYTES = 8192;
const MAX_TRIES = 5;

/** Closes the files of a library caller that never calls `dispose`. */
const abandoned = new FinalizationRegistry(closeSync);

/**
 * A file of checksummed records that only grows, so any number of processes can use it with no lock. It stays
 * open, so a process can go on with a file that another has deleted. After `close`, a use opens it again.
 */
export class RecordFile {
  readonly #path: string;
  #openFd: number | undefined;
  /** The file's length as far as this process knows. Others may have appended more. */
  #bytes: number;

  private constructor(path: string, fd: number, bytes: number) {
    this.#path = path;
    this.#bytes = bytes;
    this.#hold(fd);
  }

  static create(path: string, mode?: number): RecordFile {
    return new RecordFile(path, openSync(path, 'ax+', mode), 0);
  }

  static open(path: string, bytes: number): RecordFile {
    return new RecordFile(path, openExisting(path), bytes);
  }

  get #fd(): number {
    try {
      return this.#openFd ?? this.#hold(openExisting(this.#path));
    } catch (error) {
      throw new StaleCache(`cannot be opened again (${causeOf(error)})`);
    }
  }

  #hold(fd: number): number {
    abandoned.register(this, fd, this);
    this.#openFd = fd;
    return fd;
  }

  get bytes(): number {
    return this.#bytes;
  }

  close(): void {
    if (abandoned.unregister(this)) closeSync(this.#fd);
    this.#openFd = undefined;
  }

  isCutShort(): boolean {
    return fstatSync(this.#fd).size < this.#bytes;
  }

  readJson<Value>(offset: number): Value {
    return JSON.parse(this.#record(offset).toString());
  }

  /** A copy, which starts at the start of its buffer. */
  readBytes(offset: number): Uint8Array {
    return new Uint8Array(this.#record(offset));
  }

  #record(offset: number): Buffer {
    try {
      const start = readAt(this.#fd, offset, USUAL_RECORD_BYTES);
      const length = Math.min(HEADER_BYTES + start.readUInt32LE(0), this.#bytes - offset);
      const whole = length > start.length ? readAt(this.#fd, offset, length) : start;
      const record = whole.subarray(HEADER_BYTES, length);
      // Zeros, which a power cut can leave, would pass for an empty record.
      if (record.length > 0 && crc32(record) === start.readUInt32LE(4)) return record;
    } catch (error) {
      throw new StaleCache(`cannot be read (${causeOf(error)})`);
    }
    throw new StaleCache('is damaged');
  }

  /** Returns their offsets. */
  append(records: readonly (string | Uint8Array)[]): number[] {
    const { bytes, starts } = framed(records);
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const { size } = fstatSync(this.#fd);
      if (size < this.#bytes) throw new StaleCache('was cut short');
      if (writeSync(this.#fd, bytes) < bytes.length) break;
      // If another process has appended meanwhile, there is no telling where ours landed.
      if (fstatSync(this.#fd).size !== size + bytes.length) continue;
      this.#bytes = size + bytes.length;
      return starts.map((start) => size + start);
    }
    throw new Error('the cache took no write');
  }
}

/** Read-only, if that is all that can be had. */
function openExisting(path: string): number {
  const { O_APPEND, O_NONBLOCK, O_RDWR } = constants;
  return orUndefined(() => openSync(path, O_RDWR | O_APPEND | O_NONBLOCK)) ?? openSync(path, READ);
}

function framed(records: readonly (string | Uint8Array)[]): { bytes: Buffer; starts: number[] } {
  // A UTF-16 unit takes three bytes at most.
  const buffer = Buffer.allocUnsafe(records.reduce((sum, { length }) => sum + HEADER_BYTES + 3 * length, 0));
  let end = 0;
  const starts = records.map((record) => {
    const start = end;
    const body = start + HEADER_BYTES;
    if (typeof record !== 'string') buffer.set(record, body);
    end = body + (typeof record === 'string' ? buffer.write(record, body) : record.length);
    buffer.writeUInt32LE(end - body, start);
    buffer.writeUInt32LE(crc32(buffer.subarray(body, end)), start + 4);
    return start;
  });
  return { bytes: buffer.subarray(0, end), starts };
}
