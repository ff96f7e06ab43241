// A series is the tasks that try the same thing.
import { keyByFirstRule } from './first-title-rule.js';

export interface SeriesClues {
  readonly series?: string;
  readonly parentSeries?: string;
  readonly titleKey?: string;
}

/** Undefined if the clues name none. A task is then a series of its own. */
export function seriesFrom({ series, parentSeries, titleKey }: SeriesClues): string | undefined {
  return series ?? parentSeries ?? (titleKey || undefined);
}

/** The series key for a title. A dispatch stores it, so changing this rule moves no recorded task. */
export function keyOfTitle(title: string): string {
  return keyByFirstRule(title);
}

/** The fields of a new dispatch that has this title. */
export function titleFields(title: string | undefined): { title?: string; title_key?: string } {
  return title === undefined ? {} : { title, title_key: keyOfTitle(title) };
}

/** The key that a dispatch's title had when it was recorded. */
export function storedTitleKey({ title, title_key }: ReturnType<typeof titleFields>): string | undefined {
  return title === undefined ? undefined : (title_key ?? keyByFirstRule(title));
}
