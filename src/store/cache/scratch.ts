import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KeyValueStore } from '../../domain/state/key-value-store.js';
import { orUndefined } from '../../system/debug.js';
import { randomId } from '../../system/ids.js';
import { Archive } from './archive.js';
import { RecordFile } from './record-file.js';

// Temporary storage for a pass over a long history. Short work never touches the disk, and if writes fail, memory has
// to do. The file is unlinked at once, so it goes with its process, however that ends.

export class Scratch {
  #file: RecordFile | undefined;

  newStore(): KeyValueStore {
    const archive = new Archive(randomId(), () => this.#open());
    return {
      get(key) {
        // The archive remembers what it has read, so a pass that only reads needs this too.
        archive.spillToDisk();
        return archive.get(key);
      },
      set(key, value) {
        archive.set(key, value);
        archive.spillToDisk();
      },
    };
  }

  /** Writes a large value to disk, and returns a function that reads it back. */
  stow<Value>(value: Value): () => Value {
    const offset = orUndefined(() => this.#open().append([JSON.stringify(value)])[0]);
    return offset === undefined ? () => value : this.#fetcher(offset);
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  /** A method of its own, because a closure inside `stow` would keep the value alive. */
  #fetcher<Value>(offset: number): () => Value {
    return () => this.#open().readJson(offset);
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
