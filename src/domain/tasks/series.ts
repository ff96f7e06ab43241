import { withoutStamps } from '../titles/title-stamps.js';
import { topicOf } from '../titles/title-topic.js';
import type { DatedTitle, Task } from './task.js';

export interface SeriesClues {
  readonly series?: string;
  readonly parentSeries?: string;
  readonly titleKey?: string;
}

interface TitleFields {
  title?: string;
  title_key?: string;
}

/** Parts a title's key from its repository. No title leaves one in its key. */
export const IN_REPO = '@';

/** Begins the key of a listed task, which is a digest of its prompt. */
export const OF_PROMPT = 'prompt:';

/** Undefined if the clues name none. A task is then a series of its own. */
export function seriesFrom({ series, parentSeries, titleKey }: SeriesClues): string | undefined {
  return series ?? parentSeries ?? (titleKey || undefined);
}

/** The series key for a title that is dispatched at `at`. The event stores it, so a new rule moves no recorded task. */
export function keyOfTitle(title: string, at?: string): string {
  return topicOf(unstamped(title.normalize('NFKC'), at));
}

/** The fields of a dispatch that has this title, and no repository. */
export function titleFields(title: string | undefined, at: string): TitleFields {
  return title === undefined ? {} : { title, title_key: keyOfTitle(title, at) };
}

/** The title that the task's series was named after: its own, or an ancestor's. */
export function titleBehindSeries({ id, series, assignment, attempt }: Task): DatedTitle | undefined {
  if (series === id || assignment.series !== undefined) return undefined;
  if (assignment.parentSeries !== undefined) return assignment.parentTitle;
  return assignment.title === undefined ? undefined : { title: assignment.title, at: attempt.dispatchedAt };
}

/** What people are shown in place of a key that was made from a title or a prompt. */
export function seriesTitleOf(task: Task): string | undefined {
  if (task.series.startsWith(OF_PROMPT)) return task.assignment.title;
  const dated = titleBehindSeries(task);
  return dated && readable(task.series, dated);
}

function readable(series: string, { title, at }: DatedTitle): string {
  const [key = '', ...repo] = series.split(IN_REPO);
  // A key that has all the title's digits has lost no stamp.
  const name = digitsOf(key) === digitsOf(title) ? title : unstamped(title, at);
  return repo.length === 0 ? name : `${name} (in ${repo.join(IN_REPO).split('/').at(-1)})`;
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, '');
}

/** Most titles have no digit, and so no need of the patterns. */
function unstamped(title: string, at: string | undefined): string {
  return at !== undefined && /\d/.test(title) ? withoutStamps(title, at) : title;
}
