import type { StatusReport, TaskStatus } from '../../index.js';
import { agenda, tasksIn } from '../../views/agenda.js';
import type { Digest, RefusedDispatch } from '../../views/digest.js';
import type { InRepo } from '../../views/repos.js';
import { spendingOf } from '../../views/stats/spending.js';
import { age, localTime, oneLine, plural, shorten, some } from '../../views/text.js';
import { needsOwner } from '../../views/topics.js';
import { isClosedWell, wasLeft } from '../../views/wording.js';
import { type Column, table, wrap } from '../terminal/layout.js';
import {
  overdueAndHeld,
  repoColumn,
  type StatusStyle,
  sectionLines,
  taskColumns,
  taskWarnings,
} from './status-parts.js';

/** The accepted tasks get the rows that the rest leaves of this, or else the fewest. */
const SCREEN_LINES = 50;
const FEWEST_ACCEPTED = 5;
/** Of the other lists that ask for nothing to be done. */
const MOST_ROWS = 20;
const MOST_NAMED = 30;

type Named = Pick<TaskStatus, 'task_id'>;

/** `watcher status --since`: what needs the owner, what has ended and how, what was refused, and the totals. */
export function digestText(
  report: StatusReport & Digest,
  given: StatusStyle & { readonly all: boolean },
): string[] {
  const style = { ...given, isDigest: true };
  const { screen, program, workspace, all } = style;
  const { earlier_attempts, refused } = report;
  const tasks = tasksIn(report);
  const repo = repoColumn([...tasks, ...earlier_attempts, ...refused], workspace);
  const section = <Row extends Named>(columns: Column<Row>[], rows: Row[], most = rows.length): string[] => {
    const rest = all ? [] : rows.slice(most);
    const more =
      rest.length > 0 ? wrap(`${rest.length} more, which --all shows: ${named(rest)}.`, screen) : [];
    return rows.length === 0
      ? []
      : [...table(columns, rows.slice(0, rows.length - rest.length), screen), ...more, ''];
  };
  const under = (heading: string): Column<TaskStatus>[] => taskColumns(heading, 'closed', repo, style);
  const running = tasks.filter(({ topic }) => topic === 'under_way');
  const ended = [...tasks.filter(({ topic }) => topic === 'closed'), ...earlier_attempts];
  const accepted = ended.filter(isAccepted);
  const hidden = report.counts.open + report.counts.closed - report.tasks.length;
  const notes = [
    ...(hidden > 0 ? [`--limit leaves out ${plural(hidden, 'task')}.`] : []),
    ...taskWarnings(
      tasks.filter(({ topic }) => topic !== 'closed'),
      program,
    ),
    ...(running.length > 0 ? [`Under way: ${named(running)}.`] : []),
    totals(report),
  ];

  const above = [
    ...agenda(tasks).flatMap((each) => (needsOwner(each.topic) ? sectionLines(each, repo, style) : [])),
    ...overdueAndHeld(report, style),
  ];
  const below = [
    ...section(under('FAILED'), ended.filter(hasFailed)),
    ...section(
      under('ENDED'),
      ended.filter((task) => !isAccepted(task) && !hasFailed(task)),
      MOST_ROWS,
    ),
    ...section(refusalColumns(repo), refused, MOST_ROWS),
    ...notes.flatMap((line) => wrap(line, screen)),
  ];
  const room = SCREEN_LINES - above.length - below.length;
  let most = Math.min(accepted.length, room);
  while (most > FEWEST_ACCEPTED && section(under('ACCEPTED'), accepted, most).length > room) most -= 1;
  return [...above, ...section(under('ACCEPTED'), accepted, Math.max(most, FEWEST_ACCEPTED)), ...below];
}

function isAccepted(task: TaskStatus): boolean {
  return isClosedWell(task) && !wasLeft(task);
}

function hasFailed(task: TaskStatus): boolean {
  return task.close_status === 'failure' || ('failed' in task && task.failed === true);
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
  return some(
    items.map(({ task_id }) => task_id),
    oneLine,
    MOST_NAMED,
  );
}

function totals({ since, total }: Digest): string {
  const start = `Since ${localTime(since).slice(0, -':00'.length)}`;
  if (total.attempts === 0) return `${start}, nothing was dispatched.`;
  const { attempts, successes, failures } = total;
  return `${start}: ${plural(attempts, 'attempt')}, ${successes} succeeded, ${failures} failed. ${spendingOf(total)}`;
}
