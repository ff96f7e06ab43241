import type { StatusReport } from '../../index.js';
import { holdsFacing } from '../../views/holds.js';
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
import { type Described, groupedByName, matcher, repoName } from './matching.js';
import type { Recent } from './recent.js';
import { closedRow, rowOf, type TaskRow } from './task-row.js';

export interface Section {
  readonly listing: Listing;
  readonly total: number;
  /** How many of the total come before the rows. */
  readonly skipped: number;
  readonly rows: TaskRow[];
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
  readonly holds: HoldView[];
  readonly holdCount: number;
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
  /** Only where `needsHistory` says so. */
  readonly recent: Recent | undefined;
}

/** The rows of a list that stands among others, so that a long one does not push the next out of sight. */
const ROWS_OF_A_PREVIEW = 5;
const MOST = { holds: 50, names: 100, warnings: 10 };

/** Whether closed tasks may be listed. */
export function needsHistory({ counts }: StatusReport, filters: Filters): boolean {
  return isShown('closed', filters.show) || isNarrowed(filters) || counts.open === 0;
}

export function overview({ status, recent, program, ...ledger }: Sources, filters: Filters): Overview {
  const matches = matcher(filters, ledger.workspace);
  const ended = recent?.attempts ?? [];
  const unmerged = status.unmerged.filter(matches);
  // Beside the list of the unmerged, the closed would name each of them again.
  const listedApart = new Set(filters.show === 'closed' ? [] : unmerged.map(({ task_id }) => task_id));
  const closed = ended
    .filter((each) => each.isLatest && !listedApart.has(each.task_id) && matches(each))
    .sort((a, b) => b.endMs - a.endMs);
  const open = status.tasks.filter(matches);
  const all = LISTINGS.map((listing) => {
    if (listing === 'closed') return section(listing, closed, (each) => closedRow(each, program), filters);
    const tasks = listing === 'unmerged' ? unmerged : open.filter(({ group }) => group === listing);
    return section(listing, tasks, rowOf, filters);
  }).filter(({ total }) => total > 0);
  const sectionsIn = (show: Show): Section[] => all.filter(({ listing }) => isShown(listing, show));
  const count = (show: Show): number => sectionsIn(show).reduce((sum, { total }) => sum + total, 0);
  const isInstead = count(filters.show) === 0 && (filters.show === 'attention' || isNarrowed(filters));

  const holds = holdsFacing(filters.agent, status.holds);
  const known: Described[] = [...status.tasks, ...status.unmerged, ...ended];
  return {
    ...ledger,
    counts: { attention: count('attention'), pending: count('pending'), open: count('open') },
    sections: sectionsIn(isInstead ? 'all' : filters.show),
    isInstead,
    holds: holds.slice(0, MOST.holds).map((hold) => holdView(hold, program)),
    holdCount: holds.length,
    agents: namesIn(known, ({ agent }) => agent),
    hosts: namesIn(known, ({ host }) => host),
    repos: namesIn(known, ({ repo }) => repoName(repo, ledger.workspace)),
    warnings: status.warnings.slice(0, MOST.warnings).map(oneLine),
  };
}

export function namesIn<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => string | null | undefined,
): string[] {
  return groupedByName(items, nameOf)
    .flatMap(({ name }) => name || [])
    .slice(0, MOST.names);
}

function section<Item>(
  listing: Listing,
  items: Item[],
  asRow: (item: Item) => TaskRow,
  { show, page }: Filters,
): Section {
  const total = items.length;
  if (show !== listing)
    return { listing, total, skipped: 0, rows: items.slice(0, ROWS_OF_A_PREVIEW).map(asRow) };
  // The list shrinks under its reader as tasks are closed.
  const skipped = Math.max(Math.min(page, Math.ceil(total / ROWS_OF_A_PAGE)) - 1, 0) * ROWS_OF_A_PAGE;
  return { listing, total, skipped, rows: items.slice(skipped, skipped + ROWS_OF_A_PAGE).map(asRow) };
}
