/** Entries that were saved together, oldest first. */
interface Block {
  readonly at: number;
  readonly hashes: Float64Array;
  readonly offsets: Float64Array;
}

export const NO_BLOCK = -1;
const FILTER_BYTES = 2048;

/**
 * One bucket of the hash index, a map from hashes to offsets. On disk it is a chain of blocks, each a list of
 * numbers: the offset of the next older block, the hashes, then their offsets.
 */
export class Bucket {
  /** Newest first, and each larger than the one before, so there are few. */
  #blocks: Block[] = [];
  #hashes: number[] = [];
  #offsets: number[] = [];
  /** The unsaved hashes that a block may have too. */
  #repeated = new Set<number>();
  /** A Bloom filter with one bit a hash. Most keys of a long read are new, and this spares them the search. */
  readonly #filter = new Uint8Array(FILTER_BYTES);

  constructor(head: number, read: (at: number) => Float64Array) {
    for (let at = head; at !== NO_BLOCK; ) {
      const numbers = read(at);
      const block = blockOf(at, numbers);
      for (const hash of block.hashes) this.#note(hash);
      this.#blocks.push(block);
      at = numbers[0] ?? NO_BLOCK;
    }
  }

  get(hash: number): number | undefined {
    if (!this.#mayHave(hash)) return undefined;
    for (const { hashes, offsets } of [{ hashes: this.#hashes, offsets: this.#offsets }, ...this.#blocks]) {
      const index = hashes.lastIndexOf(hash);
      if (index !== -1) return offsets[index];
    }
    return undefined;
  }

  set(hash: number, offset: number): void {
    const unsaved = this.#repeated.has(hash) ? this.#hashes.lastIndexOf(hash) : -1;
    if (unsaved !== -1) {
      this.#offsets[unsaved] = offset;
      return;
    }
    if (this.#mayHave(hash)) this.#repeated.add(hash);
    this.#note(hash);
    this.#hashes.push(hash);
    this.#offsets.push(offset);
  }

  /** The unsaved entries as a block, merged with each newest block under twice its size (size-tiered compaction). */
  nextBlock(): { numbers: Float64Array; savedAt(at: number): void } | undefined {
    if (this.#hashes.length === 0) return undefined;
    let [count, taken] = [this.#hashes.length, 0];
    for (const { hashes } of this.#blocks) {
      if (hashes.length >= 2 * count) break;
      count += hashes.length;
      taken += 1;
    }
    const [hashes, offsets]: [number[], number[]] = [[], []];
    for (const block of this.#blocks.slice(0, taken).reverse()) {
      for (let index = 0; index < block.hashes.length; index++) {
        const hash = block.hashes[index] ?? 0;
        if (this.#repeated.has(hash)) continue;
        hashes.push(hash);
        offsets.push(block.offsets[index] ?? 0);
      }
    }
    const older = this.#blocks.slice(taken);
    const link = [older[0]?.at ?? NO_BLOCK];
    const numbers = new Float64Array(link.concat(hashes, this.#hashes, offsets, this.#offsets));
    return { numbers, savedAt: (at) => this.#startFrom([blockOf(at, numbers), ...older]) };
  }

  #startFrom(blocks: Block[]): void {
    this.#blocks = blocks;
    this.#hashes = [];
    this.#offsets = [];
    this.#repeated = new Set();
  }

  #mayHave(hash: number): boolean {
    return ((this.#filter[(hash >>> 3) & (FILTER_BYTES - 1)] ?? 0) & (1 << (hash & 7))) !== 0;
  }

  #note(hash: number): void {
    const byte = (hash >>> 3) & (FILTER_BYTES - 1);
    this.#filter[byte] = (this.#filter[byte] ?? 0) | (1 << (hash & 7));
  }
}

function blockOf(at: number, numbers: Float64Array): Block {
  const count = (numbers.length - 1) / 2;
  return { at, hashes: numbers.subarray(1, 1 + count), offsets: numbers.subarray(1 + count) };
}
