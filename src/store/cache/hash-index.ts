import type { RecordFile } from './record-file.js';

const BUCKET_BITS = 10;
const NONE = -1;

/** The offset of each bucket's newest block. They are all that changes, and they live in the snapshot. */
export type Heads = readonly number[];

/** Entries of one bucket, as one record: the offset of the next older block, the hashes, then their offsets. */
interface Block {
  readonly at: number;
  readonly hashes: Float64Array;
  readonly offsets: Float64Array;
}

interface Bucket {
  /** Newest first, and each larger than the one before, so there are few. */
  blocks: Block[];
  readonly unsaved: Map<number, number>;
}

/**
 * From keys to the offsets of records, within the same file. A look-up reads one bucket. It goes by 62 bits of
 * hash, so the caller checks the key in the record; the salt makes a collision one that a rebuild cures.
 */
export class HashIndex {
  readonly #file: RecordFile;
  readonly #salt: number;
  readonly #heads: number[];
  readonly #buckets = new Map<number, Bucket>();

  constructor(file: RecordFile, salt: number, heads: Heads = Array(2 ** BUCKET_BITS).fill(NONE)) {
    this.#file = file;
    this.#salt = salt;
    this.#heads = [...heads];
  }

  get(key: string): number | undefined {
    const { place, hash } = hashOf(key, this.#salt);
    const { blocks, unsaved } = this.#bucket(place);
    const offset = unsaved.get(hash);
    if (offset !== undefined) return offset;
    for (const { hashes, offsets } of blocks) {
      const index = hashes.indexOf(hash);
      if (index !== -1) return offsets[index];
    }
    return undefined;
  }

  set(key: string, offset: number): void {
    const { place, hash } = hashOf(key, this.#salt);
    this.#bucket(place).unsaved.set(hash, offset);
  }

  save(): Heads {
    const changes = [...this.#buckets].flatMap(([place, bucket]) =>
      bucket.unsaved.size > 0 ? { place, bucket, ...merged(bucket) } : [],
    );
    if (changes.length === 0) return this.#heads;
    const offsets = this.#file.append(changes.map(({ numbers }) => new Uint8Array(numbers.buffer)));
    for (const [index, { place, bucket, numbers, older }] of changes.entries()) {
      const at = offsets[index] ?? NONE;
      this.#heads[place] = at;
      bucket.blocks = [blockOf(at, numbers), ...older];
      bucket.unsaved.clear();
    }
    return this.#heads;
  }

  #bucket(place: number): Bucket {
    const known = this.#buckets.get(place);
    if (known) return known;
    const bucket: Bucket = { blocks: [], unsaved: new Map() };
    for (let at = this.#heads[place] ?? NONE; at !== NONE; ) {
      const numbers = new Float64Array(new Uint8Array(this.#file.read(at)).buffer);
      bucket.blocks.push(blockOf(at, numbers));
      at = numbers[0] ?? NONE;
    }
    this.#buckets.set(place, bucket);
    return bucket;
  }
}

function blockOf(at: number, numbers: Float64Array): Block {
  const count = (numbers.length - 1) / 2;
  return { at, hashes: numbers.subarray(1, 1 + count), offsets: numbers.subarray(1 + count) };
}

/** As in counting in binary, a new block takes in those that are not much larger. Newer entries come first. */
function merged({ blocks, unsaved }: Bucket): { numbers: Float64Array; older: Block[] } {
  const [hashes, offsets] = [[...unsaved.keys()], [...unsaved.values()]];
  let taken = 0;
  for (const block of blocks) {
    if (block.hashes.length >= 2 * hashes.length) break;
    taken += 1;
    block.hashes.forEach((hash, index) => {
      if (unsaved.has(hash)) return;
      hashes.push(hash);
      offsets.push(block.offsets[index] ?? NONE);
    });
  }
  const older = blocks.slice(taken);
  return { numbers: new Float64Array([older[0]?.at ?? NONE].concat(hashes, offsets)), older };
}

/** Two independent 32-bit lanes. A cryptographic hash would cost more to load than a whole look-up takes. */
function hashOf(key: string, salt: number): { place: number; hash: number } {
  let [a, b] = [salt, ~salt];
  for (let index = 0; index < key.length; index++) {
    const unit = key.charCodeAt(index);
    a = Math.imul(a ^ unit, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b + unit, 0x85ebca6b);
    b ^= b >>> 13;
  }
  return { place: a & (2 ** BUCKET_BITS - 1), hash: (a >>> 12) * 2 ** 32 + (b >>> 0) };
}
