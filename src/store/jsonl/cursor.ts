import {
  closeSync,
  constants,
  existsSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { type Damage, repairDrafts } from '../../domain/damage.js';
import { causeOf, errnoOf, WatcherError } from '../../domain/errors.js';
import { type LedgerEvent, placeEvents } from '../../domain/events.js';
import { isoTime } from '../../domain/time.js';
import { randomId } from '../random-id.js';
import type { AppendMode, Cursor, Page } from '../store.js';
import { encodeLines } from './line.js';
import { Reader } from './reader.js';

// O_NONBLOCK, so that a FIFO in the ledger's place is refused instead of waited for.
const READ = constants.O_RDONLY | constants.O_NONBLOCK;
const APPEND = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;

export class JsonlCursor implements Cursor {
  #reader = new Reader();
  #headSeq = 0;
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  async read(): Promise<Page> {
    try {
      return this.#withFile(READ, (fd, size) => {
        const restarted = !this.#reader.matches(fd) && this.#restart();
        const { lines, atEnd } = this.#reader.next(fd, size);
        this.#headSeq = lines.at(-1)?.event.seq ?? this.#headSeq;
        return { events: lines.map(({ event }) => event), restarted, atEnd };
      });
    } catch (error) {
      if (errnoOf(error) === 'ENOENT' && ![this.#path, dirname(this.#path)].some(isBrokenLink)) {
        return { events: [], restarted: this.#reader.bytesSeen > 0 && this.#restart(), atEnd: true };
      }
      throw this.#unavailable('read', error);
    }
  }

  async append(events: readonly LedgerEvent[], mode: AppendMode): Promise<boolean> {
    try {
      return this.#withFile(APPEND, (fd) => {
        const unfinished = this.unfinished();
        if (unfinished.length === 0) return this.#write(fd, events, mode);
        // Ending a torn line can change what it means, so the caller reads and decides again.
        const drafts = repairDrafts(unfinished, 'unfinished_write', isoTime(Date.now()));
        this.#write(fd, placeEvents(drafts, this.#headSeq, randomId), 'each');
        return false;
      });
    } catch (error) {
      throw this.#unavailable('write', error);
    }
  }

  damage(): Damage[] {
    return [...this.#reader.damage];
  }

  unfinished(): Damage[] {
    return this.#reader.unfinished();
  }

  #write(fd: number, events: readonly LedgerEvent[], mode: AppendMode): boolean {
    const write = randomId();
    const bytes = Buffer.from((this.#reader.endsMidLine ? '\n' : '') + encodeLines(events, write, mode));
    // Not needed for safety: it spares the file a losing line when the lock was broken.
    if (!this.#reader.matches(fd) || fstatSync(fd).size !== this.#reader.bytesSeen) return false;

    // One call and no second try: the rest could land behind another writer's line.
    if (writeSync(fd, bytes) < bytes.length) throw new Error('the disk took only part of the write');
    fdatasyncSync(fd);
    if (this.#headSeq === 0) syncFolder(dirname(this.#path));
    return this.#countWinners(fd, write) === events.length;
  }

  /** Of two lines with one `seq` the first wins, so only the file can say whether ours did. */
  #countWinners(fd: number, write: string): number {
    const readBack = this.#reader.fork();
    const { size } = fstatSync(fd);
    let winners = 0;
    for (let atEnd = false; !atEnd; ) {
      const page = readBack.next(fd, size);
      winners += page.lines.filter((line) => line.write === write).length;
      atEnd = page.atEnd;
    }
    return winners;
  }

  #restart(): true {
    this.#reader = new Reader();
    this.#headSeq = 0;
    return true;
  }

  #withFile<Result>(flags: number, use: (fd: number, size: number) => Result): Result {
    const fd = openSync(this.#path, flags);
    try {
      const stats = fstatSync(fd);
      if (!stats.isFile()) throw new Error('it is not a regular file');
      return use(fd, stats.size);
    } finally {
      closeSync(fd);
    }
  }

  #unavailable(verb: 'read' | 'write', error: unknown): WatcherError {
    if (error instanceof WatcherError) return error;
    const remedy = verb === 'read' ? 'its permissions and ledger_path' : 'its permissions and the free space';
    const cause = causeOf(error);
    return new WatcherError(
      'store_unavailable',
      `cannot ${verb} the ledger ${this.#path}: ${cause}; check ${remedy}`,
    );
  }
}

/** As to a disk that is not mounted: that ledger is out of reach, not empty. */
function isBrokenLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true && !existsSync(path);
}

/** A new file survives a power cut only once its folder is synced too. Windows cannot open a folder. */
function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const fd = openSync(folder, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
