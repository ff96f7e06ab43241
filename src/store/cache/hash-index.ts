import { assert } from '../../domain/errors.js';
import { fingerprintOf } from '../../domain/ledger/fingerprint.js';
import { Bucket, NO_BLOCK } from './bucket.js';
import type { RecordFile } from './record-file.js';

const BUCKETS = 1024;

/** The offset of each bucket's newest block. They are all that changes, and they live in the snapshot. */
export type Heads = readonly number[];

/**
 * Maps keys to the offsets of records, and is stored in the same file. A look-up reads one bucket. It compares only
 * 62 bits of hash, so the caller checks the key in the record. A rebuild changes the salt, which cures a collision.
 */
export class HashIndex {
  readonly #file: RecordFile;
  readonly #salt: number;
  readonly #heads: number[];
  readonly #buckets = new Map<number, Bucket>();

  constructor(file: RecordFile, salt: number, heads: Heads = Array(BUCKETS).fill(NO_BLOCK)) {
    this.#file = file;
    this.#salt = salt | 0;
    this.#heads = [...heads];
  }

  get(key: string): number | undefined {
    const { spare, hash } = fingerprintOf(key, this.#salt);
    return this.#bucket(spare).get(hash);
  }

  set(key: string, offset: number): void {
    const { spare, hash } = fingerprintOf(key, this.#salt);
    this.#bucket(spare).set(hash, offset);
  }

  save(): Heads {
    const changes = [...this.#buckets].flatMap(([place, bucket]) => {
      const block = bucket.nextBlock();
      return block ? { place, block } : [];
    });
    if (changes.length === 0) return this.#heads;
    const offsets = this.#file.append(changes.map(({ block }) => new Uint8Array(block.numbers.buffer)));
    for (const [index, { place, block }] of changes.entries()) {
      const at = offsets[index];
      assert(at !== undefined, 'each block has an offset');
      this.#heads[place] = at;
      block.savedAt(at);
    }
    return this.#heads;
  }

  #bucket(spareBits: number): Bucket {
    const place = spareBits & (BUCKETS - 1);
    const known = this.#buckets.get(place);
    if (known) return known;
    const read = (at: number): Float64Array => new Float64Array(this.#file.readBytes(at).buffer);
    const bucket = new Bucket(this.#heads[place] ?? NO_BLOCK, read);
    this.#buckets.set(place, bucket);
    return bucket;
  }
}
