import type { Damage } from '../../domain/ledger/damage.js';
import { LIMITS, mebibytes } from '../../domain/limits.js';
import { readAt } from '../../system/files/read.js';
import { decodeLine, type Line, RECORD_START } from '../format/line.js';
import { Sequencer, type SequencerPlace } from '../format/sequencer.js';

const NEWLINE = 0x0a;
const ANCHOR_BYTES = 64;
/** Small, so that a page's events are garbage before the collector has to move them. */
const PAGE_BYTES = 96 * 1024;

export interface ReaderPlace {
  readonly offset: number;
  readonly lineNumber: number;
  readonly anchor: string;
  readonly skippingLongLine: boolean;
  readonly sequencer?: SequencerPlace;
}

const START: ReaderPlace = { offset: 0, lineNumber: 1, anchor: '', skippingLongLine: false };

/** Reads the file by byte offset, a chunk at a time, and never consumes half of a write. */
export class Reader {
  #offset: number;
  #lineNumber: number;
  /** The last bytes consumed. They end in a checksum, so no other ledger has them at this offset. */
  #anchor: Buffer;
  #skippingLongLine: boolean;
  /** The start of a line after the offset, which its writer may still finish. */
  #fragment: Buffer = Buffer.alloc(0);
  readonly #sequencer: Sequencer;

  constructor(from: ReaderPlace = START) {
    this.#offset = from.offset;
    this.#lineNumber = from.lineNumber;
    this.#anchor = Buffer.from(from.anchor, 'base64');
    this.#skippingLongLine = from.skippingLongLine;
    this.#sequencer = new Sequencer(from.sequencer);
  }

  place(withDamage: boolean): ReaderPlace {
    return {
      offset: this.#offset,
      lineNumber: this.#lineNumber,
      anchor: this.#anchor.toString('base64'),
      skippingLongLine: this.#skippingLongLine,
      sequencer: (withDamage ? this.#sequencer : this.#sequencer.fork()).place(),
    };
  }

  get headSeq(): number {
    return this.#sequencer.headSeq;
  }

  get damage(): readonly Damage[] {
    return this.#sequencer.damage;
  }

  get bytesSeen(): number {
    return this.#offset + this.#fragment.length;
  }

  get endsMidLine(): boolean {
    return this.#fragment.length > 0 || (this.#anchor.at(-1) ?? NEWLINE) !== NEWLINE;
  }

  /** Whether the file still holds what was read from it. */
  matches(fd: number): boolean {
    return readAt(fd, this.#offset - this.#anchor.length, this.#anchor.length).equals(this.#anchor);
  }

  /** The damage that the fragment and an open batch will be, once another write follows them. */
  unfinished(): Damage[] {
    const ahead = this.#sequencer.fork();
    ahead.feed(this.#fragment.toString(), this.#lineNumber);
    ahead.abandonBatch();
    return [...ahead.damage];
  }

  next(fd: number, fileBytes: number): { lines: Line[]; atEnd: boolean } {
    const { chunk, atEnd } = this.#nextChunk(fd, fileBytes, PAGE_BYTES);
    const wholeBytes = chunk.lastIndexOf(NEWLINE) + 1;
    this.#fragment = Buffer.alloc(0);
    if (wholeBytes > 0) this.#consumeLines(chunk.subarray(0, wholeBytes));
    if (atEnd && wholeBytes < chunk.length) this.#consumeTail(chunk.subarray(wholeBytes));
    else if (!atEnd && wholeBytes === 0) this.#consumeLongLine(chunk);
    return { lines: this.#sequencer.take(), atEnd };
  }

  #nextChunk(fd: number, fileBytes: number, most: number): { chunk: Buffer; atEnd: boolean } {
    const chunk = readAt(fd, this.#offset, Math.min(Math.max(fileBytes - this.#offset, 0), most));
    const atEnd = chunk.length < most;
    if (atEnd || most === LIMITS.lineBytes || chunk.includes(NEWLINE)) return { chunk, atEnd };
    return this.#nextChunk(fd, fileBytes, LIMITS.lineBytes);
  }

  #consumeLines(bytes: Buffer): void {
    for (const text of bytes.toString('utf8', 0, bytes.length - 1).split('\n')) {
      if (!this.#skippingLongLine) this.#sequencer.feed(text, this.#lineNumber);
      this.#skippingLongLine = false;
      this.#lineNumber += 1;
    }
    this.#advance(bytes);
  }

  /** A last line with no newline is judged at once, unless it looks like a write that is under way. */
  #consumeTail(bytes: Buffer): void {
    if (!this.#skippingLongLine) {
      const last = bytes.subarray(Math.max(bytes.lastIndexOf(RECORD_START), 0));
      const text = last.toString().trim();
      if (text.startsWith('{') && 'problem' in decodeLine(text)) this.#fragment = last;
    }
    const settled = bytes.subarray(0, bytes.length - this.#fragment.length);
    if (!this.#skippingLongLine) this.#sequencer.feed(settled.toString(), this.#lineNumber);
    this.#advance(settled);
  }

  #consumeLongLine(bytes: Buffer): void {
    const problem = `is longer than ${mebibytes(LIMITS.lineBytes)}`;
    if (!this.#skippingLongLine) this.#sequencer.reject(bytes.toString(), this.#lineNumber, problem);
    this.#skippingLongLine = true;
    this.#advance(bytes);
  }

  #advance(bytes: Buffer): void {
    this.#offset += bytes.length;
    this.#anchor = Buffer.concat([this.#anchor, bytes.subarray(-ANCHOR_BYTES)]).subarray(-ANCHOR_BYTES);
  }
}
