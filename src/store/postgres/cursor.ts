import { setTimeout as sleep } from 'node:timers/promises';
import type { Damage } from '../../domain/ledger/damage.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { randomId } from '../../system/ids.js';
import { encodeLines } from '../format/line.js';
import { Sequencer, type SequencerPlace } from '../format/sequencer.js';
import type { Bookmark, Cursor, Page } from '../store.js';
import type { Address } from './address.js';
import { Interruption, Silence, unavailable } from './failure.js';
import { type Anchor, BEFORE_FIRST_ROW, type Slice, type Tables } from './tables.js';

const RESEND_PAUSE_MS = 100;
const IN_DOUBT = 'the write may have counted, so look at `watcher log` before you repeat it';
/** Stands for a bookmark of another kind of store. No ledger has this row, so the first page is a restart. */
const NO_SUCH_ROW: Anchor = { number: 0, write: '' };

interface Place {
  readonly row?: Anchor;
  readonly sequencer?: SequencerPlace;
}

/** Rows hold the lines of the JSONL format, so one that was changed by hand is judged by the same rules. */
export class PostgresCursor implements Cursor {
  readonly #tables: Tables;
  readonly #address: Address;
  #anchor: Anchor;
  #sequencer: Sequencer;
  /** The rows of an append that counted, until they have been read. */
  #written: Slice | undefined;

  constructor(tables: Tables, address: Address, from?: Bookmark) {
    const { row = NO_SUCH_ROW, sequencer }: Place = from ? JSON.parse(from) : { row: BEFORE_FIRST_ROW };
    this.#tables = tables;
    this.#address = address;
    this.#anchor = row;
    this.#sequencer = new Sequencer(sequencer);
  }

  /** It moves only once it has the rows, so a read that fails can be tried again. */
  async read(): Promise<Page> {
    // Asking the server would cost a trip, and fail a write that has counted if the server has just gone away.
    const next = this.#written ?? (await this.#sliceAfter(this.#anchor));
    this.#written = undefined;
    const restarted = !next.isAnchored;
    const { rows, lastNumber } = restarted ? await this.#sliceAfter(BEFORE_FIRST_ROW) : next;
    if (restarted) {
      this.#anchor = BEFORE_FIRST_ROW;
      this.#sequencer = new Sequencer();
    }
    for (const { number, write, line } of rows) {
      this.#sequencer.feed(line, number);
      this.#anchor = { number, write };
    }
    const events = this.#sequencer.take().map(({ event }) => event);
    const atEnd = this.#anchor.number >= lastNumber;
    return { events, restarted, atEnd, progress: atEnd ? 1 : this.#anchor.number / lastNumber };
  }

  /** A transaction is whole in either mode, so its lines need not depend on each other. */
  async append(events: readonly StoredEvent[]): Promise<boolean> {
    const write = randomId();
    const lines = encodeLines(events, write, 'each').trimEnd();
    const hasCounted = await this.#tables.insertAfter(this.#anchor, write, lines).catch((error: unknown) => {
      if (error instanceof Interruption || error instanceof Silence) return this.#settle(write, lines);
      throw unavailable('write', this.#address, error);
    });
    if (!hasCounted) return false;
    const rows = lines
      .split('\n')
      .map((line, index) => ({ number: this.#anchor.number + index + 1, write, line }));
    this.#written = { isAnchored: true, rows, lastNumber: this.#anchor.number + rows.length };
    return true;
  }

  bookmark(): Bookmark {
    return JSON.stringify({ row: this.#anchor, sequencer: this.#sequencer.place() } satisfies Place);
  }

  damage(): Damage[] {
    return [...this.#sequencer.damage];
  }

  unfinished(): Damage[] {
    return [];
  }

  #sliceAfter(anchor: Anchor): Promise<Slice> {
    return this.#tables.sliceAfter(anchor).catch((error: unknown) => {
      throw unavailable('read', this.#address, error);
    });
  }

  /**
   * Finds out what became of an append whose answer was lost. Looking would not do, since it may still be on
   * its way. So it is sent again: after that the next row is taken for good, and says who took it.
   */
  async #settle(write: string, lines: string): Promise<boolean> {
    const endMs = performance.now() + this.#address.timeoutMs;
    for (;;) {
      try {
        if (await this.#tables.insertAfter(this.#anchor, write, lines)) return true;
        return (await this.#tables.writeAt(this.#anchor.number + 1)) === write;
      } catch (error) {
        if (performance.now() > endMs) throw unavailable('write', this.#address, error, IN_DOUBT);
        await sleep(RESEND_PAUSE_MS);
      }
    }
  }
}
