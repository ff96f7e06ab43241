import { crc32 } from 'node:zlib';
import { assert } from '../../domain/errors.js';
import { type KeyValueStore, StaleCache } from '../../domain/state/key-value-store.js';
import { debug } from '../../system/debug.js';
import { HashIndex, type Heads } from './hash-index.js';
import type { RecordFile } from './record-file.js';

/** What a snapshot needs to find the archive as it was then. Whatever is appended later changes nothing for it. */
export interface ArchivePlace {
  readonly name: string;
  readonly bytes: number;
  readonly heads: Heads;
  /** Entries that the snapshot carries itself, so that they need no look-up. Null means that the key has no value. */
  readonly warm: readonly (readonly [string, unknown])[];
}

type Entry = [key: string, value: unknown];

/** A look-up parses its whole record, so records are small. Each has a header and a checksum, so not tiny. */
const ENTRIES_IN_A_RECORD = 16;
const MOST_UNWRITTEN = 500;
/** Few enough that a pass over the history drops them before the collector has moved them to the old heap. */
const MOST_REMEMBERED = 200;
/** Until it is saved, the index is on the heap, where each byte costs several. */
const MOST_UNSAVED_KEYS = 100_000;

/** The cache's key-value store: an append-only file with a hash index. If writes fail, it keeps entries in memory. */
export class Archive implements KeyValueStore {
  readonly name: string;
  readonly #open: () => RecordFile;
  readonly #heads: Heads | undefined;
  #unwritten = new Map<string, unknown>();
  #remembered: Map<string, unknown>;
  #warm: ArchivePlace['warm'];
  #disk: { file: RecordFile; index: HashIndex } | undefined;
  #mostUnwritten = MOST_UNWRITTEN;
  #unsavedKeys = 0;
  #lastRead: { offset: number; entries: Entry[] } | undefined;

  /** A new archive calls `open` only once it has something to write, so that reading nothing creates nothing. */
  constructor(name: string, open: () => RecordFile, from?: ArchivePlace) {
    this.name = name;
    this.#open = open;
    this.#heads = from?.heads;
    this.#warm = from?.warm ?? [];
    this.#remembered = new Map(this.#warm);
    if (from) this.#onDisk();
  }

  get(key: string): unknown {
    const known = this.#unwritten.get(key) ?? this.#remembered.get(key);
    if (known !== undefined) return known ?? undefined;
    const offset = this.#disk?.index.get(key);
    if (offset === undefined) return undefined;
    const value = this.#recordAt(offset).find(([storedKey]) => storedKey === key)?.[1];
    if (value === undefined) throw new StaleCache('has two keys with one hash');
    this.#remembered.set(key, value);
    return value;
  }

  set(key: string, value: unknown): void {
    this.#unwritten.set(key, value);
  }

  close(): void {
    this.#disk?.file.close();
  }

  /** Writes pending entries once there are many, which keeps memory bounded during a long read. */
  spillToDisk(): void {
    if (this.#remembered.size > MOST_REMEMBERED + this.#warm.length) this.#remembered = new Map();
    if (this.#unwritten.size < this.#mostUnwritten) return;
    try {
      this.#write();
      this.#remembered = new Map();
      if (this.#unsavedKeys > MOST_UNSAVED_KEYS) this.#saveIndex();
    } catch (error) {
      if (error instanceof StaleCache) throw error;
      debug('writing the cache', error);
      this.#mostUnwritten *= 2;
    }
  }

  /** Throws if the disk takes no writes. */
  save(warmKeys: Iterable<string>): ArchivePlace {
    this.#warm = Array.from(warmKeys, (key) => [key, this.get(key) ?? null]);
    for (const [key, value] of [...this.#warm, ...this.#write()]) this.#remembered.set(key, value);
    const heads = this.#saveIndex();
    return { name: this.name, bytes: this.#onDisk().file.bytes, heads, warm: this.#warm };
  }

  /** A pass over the history asks for neighbours, which share a record. */
  #recordAt(offset: number): Entry[] {
    if (this.#lastRead?.offset !== offset)
      this.#lastRead = { offset, entries: this.#onDisk().file.readJson(offset) };
    return this.#lastRead.entries;
  }

  #saveIndex(): Heads {
    this.#unsavedKeys = 0;
    return this.#onDisk().index.save();
  }

  #write(): Entry[] {
    const { file, index } = this.#onDisk();
    const entries = [...this.#unwritten];
    if (entries.length === 0) return entries;
    const records = Array.from({ length: Math.ceil(entries.length / ENTRIES_IN_A_RECORD) }, (_, place) =>
      entries.slice(place * ENTRIES_IN_A_RECORD, (place + 1) * ENTRIES_IN_A_RECORD),
    );
    const offsets = file.append(records.map((record) => JSON.stringify(record)));
    for (const [place, record] of records.entries()) {
      const offset = offsets[place];
      assert(offset !== undefined, 'each record has an offset');
      for (const [key] of record) index.set(key, offset);
    }
    this.#unsavedKeys += entries.length;
    // Not `clear`, after which the collector holds on to the old values for much longer.
    this.#unwritten = new Map();
    return entries;
  }

  #onDisk(): { file: RecordFile; index: HashIndex } {
    if (!this.#disk) {
      const file = this.#open();
      this.#disk = { file, index: new HashIndex(file, crc32(this.name), this.#heads) };
    }
    return this.#disk;
  }
}
