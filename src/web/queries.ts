import type { StatusOptions } from '../index.js';
import type { ActivityQuery } from './views/activity.js';
import { readFilters } from './views/filters.js';

type Query = Readonly<Record<string, string>>;

const FLAG_VALUES = new Map([
  ['', true],
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

/** Only gives the values their types. The library judges them, and names an unknown key. */
export function statusOptionsOf({ token: _, id, all, limit, ...rest }: Query): StatusOptions {
  return {
    task_id: id,
    all: all === undefined ? undefined : (FLAG_VALUES.get(all) ?? all),
    limit: limit !== undefined && /^\d+$/.test(limit) ? Number(limit) : limit,
    ...rest,
  } as StatusOptions;
}

export function activityQuery(query: Query, nowMs: number): ActivityQuery {
  return { ...readFilters(query), nowMs, zoneOffsetMs: ((Number(query.zone) || 0) % (24 * 60)) * 60_000 };
}
