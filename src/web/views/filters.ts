import type { Group } from '../../views/groups.js';
import { ABOUT_GROUP, GROUPS } from '../../views/groups.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Topic } from '../../views/topics.js';
import { needsOwner, TOPIC_LABELS, TOPICS } from '../../views/topics.js';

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

/** A list that can be chosen: a topic, a group, or the closed tasks that wait for their merge. */
export type Listing = Topic | Group | 'unmerged';
export type Show = 'attention' | 'open' | 'all' | Listing;

/** With their labels, in the page's order. */
export const LISTINGS = new Map<Listing, string>([
  ...TOPICS.map((topic) => [topic, TOPIC_LABELS[topic]] as const),
  ['unmerged', 'accepted, but not merged'],
  ...GROUPS.map((group) => [group, ABOUT_GROUP[group].label] as const),
]);

export interface Filters {
  readonly show: Show;
  readonly agent: string;
  readonly host: string;
  readonly repo: string;
  /** Words that must all be in a task's id, title, agent, team or branch. */
  readonly q: string;
  readonly range: Range;
  /** Where a single list is chosen, from 1. */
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

const SHOWS: readonly Show[] = ['attention', 'open', 'all', ...LISTINGS.keys()];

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

export function isShown(
  { topic, group, open }: Pick<TaskStatus, 'topic' | 'group' | 'open'>,
  show: Show,
): boolean {
  if (show === 'attention') return needsOwner(topic);
  if (show === 'open') return open;
  if (show === 'unmerged') return !open && topic !== 'closed';
  return show === 'all' || show === topic || show === group;
}

export function isListing(show: Show): show is Listing {
  return LISTINGS.has(show as Listing);
}

export function isNarrowed({ agent, host, repo, q }: Filters): boolean {
  return [agent, host, repo, q.trim()].some(Boolean);
}
