import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KeyValueStore } from '../../domain/ledger/key-value-store.js';
import { randomId } from '../../system/ids.js';
import { Archive } from './archive.js';
import { RecordFile } from './record-file.js';

// Room on disk for a walk through a long history. Short work never touches the disk, and where the disk takes no
// writes, memory has to do. A file loses its name at once, so it goes with its process, however that ends.

export class Scratch {
  #file: RecordFile | undefined;

  storage(): KeyValueStore {
    const archive = new Archive(randomId(), () => this.#open());
    return {
      get: (key) => archive.get(key),
      set(key, value) {
        archive.set(key, value);
        archive.spillToDisk();
      },
    };
  }

  /** Puts a large value away, and returns the way to get it back. */
  stow<Value>(value: Value): () => Value {
    try {
      return this.#fetcher(this.#open().append([JSON.stringify(value)])[0] ?? 0);
    } catch {
      return () => value;
    }
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  /** Apart from `stow`, where a closure would keep the value alive. */
  #fetcher<Value>(offset: number): () => Value {
    return () => JSON.parse(this.#open().read(offset).toString());
  }

  #open(): RecordFile {
    if (!this.#file) {
      const path = join(tmpdir(), `watcher-${randomId()}`);
      this.#file = RecordFile.create(path, 0o600);
      rmSync(path);
    }
    return this.#file;
  }
}

export async function withScratch<Result>(work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
  const scratch = new Scratch();
  try {
    return await work(scratch);
  } finally {
    scratch.close();
  }
}
