import type { StatusReport, TaskStatus } from '../../index.js';
import type { RefusedDispatch } from '../../views/digest.js';
import { holdsFacing } from '../../views/holds.js';
import { repoNamer } from '../../views/repos.js';
import { oneLine } from '../../views/text.js';
import {
  type Filters,
  isNarrowed,
  isShown,
  LISTINGS,
  type Listing,
  ROWS_OF_A_PAGE,
  type Show,
} from './filters.js';
import { type HoldView, holdView } from './holds.js';
import { type Described, matcher, namesIn } from './matching.js';
import { type RefusalRow, refusalRow } from './refusal-row.js';
import { name, rowOf, type TaskRow } from './task-row.js';

export interface Section {
  readonly listing: Listing;
  readonly total: number;
  /** How many of the total come before the rows. */
  readonly skipped: number;
  readonly rows: TaskRow[];
}

/** The beginning of a list that may be long. */
export interface First<Item> {
  readonly items: Item[];
  readonly total: number;
}

/** The front page but for its charts. Its size does not grow with the number of tasks. */
export interface Overview {
  readonly workspace: string;
  /** Nothing has ever been recorded. */
  readonly isEmpty: boolean;
  /** Of the tasks that match the names and the search. */
  readonly counts: Record<'attention' | 'pending' | 'open', number>;
  readonly sections: Section[];
  /** The chosen state has no task, so the sections are those of the other states. */
  readonly isInstead: boolean;
  readonly holds: First<HoldView>;
  readonly overdue: First<StatusReport['overdue'][number]>;
  /** In the chosen period. */
  readonly refused: First<RefusalRow>;
  readonly agents: string[];
  readonly hosts: string[];
  readonly repos: string[];
  readonly warnings: string[];
}

interface Sources {
  /** How the commands on the page begin. */
  readonly program: string;
  readonly workspace: string;
  readonly isEmpty: boolean;
  readonly status: StatusReport;
  readonly refusals: { readonly refused: readonly RefusedDispatch[]; readonly warnings: readonly string[] };
  /** The latest close first. Only where `needsHistory` says so. */
  readonly closed: readonly Described[];
  /** A closed task's files are looked at only if it gets a row. */
  lookUp(ids: readonly string[]): Promise<readonly TaskStatus[]>;
}

/** The rows of a list that stands among others, so that a long one does not push the next out of sight. */
const ROWS_OF_A_PREVIEW = 5;
const MOST = { items: 50, warnings: 10 };

/** Whether closed tasks may be listed. */
export function needsHistory({ counts }: StatusReport, filters: Filters): boolean {
  return isShown('closed', filters.show) || isNarrowed(filters) || counts.open === 0;
}

export async function overview(sources: Sources, filters: Filters): Promise<Overview> {
  const { workspace, program, isEmpty, status, refusals, closed, lookUp } = sources;
  const matches = matcher(filters, workspace);
  const known: Described[] = [...status.tasks, ...status.unmerged, ...closed, ...refusals.refused];
  const hosts = namesIn(known, ({ host }) => host);
  const repoName = repoNamer(known, workspace);
  const placeOf = (item: Described): string =>
    [repoName(item) && `in ${name(repoName(item))}`, hosts.length > 1 && item.host && `on ${name(item.host)}`]
      .filter(Boolean)
      .join(' ');

  const unmerged = status.unmerged.filter(matches);
  // Beside the list of the unmerged, the closed would name each of them again.
  const listedApart = new Set(filters.show === 'closed' ? [] : unmerged.map(({ task_id }) => task_id));
  const closedPart = partOf(
    'closed',
    closed.filter((task) => !listedApart.has(task.task_id) && matches(task)),
    filters,
  );
  const closedTasks = await lookUp(closedPart.items.map(({ task_id }) => task_id));
  const open = status.tasks.filter(matches);
  const all = LISTINGS.map((listing): Section => {
    const tasks = listing === 'unmerged' ? unmerged : open.filter(({ group }) => group === listing);
    const { items, ...part } =
      listing === 'closed' ? { ...closedPart, items: closedTasks } : partOf(listing, tasks, filters);
    return { listing, ...part, rows: items.map((task) => rowOf(task, placeOf(task))) };
  }).filter(({ total }) => total > 0);
  const sectionsIn = (show: Show): Section[] => all.filter(({ listing }) => isShown(listing, show));
  const count = (show: Show): number => sectionsIn(show).reduce((sum, { total }) => sum + total, 0);
  const isInstead = count(filters.show) === 0 && (filters.show === 'attention' || isNarrowed(filters));

  return {
    workspace,
    isEmpty,
    counts: { attention: count('attention'), pending: count('pending'), open: count('open') },
    sections: sectionsIn(isInstead ? 'all' : filters.show),
    isInstead,
    holds: first(holdsFacing(filters.agent, status.holds), (hold) => holdView(hold, program)),
    overdue: first(status.overdue, (routine) => routine),
    refused: first(refusals.refused.filter(matches), (refusal) => refusalRow(refusal, placeOf(refusal))),
    agents: namesIn(known, ({ agent }) => agent),
    hosts,
    repos: namesIn(known, repoName),
    warnings: [...status.warnings, ...refusals.warnings].slice(0, MOST.warnings).map(oneLine),
  };
}

function first<Item, View>(items: readonly Item[], viewOf: (item: Item) => View): First<View> {
  return { items: items.slice(0, MOST.items).map(viewOf), total: items.length };
}

/** A preview, or the page that was asked for. */
function partOf<Item>(
  listing: Listing,
  all: readonly Item[],
  { show, page }: Filters,
): Pick<Section, 'total' | 'skipped'> & { items: Item[] } {
  const total = all.length;
  if (show !== listing) return { total, skipped: 0, items: all.slice(0, ROWS_OF_A_PREVIEW) };
  // The list shrinks under its reader as tasks are closed.
  const skipped = Math.max(Math.min(page, Math.ceil(total / ROWS_OF_A_PAGE)) - 1, 0) * ROWS_OF_A_PAGE;
  return { total, skipped, items: all.slice(skipped, skipped + ROWS_OF_A_PAGE) };
}
