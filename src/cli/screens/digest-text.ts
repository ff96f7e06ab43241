import { dollars } from '../../domain/tasks/usage.js';
import type { StatusReport, TaskStatus } from '../../index.js';
import type { Digest, RefusedDispatch } from '../../views/digest.js';
import { ABOUT_GROUP } from '../../views/groups.js';
import type { InRepo } from '../../views/repos.js';
import { spendingOf } from '../../views/stats/spending.js';
import { age, oneLine, plural, shorten } from '../../views/text.js';
import { basisOfAcceptance, isClosedWell, resultOf } from '../../views/wording.js';
import { COLOURS, localTime } from '../terminal/format.js';
import { type Column, table, wrap } from '../terminal/layout.js';
import {
  nextSteps,
  overdueAndHeld,
  repoColumn,
  type StatusStyle,
  taskWarnings,
  unmergedSteps,
} from './status-parts.js';

/** The accepted tasks get the rows that the rest leaves of this, or else the fewest. */
const SCREEN_LINES = 50;
const FEWEST_ACCEPTED = 5;
/** Of the other lists that ask for nothing to be done. */
const MOST_ROWS = 20;
const MOST_NAMED = 30;
/** On a narrower screen, a title and an agent would leave no room for the result. */
const WIDE_COLUMNS = 130;

type Named = Pick<TaskStatus, 'task_id'>;

/** `watcher status --since`: what needs the owner, what has ended and how, what was refused, and the totals. */
export function digestText(
  report: StatusReport & Digest,
  style: StatusStyle & { readonly all: boolean },
): string[] {
  const { screen, program, workspace, all } = style;
  const { tasks, unmerged, earlier_attempts, refused } = report;
  const repo = repoColumn([...tasks, ...unmerged, ...earlier_attempts, ...refused], workspace);
  const section = <Row extends Named>(columns: Column<Row>[], rows: Row[], most = rows.length): string[] => {
    const rest = all ? [] : rows.slice(most);
    const more =
      rest.length > 0 ? wrap(`${rest.length} more, which --all shows: ${named(rest)}.`, screen) : [];
    return rows.length === 0
      ? []
      : [...table(columns, rows.slice(0, rows.length - rest.length), screen), ...more, ''];
  };
  const under = (heading: string): Column<TaskStatus>[] => taskColumns(heading, repo, screen.columns);

  const { urgent, running, accepted, failed, others } = sorted(report);
  const hidden = report.counts.open + report.counts.closed - tasks.length;
  const notes = [
    ...(hidden > 0 ? [`--limit leaves out ${plural(hidden, 'task')}.`] : []),
    ...taskWarnings([...urgent, ...running, ...unmerged], program),
    ...(running.length > 0 ? [`Still pending: ${named(running)}.`] : []),
    totals(report),
  ];
  const above = [
    ...section(under('NEEDS YOU'), urgent),
    ...overdueAndHeld(report, style),
    ...section(under('UNMERGED'), unmerged),
  ];
  const below = [
    ...section(under('FAILED'), failed),
    ...section(under('ENDED'), others, MOST_ROWS),
    ...section(refusalColumns(repo), refused, MOST_ROWS),
    ...notes.flatMap((line) => wrap(line, screen)),
    ...nextSteps(urgent, screen),
    ...unmergedSteps(unmerged, style),
  ];
  const room = SCREEN_LINES - above.length - below.length;
  let most = Math.min(accepted.length, room);
  while (most > FEWEST_ACCEPTED && section(under('ACCEPTED'), accepted, most).length > room) most -= 1;
  return [...above, ...section(under('ACCEPTED'), accepted, Math.max(most, FEWEST_ACCEPTED)), ...below];
}

/** Each attempt goes in one list. The unmerged have theirs already. */
function sorted({
  tasks,
  unmerged,
  earlier_attempts,
}: StatusReport & Digest): Record<'urgent' | 'running' | 'accepted' | 'failed' | 'others', TaskStatus[]> {
  const unmergedIds = new Set(unmerged.map(({ task_id }) => task_id));
  const open = tasks.filter(({ open }) => open);
  const ended = [
    ...tasks.filter(({ open, task_id }) => !open && !unmergedIds.has(task_id)),
    ...earlier_attempts,
  ];
  const isUrgent = ({ group }: TaskStatus): boolean => ABOUT_GROUP[group].needsAttention;
  const hasFailed = (task: TaskStatus): boolean =>
    task.close_status === 'failure' || ('failed' in task && task.failed === true);
  return {
    urgent: open.filter(isUrgent),
    running: open.filter((task) => !isUrgent(task)),
    accepted: ended.filter(isClosedWell),
    failed: ended.filter(hasFailed),
    others: ended.filter((task) => !isClosedWell(task) && !hasFailed(task)),
  };
}

/** The result comes last, and `table` drops the last column first, so it has to shrink far. */
function taskColumns(heading: string, repo: Column<InRepo>, width: number): Column<TaskStatus>[] {
  const title = (task: TaskStatus): string => shorten(oneLine(task.title ?? ''), 40);
  const isWide = width >= WIDE_COLUMNS;
  const ifWide: Column<TaskStatus>[] = [
    { heading: 'AGENT', text: ({ agent }) => shorten(oneLine(agent ?? ''), 12) },
    { heading: 'TITLE', text: title, shrinksTo: 20 },
  ];
  return [
    { heading, text: ({ task_id, attempt }) => task_id + (attempt > 1 ? ` #${attempt}` : '') },
    repo,
    { heading: 'STATE', text: stateIn, colour: ({ group }) => COLOURS[group] },
    { heading: 'BASIS', text: basisOfAcceptance },
    { heading: 'CHANGES', text: changesOf },
    {
      heading: 'COST',
      text: ({ usage }) => (typeof usage?.cost_usd === 'number' ? dollars(usage.cost_usd) : ''),
    },
    ...(isWide ? ifWide : []),
    { heading: 'RESULT', text: (task) => resultOf(task) || (isWide ? '' : title(task)), shrinksTo: 8 },
  ];
}

function stateIn(task: TaskStatus): string {
  return task.open ? task.state : (task.close_status ?? 'redone');
}

function changesOf({ changes }: TaskStatus): string {
  return changes?.files
    ? `${plural(changes.files, 'file')} +${changes.insertions} -${changes.deletions}${changes.conflicts ? ', conflicts' : ''}`
    : '';
}

function refusalColumns(repo: Column<InRepo>): Column<RefusedDispatch>[] {
  const nowMs = Date.now();
  const when = ({ at, times }: RefusedDispatch): string =>
    `${times > 1 ? `${times} times, last ` : ''}${age(at, nowMs)} ago`;
  return [
    { heading: 'REFUSED', text: ({ task_id }) => oneLine(task_id) },
    repo,
    { heading: 'RULE', text: ({ rules }) => oneLine(rules.join(', ')), colour: () => 'red' },
    { heading: 'WHEN', text: when },
    { heading: 'SINCE', text: ({ admitted_later }) => (admitted_later ? 'admitted' : '') },
    { heading: 'AGENT', text: ({ agent }) => shorten(oneLine(agent ?? ''), 24), shrinksTo: 8 },
    { heading: 'TITLE', text: ({ title }) => shorten(oneLine(title ?? ''), 80), shrinksTo: 10 },
  ];
}

function named(items: readonly Named[]): string {
  const ids = items.slice(0, MOST_NAMED).map(({ task_id }) => oneLine(task_id));
  return ids.join(', ') + (items.length > ids.length ? ` and ${items.length - ids.length} others` : '');
}

function totals({ since, total }: Digest): string {
  const start = `Since ${localTime(since).slice(0, -':00'.length)}`;
  if (total.attempts === 0) return `${start}, nothing was dispatched.`;
  const { attempts, successes, failures } = total;
  return `${start}: ${plural(attempts, 'attempt')}, ${successes} succeeded, ${failures} failed. ${spendingOf(total)}`;
}
