import { type LedgerEvent, segmentOf } from '../ledger/events.js';
import { type KeyValueStore, Table } from './key-value-store.js';

/** A segment, and the latest `at` of its events. */
export type DatedSegment = readonly [segment: number, latestAt: string];

/** A million events then take 16 look-ups. */
const SEGMENTS_IN_A_BLOCK = 256;

/**
 * Finds the segments that have events of a period. Each is dated by itself, because `at` is not in order: an import
 * puts old events after new ones, and a wrong clock puts a late one anywhere.
 */
export class SegmentDates {
  /** The one that is being filled. It is stored only once it is full, so an ordinary write costs no look-up. */
  last: DatedSegment | undefined;
  readonly #blocks: Table<readonly DatedSegment[]>;

  constructor(storage: KeyValueStore, last?: DatedSegment) {
    this.last = last;
    this.#blocks = new Table(storage, 'dates');
  }

  note({ seq, at }: LedgerEvent): void {
    const { last } = this;
    const segment = segmentOf(seq);
    if (last?.[0] === segment && last[1] >= at) return;
    if (last && last[0] !== segment) {
      const block = blockOf(last[0]);
      this.#blocks.set(String(block), [...this.#storedIn(block), last]);
    }
    this.last = [segment, at];
  }

  since(time: string): number[] {
    if (!this.last) return [];
    const blocks = Array.from({ length: blockOf(this.last[0]) + 1 }, (_, block) => this.#storedIn(block));
    return [...blocks.flat(), this.last].filter(([, at]) => at >= time).map(([segment]) => segment);
  }

  #storedIn(block: number): readonly DatedSegment[] {
    return this.#blocks.get(String(block)) ?? [];
  }
}

function blockOf(segment: number): number {
  return Math.floor(segment / SEGMENTS_IN_A_BLOCK);
}
