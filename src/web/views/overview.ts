import { nameKey } from '../../domain/input/names.js';
import type { StatusReport, TaskStatus } from '../../index.js';
import {
  agenda,
  byRepository,
  countTopics,
  sharedCommand,
  sharesItsCommand,
  tasksIn,
} from '../../views/agenda.js';
import type { RefusedDispatch } from '../../views/digest.js';
import { holdsFacing } from '../../views/holds.js';
import { repoNamer } from '../../views/repos.js';
import { oneLine } from '../../views/text.js';
import type { Topic } from '../../views/topics.js';
import { needsOwner } from '../../views/topics.js';
import { type Filters, isListing, isNarrowed, isShown, ROWS_OF_A_PAGE, type Show } from './filters.js';
import { type HoldView, holdView } from './holds.js';
import { type Described, matcher, namesIn } from './matching.js';
import { type RefusalRow, refusalRow } from './refusal-row.js';
import type { Place } from './task-row.js';
import { name, rowOf, type TaskRow } from './task-row.js';

export interface SectionView {
  readonly topic: Topic;
  /** The one that its tasks share, if there is one. */
  readonly command?: string;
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
  readonly counts: Record<'attention' | 'under_way' | 'open', number>;
  readonly topics: Record<Topic, number>;
  readonly sections: SectionView[];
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
const ROWS_OF_A_PREVIEW = { urgent: 20, other: 5 };
const MOST = { items: 50, warnings: 10 };

/** Whether closed tasks may be listed. */
export function needsHistory({ counts }: StatusReport, filters: Filters): boolean {
  return filters.show === 'closed' || filters.show === 'all' || isNarrowed(filters) || counts.open === 0;
}

export async function overview(sources: Sources, filters: Filters): Promise<Overview> {
  const { workspace, program, isEmpty, status, refusals, closed, lookUp } = sources;
  const matches = matcher(filters, workspace);
  const live = tasksIn(status);
  const known: Described[] = [...live, ...closed, ...refusals.refused];
  const hosts = namesIn(known, ({ host }) => host);
  const repoName = repoNamer(known, workspace);
  const placeOf = (item: Described): Place => ({
    repo: name(repoName(item)),
    host: hosts.length > 1 ? name(item.host) : '',
  });

  const matching = live.filter(matches);
  const count = (show: Show): number => matching.filter((task) => isShown(task, show)).length;
  // Beside their own sections, the closed would name the unmerged again.
  const listedApart = new Set(filters.show === 'closed' ? [] : live.map(({ task_id }) => task_id));
  const ended = closed.filter((task) => !listedApart.has(task.task_id) && matches(task));
  const hasEnded = (show: Show): boolean => ended.length > 0 && (show === 'closed' || show === 'all');
  const isEmptyList = count(filters.show) === 0 && !hasEnded(filters.show);
  const isInstead = isEmptyList && (filters.show === 'attention' || isNarrowed(filters));
  const show = isInstead ? 'all' : filters.show;

  const isSought = ({ task_id }: Described): boolean => nameKey(task_id) === nameKey(filters.q.trim());
  const part = <Item extends Described>(topic: Topic, all: readonly Item[]): Part<Item> =>
    partOf(topic, firstIf(all, isSought), { ...filters, show });
  const shown = show === 'closed' ? [] : matching.filter((task) => isShown(task, show));
  const sections = agenda(shown).map(({ topic, tasks }): SectionView => {
    const { items, ...range } = part(topic, tasks);
    const command = sharedCommand(tasks, program, tasks.length < status.topics[topic]);
    const ordered = firstIf(byRepository(items, repoName), isSought);
    const rows = ordered.map((task) => ({
      ...rowOf(task, placeOf(task)),
      ...(sharesItsCommand(task) && { command: '' }),
    }));
    return { topic, command, ...range, rows };
  });
  if (hasEnded(show)) {
    const { items, ...range } = part('closed', ended);
    const tasks = await lookUp(items.map(({ task_id }) => task_id));
    sections.push({ topic: 'closed', ...range, rows: tasks.map((task) => rowOf(task, placeOf(task))) });
  }

  return {
    workspace,
    isEmpty,
    counts: { attention: count('attention'), under_way: count('under_way'), open: count('open') },
    topics: countTopics(matching),
    sections: firstIf(sections, ({ rows }) =>
      rows.some(({ id }) => nameKey(id) === nameKey(filters.q.trim())),
    ),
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

function firstIf<Item>(items: readonly Item[], isFirst: (item: Item) => boolean): Item[] {
  return items.toSorted((a, b) => Number(isFirst(b)) - Number(isFirst(a)));
}

type Part<Item> = Pick<SectionView, 'total' | 'skipped'> & { items: Item[] };

/** A preview, or the page that was asked for. */
function partOf<Item>(topic: Topic, all: readonly Item[], { show, page }: Filters): Part<Item> {
  const total = all.length;
  const preview = ROWS_OF_A_PREVIEW[needsOwner(topic) ? 'urgent' : 'other'];
  if (!isListing(show)) return { total, skipped: 0, items: all.slice(0, preview) };
  // The list shrinks under its reader as tasks are closed.
  const skipped = Math.max(Math.min(page, Math.ceil(total / ROWS_OF_A_PAGE)) - 1, 0) * ROWS_OF_A_PAGE;
  return { total, skipped, items: all.slice(skipped, skipped + ROWS_OF_A_PAGE) };
}
