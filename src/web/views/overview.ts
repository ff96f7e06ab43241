import { GROUPS, type Group } from '../../domain/tasks/phase.js';
import type { Hold, StatusReport, TaskStatus } from '../../index.js';
import { holdsFacing } from '../../views/holds.js';
import { oneLine } from '../../views/text.js';
import { type Filters, isShown, ROWS_OF_A_PAGE, type Show } from './filters.js';
import { type Described, groupedByName, matcher } from './matching.js';
import type { Recent } from './recent.js';
import { closedRow, line, openRow, type TaskRow } from './task-row.js';

export interface Section {
  readonly group: Group;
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
  readonly show: Show;
  /** Of the tasks that match the agent, the host and the search. */
  readonly counts: Record<'attention' | 'pending' | 'open', number>;
  readonly sections: Section[];
  readonly holds: Hold[];
  readonly holdCount: number;
  readonly agents: string[];
  readonly hosts: string[];
  readonly warnings: string[];
}

interface Sources {
  /** How the commands on the page begin. */
  readonly program: string;
  readonly workspace: string;
  readonly isEmpty: boolean;
  readonly status: StatusReport;
  /** Needed only to list closed tasks. */
  readonly recent: Recent | undefined;
}

/** The rows of a group that is listed among others, so that a long one does not push the next out of sight. */
const ROWS_OF_A_PREVIEW = 5;
const MOST = { holds: 50, names: 100, warnings: 10 };

export function overview({ status, recent, program, ...ledger }: Sources, filters: Filters): Overview {
  const matches = matcher(filters);
  const open = status.tasks.filter(matches);
  const ended = recent?.attempts ?? [];
  const closed = ended.filter((each) => each.isLatest && matches(each)).sort((a, b) => b.endMs - a.endMs);
  const openIn = (show: Show): TaskStatus[] => open.filter(({ group }) => isShown(group, show));
  const count = (show: Show): number => openIn(show).length;
  const sectionOf = (group: Group): Section =>
    group === 'closed'
      ? section(group, closed, (attempt) => closedRow(attempt, program), filters)
      : section(group, openIn(group), openRow, filters);

  const holds = holdsFacing(filters.agent, status.holds);
  const known: Described[] = [...status.tasks, ...ended];
  return {
    ...ledger,
    show: filters.show,
    counts: { attention: count('attention'), pending: count('pending'), open: count('open') },
    sections: GROUPS.filter((group) => isShown(group, filters.show))
      .map(sectionOf)
      .filter(({ total }) => total > 0),
    holds: holds.slice(0, MOST.holds).map(printableHold),
    holdCount: holds.length,
    agents: namesIn(known, ({ agent }) => agent),
    hosts: namesIn(known, ({ host }) => host),
    warnings: status.warnings.slice(0, MOST.warnings).map(oneLine),
  };
}

export function printableHold(hold: Hold): Hold {
  const { agent, series, title, message } = hold;
  return {
    ...hold,
    agent: agent && line(agent),
    series: series && line(series),
    title: title && line(title),
    message: oneLine(message),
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
  group: Group,
  items: Item[],
  rowOf: (item: Item) => TaskRow,
  { show, page }: Filters,
): Section {
  const total = items.length;
  if (show !== group) return { group, total, skipped: 0, rows: items.slice(0, ROWS_OF_A_PREVIEW).map(rowOf) };
  // The list shrinks under its reader as tasks are closed.
  const skipped = Math.max(Math.min(page, Math.ceil(total / ROWS_OF_A_PAGE)) - 1, 0) * ROWS_OF_A_PAGE;
  return { group, total, skipped, rows: items.slice(skipped, skipped + ROWS_OF_A_PAGE).map(rowOf) };
}
