import { GROUPS, type Group } from '../../domain/tasks/phase.js';
import { ABOUT_GROUP } from '../../views/groups.js';

// The page writes these into its address, and the server reads them from there.

const HOUR_MS = 3_600_000;

export const RANGES = {
  '6h': { columns: 24, columnMs: HOUR_MS / 4 },
  '24h': { columns: 24, columnMs: HOUR_MS },
  '7d': { columns: 28, columnMs: 6 * HOUR_MS },
  '30d': { columns: 30, columnMs: 24 * HOUR_MS },
} as const;

export type Range = keyof typeof RANGES;
export type Show = 'attention' | 'open' | Group;

export interface Filters {
  readonly show: Show;
  readonly agent: string;
  readonly host: string;
  /** Words that must all be in a task's id, title, agent, team or branch. */
  readonly q: string;
  readonly range: Range;
  /** Where a single group is listed, from 1. */
  readonly page: number;
}

export const ROWS_OF_A_PAGE = 50;
export const NO_FILTERS: Filters = { show: 'attention', agent: '', host: '', q: '', range: '24h', page: 1 };

const SHOWS: readonly Show[] = ['attention', 'open', ...GROUPS];

/** People edit addresses and keep old ones, so a value that means nothing counts as not given. */
export function readFilters(query: Readonly<Record<string, string>>): Filters {
  const { show, agent = '', host = '', q = '', range = '', page } = query;
  return {
    show: SHOWS.find((known) => known === show) ?? NO_FILTERS.show,
    agent,
    host,
    q,
    range: Object.hasOwn(RANGES, range) ? (range as Range) : NO_FILTERS.range,
    page: Math.max(Math.trunc(Number(page)) || 1, 1),
  };
}

/** With its `?`, and without what is the default. */
export function writeFilters(filters: Filters): string {
  const given = Object.entries(filters).filter(([key, value]) => value !== NO_FILTERS[key as keyof Filters]);
  return given.length === 0 ? '' : `?${new URLSearchParams(given)}`;
}

export function isShown(group: Group, show: Show): boolean {
  if (show === 'attention') return ABOUT_GROUP[group].needsAttention;
  return show === 'open' ? group !== 'closed' : group === show;
}

export function isNarrowed({ agent, host, q }: Filters): boolean {
  return agent !== '' || host !== '' || q.trim() !== '';
}
