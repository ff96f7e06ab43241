import { WatcherError } from '../../domain/errors.js';
import type { Damage } from '../../domain/ledger/damage.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { checksum, type Decoded, decodeLine, type Line, splitGlued } from './line.js';

interface Numbered extends Line {
  readonly number: number;
  readonly text: string;
  /** How many bad lines came just before it. Each has been named, and may stand for one missing event. */
  readonly afterBadLines: number;
}

/** The state that a bookmark has to keep, for reading to go on from it. */
export interface SequencerPlace {
  headSeq: number;
  headWrite?: string;
  /** The lines of a `whole` append whose last line has not come yet. */
  batch: Numbered[];
  lostWrite?: string;
  recentBadLines: number;
  damage: Damage[];
}

const START: SequencerPlace = { headSeq: 0, batch: [], recentBadLines: 0, damage: [] };

/**
 * Decides which lines count. Readers and writers run the same rules, so a writer learns what everyone will
 * make of its line by reading it back. ledger/README.md has the rules as a table.
 */
export class Sequencer {
  readonly #place: SequencerPlace;
  readonly #counted: Line[] = [];

  constructor(from: SequencerPlace = START) {
    this.#place = { ...from, batch: [...from.batch], damage: [...from.damage] };
  }

  place(): SequencerPlace {
    return { ...this.#place };
  }

  /** A copy with no damage noted, to look ahead with. */
  fork(): Sequencer {
    return new Sequencer({ ...this.#place, damage: [] });
  }

  get headSeq(): number {
    return this.#place.headSeq;
  }

  get damage(): readonly Damage[] {
    return this.#place.damage;
  }

  /** The lines that have come to count since the last call. */
  take(): Line[] {
    return this.#counted.splice(0);
  }

  /** Trimming also takes off a BOM and a CR. */
  feed(rawText: string, number: number): void {
    const text = rawText.trim();
    if (text === '') return;
    const decoded = decodeLine(text);
    const pieces = 'problem' in decoded ? splitGlued(text) : [];
    if (pieces.length <= 1) this.#judge(decoded, text, number);
    else for (const piece of pieces) this.feed(piece, number);
  }

  reject(text: string, number: number, problem: string): void {
    this.#place.recentBadLines += 1;
    this.#report('unreadable', { number, text }, `${problem} and was skipped`);
  }

  /** Gives up on a batch whose last line never came. */
  abandonBatch(): void {
    for (const line of this.#place.batch.splice(0)) {
      this.#report('unfinished', line, 'belongs to a write that never finished and was skipped');
    }
  }

  #judge(decoded: Decoded, text: string, number: number): void {
    if ('newer' in decoded) {
      throw new WatcherError(
        'newer_format',
        `ledger line ${number} has ${decoded.newer}, from a newer release; upgrade delegation-watcher`,
      );
    }
    if ('problem' in decoded) {
      this.reject(text, number, decoded.problem);
    } else {
      const { event, write, more, altered } = decoded;
      this.#order({ event, write, more, altered, number, text, afterBadLines: this.#place.recentBadLines });
    }
  }

  #order(line: Numbered): void {
    const place = this.#place;
    const { seq } = line.event;
    const waiting = place.batch.at(-1);
    const lastSeq = waiting?.event.seq ?? place.headSeq;
    // A damaged `seq` must not push the head ahead of the good lines that follow.
    if (line.altered && (seq <= place.headSeq || seq > lastSeq + line.afterBadLines + 1)) {
      this.reject(line.text, line.number, 'does not match its checksum');
      return;
    }
    const continues = waiting !== undefined && sameWrite(waiting, line);
    if (seq <= (continues ? lastSeq : place.headSeq) || (line.write && line.write === place.lostWrite)) {
      // The rest of a write loses with its first line. A copy of a line that won costs nothing else.
      if (line.write !== place.headWrite && !continues) place.lostWrite = line.write;
      this.#report('duplicate', line, `repeats or follows an earlier event ${seq} and was skipped`);
      return;
    }
    if (waiting && !continues) {
      // A later writer that counted past the batch saw it whole, so its end was lost afterwards.
      if (seq > waiting.event.seq + waiting.more) this.#commitBatch();
      else this.abandonBatch();
    }
    place.batch.push(line);
    place.recentBadLines = 0;
    if (line.more === 0) this.#commitBatch();
  }

  #commitBatch(): void {
    for (const line of this.#place.batch.splice(0)) {
      this.#reportGap(line);
      if (line.altered)
        this.#report('altered', line, 'was changed after it was written; it counts as it reads now');
      this.#acknowledge(line.event);
      this.#place.headSeq = line.event.seq;
      this.#place.headWrite = line.write;
      this.#counted.push(line);
    }
  }

  #reportGap(line: Numbered): void {
    const [first, last] = [this.#place.headSeq + 1, line.event.seq - 1];
    if (last - first + 1 <= line.afterBadLines) return;
    const missing = first === last ? `event ${first} is` : `events ${first} to ${last} are`;
    this.#report('missing', { number: line.number, text: missing }, `follows a gap: ${missing} missing`);
  }

  #acknowledge(event: StoredEvent): void {
    if (event.type !== 'repair') return;
    const acknowledged = new Set(event.damage.map(({ id }) => id));
    this.#place.damage = this.#place.damage.filter(({ id }) => !acknowledged.has(id));
  }

  #report(kind: Damage['kind'], line: { number: number; text: string }, problem: string): void {
    this.#place.damage.push({ id: `${kind}:${checksum(line.text)}`, line: line.number, kind, problem });
  }
}

/** In an altered line, the write id itself may be what changed. */
function sameWrite(earlier: Line, later: Line): boolean {
  return (
    earlier.write === later.write ||
    ((earlier.altered || later.altered) && later.event.seq > earlier.event.seq)
  );
}
