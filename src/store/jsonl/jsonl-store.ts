import {
  closeSync,
  constants,
  existsSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  type Stats,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, errnoOf, WatcherError } from '../../domain/errors.js';
import { type Damage, repairDrafts } from '../../domain/ledger/damage.js';
import { placeEvents, type StoredEvent } from '../../domain/ledger/stored-events.js';
import { isoTime } from '../../domain/time.js';
import { orUndefined } from '../../system/debug.js';
import { watchFiles } from '../../system/files/file-wakeups.js';
import { READ, withFile } from '../../system/files/read.js';
import { randomId } from '../../system/ids.js';
import { withFolderLock } from '../folder-lock.js';
import { encodeLines } from '../format/line.js';
import type { AppendMode, Bookmark, Cursor, Page, Store } from '../store.js';
import { Reader, type ReaderPlace } from './reader.js';

const APPEND = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;

/** An append sets the file's time a moment before its size. */
const APPEND_SETTLES_MS = 25;

/** The file as it was at the last read. */
type Stamp = Pick<Stats, 'ino' | 'size' | 'mtimeMs'>;

export class JsonlCursor implements Cursor {
  #reader: Reader;
  #stamp: Stamp | undefined;
  readonly #path: string;
  readonly #onSynced: ((fd: number) => void) | undefined;

  constructor(path: string, from: Bookmark = '{}', onSynced?: (fd: number) => void) {
    const { reader, stamp }: { reader?: ReaderPlace; stamp?: Stamp } = JSON.parse(from);
    this.#path = path;
    this.#onSynced = onSynced;
    this.#reader = new Reader(reader);
    this.#stamp = stamp;
  }

  async read(): Promise<Page> {
    try {
      const page = this.#withFile(READ, (fd, file) => !this.#looksEdited(file) && this.#nextPage(fd, file));
      if (page) return page;
      await sleep(APPEND_SETTLES_MS);
      return this.#withFile(READ, (fd, file) => this.#nextPage(fd, file));
    } catch (error) {
      if (errnoOf(error) === 'ENOENT' && ![this.#path, dirname(this.#path)].some(isBrokenLink)) {
        const restarted = this.#reader.bytesSeen > 0;
        if (restarted) [this.#reader, this.#stamp] = [new Reader(), undefined];
        return { events: [], restarted, atEnd: true, progress: 1 };
      }
      throw this.#unavailable('read', error);
    }
  }

  async append(events: readonly StoredEvent[], mode: AppendMode): Promise<boolean> {
    try {
      return this.#withFile(APPEND, (fd) => {
        const unfinished = this.unfinished();
        if (unfinished.length === 0) return this.#write(fd, events, mode);
        // Ending a torn line can change what it means, so the caller reads and decides again.
        const drafts = repairDrafts(unfinished, 'unfinished_write', isoTime(Date.now()));
        this.#write(fd, placeEvents(drafts, this.#reader.headSeq, randomId), 'each');
        return false;
      });
    } catch (error) {
      throw this.#unavailable('write', error);
    }
  }

  async sync(): Promise<void> {
    try {
      syncPath(this.#path, this.#onSynced);
    } catch (error) {
      throw this.#unavailable('write', error);
    }
  }

  bookmark(options?: { withoutDamage: true }): Bookmark {
    return JSON.stringify({ reader: this.#reader.place(!options?.withoutDamage), stamp: this.#stamp });
  }

  damage(): Damage[] {
    return [...this.#reader.damage];
  }

  unfinished(): Damage[] {
    return this.#reader.unfinished();
  }

  #nextPage(fd: number, file: Stats): Page {
    const restarted = this.#looksEdited(file) || !this.#reader.matches(fd);
    const reader = restarted ? new Reader() : this.#reader;
    const { ino, size, mtimeMs } = file;
    const { lines, atEnd } = reader.next(fd, size);
    this.#reader = reader;
    this.#stamp = { ino, size, mtimeMs };
    const progress = atEnd ? 1 : this.#reader.bytesSeen / size;
    return { events: lines.map(({ event }) => event), restarted, atEnd, progress };
  }

  /** An edit in the middle can leave the end as it was. But an append keeps the file, and makes it longer. */
  #looksEdited({ ino, size, mtimeMs }: Stats): boolean {
    const last = this.#stamp;
    if (!last?.size) return false;
    return ino !== last.ino || size < last.size || (size === last.size && mtimeMs !== last.mtimeMs);
  }

  #write(fd: number, events: readonly StoredEvent[], mode: AppendMode): boolean {
    const write = randomId();
    const bytes = Buffer.from((this.#reader.endsMidLine ? '\n' : '') + encodeLines(events, write, mode));
    // Before the first byte: if this writer dies after it, the next cannot tell that the file is new.
    if (this.#reader.bytesSeen === 0) syncNewFile(this.#path);
    // Not needed for safety: it spares the file a losing line when the lock was broken.
    if (!this.#reader.matches(fd) || fstatSync(fd).size !== this.#reader.bytesSeen) return false;

    // One call and no second try: the rest could land behind another writer's line.
    if (writeSync(fd, bytes) < bytes.length) throw new Error('the disk took only part of the write');
    fdatasyncSync(fd);
    this.#onSynced?.(fd);
    return this.#countWinners(fd, write) === events.length;
  }

  /** Of two lines with one `seq` the first wins, so only the file can say whether ours did. */
  #countWinners(fd: number, write: string): number {
    const readBack = new Reader(this.#reader.place(false));
    const { size } = fstatSync(fd);
    let winners = 0;
    for (let atEnd = false; !atEnd; ) {
      const page = readBack.next(fd, size);
      winners += page.lines.filter((line) => line.write === write).length;
      atEnd = page.atEnd;
    }
    return winners;
  }

  #withFile<Result>(flags: number, use: (fd: number, file: Stats) => Result): Result {
    const fd = openSync(this.#path, flags);
    try {
      const stats = fstatSync(fd);
      if (!stats.isFile()) throw new Error('it is not a regular file');
      return use(fd, stats);
    } finally {
      // By now a write is synced, and a read has moved the cursor: to throw would drop the page that it took.
      orUndefined(() => closeSync(fd));
    }
  }

  #unavailable(verb: 'read' | 'write', error: unknown): WatcherError {
    if (error instanceof WatcherError) return error;
    const remedy = verb === 'read' ? 'its permissions and ledger_path' : 'its permissions and the free space';
    return new WatcherError(
      'store_unavailable',
      `cannot ${verb} the ledger ${this.#path}: ${causeOf(error)}; check ${remedy}`,
    );
  }
}

/** A link to a disk that is not mounted, for example. That ledger is out of reach, not empty. */
function isBrokenLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true && !existsSync(path);
}

/** There is nothing to sync, or this system cannot: Windows, for one, syncs nothing that it opened to read. */
const NOT_POSSIBLE = ['ENOENT', 'EACCES', 'EINVAL', 'EISDIR', 'EPERM', 'EROFS'];

/** A new file survives a power cut only once its folder is synced too, and that folder may be new as well. */
export function syncNewFile(path: string): void {
  syncPath(dirname(path));
  syncPath(dirname(dirname(path)));
}

export function syncPath(path: string, onSynced?: (fd: number) => void): void {
  try {
    withFile(path, (fd) => {
      fsyncSync(fd);
      onSynced?.(fd);
    });
  } catch (error) {
    if (!NOT_POSSIBLE.includes(errnoOf(error) ?? '')) throw error;
  }
}

/** `onSynced` is given the open ledger after each write is durable, and before it is acknowledged. */
export function jsonlStore(path: string, onSynced?: (fd: number) => void): Store {
  return {
    location: path,
    cursor: (from) => new JsonlCursor(path, from, onSynced),
    // Beside the ledger, not in a workspace's cache: two workspaces may name one ledger.
    withLock: (work, lockTimeoutMs) => withFolderLock(`${path}.lock`, lockTimeoutMs, work),
    async subscribe(wake, until) {
      await watchFiles([path], wake, until);
    },
  };
}
