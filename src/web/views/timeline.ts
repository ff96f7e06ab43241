import type { AttemptSummary } from '../../views/attempt-summary.js';
import { line } from './task-row.js';

export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

/** One attempt, from its dispatch until its worker finished. No two with the same `row` overlap. */
export interface Bar extends AttemptSummary {
  readonly row: number;
}

/** Attempts that began close together, and found no room for bars of their own. */
export interface Pile {
  /** Which of the period's `PILES` equal parts they began in. */
  readonly place: number;
  total: number;
  failed: number;
}

/** Each of an agent's attempts is a bar, or is counted in a pile. */
export interface Timeline {
  /** The earliest first. */
  readonly bars: Bar[];
  readonly piles: Pile[];
}

const MOST_ROWS = 5;
export const PILES = 10;
/** The page draws no bar narrower than this share of the period, which also bounds the bars of a row. */
export const NARROWEST_BAR = 1 / 100;

/** Gives each attempt the first row in which it fits. Failures get room first, and then the latest. */
export function timeline(attempts: readonly AttemptSummary[], { fromMs, toMs }: Period): Timeline {
  const rows: Period[][] = Array.from({ length: MOST_ROWS }, () => []);
  const bars: Bar[] = [];
  const piles = new Map<number, Pile>();
  const failed = ({ result }: AttemptSummary): number => Number(result === 'failed');
  for (const attempt of attempts.toSorted((a, b) => failed(b) - failed(a) || b.startMs - a.startMs)) {
    const { startMs, finishMs } = attempt;
    const room = {
      fromMs: startMs,
      toMs: Math.max(finishMs ?? toMs, startMs + (toMs - fromMs) * NARROWEST_BAR),
    };
    const row = rows.findIndex((taken) =>
      taken.every((other) => other.toMs <= room.fromMs || room.toMs <= other.fromMs),
    );
    if (row === -1) {
      const place = partOf(startMs, { fromMs, toMs }, PILES);
      const pile = piles.get(place) ?? { place, total: 0, failed: 0 };
      pile.total += 1;
      pile.failed += failed(attempt);
      piles.set(place, pile);
    } else {
      rows[row]?.push(room);
      bars.push({ ...attempt, title: line(attempt.title), row });
    }
  }
  return { bars: bars.sort((a, b) => a.startMs - b.startMs), piles: [...piles.values()] };
}

/** Which of the period's equal parts a time is in. One outside the period, as from a wrong clock, is in the nearest. */
export function partOf(ms: number, { fromMs, toMs }: Period, parts: number): number {
  return Math.min(Math.max(Math.floor(((ms - fromMs) * parts) / (toMs - fromMs)), 0), parts - 1);
}
