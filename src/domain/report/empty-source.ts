import { LIMITS } from '../limits.js';
import { parseTime } from '../time.js';
import { pathsOpening } from './paths.js';
import type { ClaimedPath, EmptySource } from './report.js';
import { readRunLine } from './run-line.js';
import { bare, beginsWithNothing } from './words.js';

const DAY = /(?<!\d)(\d{4})[-./년] ?(\d\d?)[-./월] ?(\d\d?)/g;

export function daysIn(text: string): string[] {
  return [...text.matchAll(DAY)]
    .map(([, year, month = '', day = '']) => `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`)
    .filter(parseTime);
}

export function windowIn(text: string): EmptySource['window'] {
  const [from, to] = daysIn(text);
  return from && to ? { from, to } : undefined;
}

/** The folders that were searched. A folder's name need not look like a path, so any words are taken for one. */
export function scopeIn(text: string): ClaimedPath[] {
  if (beginsWithNothing(text)) return [];
  return text.split(/[,;] ?/).flatMap((piece) => {
    const path = piece.trim().replace(/^[`"'[]{1,9}|[`"'\]]{1,9}$/g, '');
    return path === '' ? [] : { path, spellings: [path, ...spellingsIn(piece), path.replace(/ \(.*/, '')] };
  });
}

/** `COMMAND → 0` */
export function queryIn(text: string): Pick<EmptySource, 'query' | 'count'> {
  const [run] = readRunLine(text, true).runs;
  const count = run?.output?.match(/\d+/)?.[0];
  return { query: run?.command, count: count === undefined ? undefined : Number(count) };
}

/** `PATH (DATE)`, or "none" for a scope with nothing in it. */
export function latestIn(value: string): EmptySource['latest'] {
  const text = value.slice(0, LIMITS.pathChars);
  if (bare(text) === '') return undefined;
  if (beginsWithNothing(text)) return 'none';
  // The name may hold a date too, so the item's own is the last one, and stands apart from it.
  const dated = text.match(/[ (,]{1,4}\d{4}[-./년][^/()]{0,40}\)?\.?$/);
  const name = text
    .slice(0, dated?.index)
    .trim()
    .replace(/^[`"]|[`"]$/g, '');
  return { path: name, spellings: [name, ...spellingsIn(text)], day: daysIn(dated?.[0] ?? text).at(-1) };
}

function spellingsIn(text: string): string[] {
  return pathsOpening(text).flatMap(({ path, spellings }) => [path, ...spellings]);
}
