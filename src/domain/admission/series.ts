// A series is the tasks that try the same thing.
import { normaliseTitle } from './title.js';

export interface SeriesClues {
  readonly series?: string;
  readonly parentSeries?: string;
  readonly title?: string;
}

/** Undefined if the clues name none. A task is then a series of its own. */
export function seriesFrom({ series, parentSeries, title }: SeriesClues): string | undefined {
  return series ?? parentSeries ?? (normaliseTitle(title ?? '') || undefined);
}

/** Agents and series are known by name in any letter case. */
export function foldName(name: string): string {
  return name.normalize('NFC').toLowerCase();
}
