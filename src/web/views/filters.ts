import type { Group } from '../../views/groups.js';
import { ABOUT_GROUP, GROUPS, UNMERGED } from '../../views/groups.js';

// The page writes these into its address, and the server reads them from there.

const HOUR_MS = 3_600_000;

export const RANGES = {
  '6h': { columns: 24, columnMs: HOUR_MS / 4 },
  '24h': { columns: 24, columnMs: HOUR_MS },
  '7d': { columns: 28, columnMs: 6 * HOUR_MS },
  '30d': { columns: 30, columnMs: 24 * HOUR_MS },
} as const;

export type Range = keyof typeof RANGES;

export function lengthOf(range: Range): number {
  return RANGES[range].columns * RANGES[range].columnMs;
}

/** A list of tasks: a group, or the closed ones that wait for their merge. */
export type Listing = Group | 'unmerged';
export type Show = 'attention' | 'open' | 'all' | Listing;

const URGENT = GROUPS.filter((group) => ABOUT_GROUP[group].needsAttention);
/** In the page's order. */
export const LISTINGS: readonly Listing[] = [
  ...URGENT,
  'unmerged',
  ...GROUPS.filter((group) => !URGENT.includes(group)),
];

export interface Filters {
  readonly show: Show;
  readonly agent: string;
  readonly host: string;
  readonly repo: string;
  /** Words that must all be in a task's id, title, agent, team or branch. */
  readonly q: string;
  readonly range: Range;
  /** Where a single group is listed, from 1. */
  readonly page: number;
}

export const ROWS_OF_A_PAGE = 50;
export const NO_FILTERS: Filters = {
  show: 'attention',
  agent: '',
  host: '',
  repo: '',
  q: '',
  range: '24h',
  page: 1,
};

const SHOWS: readonly Show[] = ['attention', 'open', 'all', ...LISTINGS];

/** Someone who searches does not know which state the task is in. */
export function usualShow(q: string): Show {
  return q.trim() === '' ? NO_FILTERS.show : 'all';
}

/** People edit addresses and keep old ones, so a value that means nothing counts as not given. */
export function readFilters(query: Readonly<Record<string, string>>): Filters {
  const { show, agent = '', host = '', repo = '', q = '', range = '', page } = query;
  return {
    show: SHOWS.find((known) => known === show) ?? usualShow(q),
    agent,
    host,
    repo,
    q,
    range: Object.hasOwn(RANGES, range) ? (range as Range) : NO_FILTERS.range,
    page: Math.max(Math.trunc(Number(page)) || 1, 1),
  };
}

/** With its `?`, and without what is the default. */
export function writeFilters(filters: Filters): string {
  const usual = { ...NO_FILTERS, show: usualShow(filters.q) };
  const given = Object.entries(filters).filter(([key, value]) => value !== usual[key as keyof Filters]);
  return given.length === 0 ? '' : `?${new URLSearchParams(given)}`;
}

export function isShown(listing: Listing, show: Show): boolean {
  if (show === 'attention') return listing === 'unmerged' || ABOUT_GROUP[listing].needsAttention;
  if (show === 'open') return listing !== 'unmerged' && listing !== 'closed';
  return show === 'all' || listing === show;
}

export function about(listing: Listing): { label: string; advice: string } {
  return listing === 'unmerged' ? UNMERGED : ABOUT_GROUP[listing];
}

export function isNarrowed({ agent, host, repo, q }: Filters): boolean {
  return [agent, host, repo, q.trim()].some(Boolean);
}
