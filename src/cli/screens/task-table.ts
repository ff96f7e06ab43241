import type { StatusReport, TaskStatus } from '../../index.js';
import { describeCounts } from '../../views/groups.js';
import type { InRepo } from '../../views/repos.js';
import { age, oneLine, shorten } from '../../views/text.js';
import { changesInWords, detailOf } from '../../views/wording.js';
import { COLOURS } from '../terminal/format.js';
import { type Column, table, toCopy, wrap } from '../terminal/layout.js';
import {
  nextSteps,
  overdueAndHeld,
  repoColumn,
  type StatusStyle,
  taskWarnings,
  unmergedSteps,
} from './status-parts.js';

const CHANGES: Column<TaskStatus> = {
  heading: 'CHANGES',
  text: (task) => oneLine(changesInWords(task) ?? ''),
  shrinksTo: 24,
};

/** `watcher status`: the table, what is held, the totals, and what to do about the most urgent task. */
export function taskTable(report: StatusReport, style: StatusStyle): string[] {
  const { tasks, counts } = report;
  const { screen, program } = style;
  const repo = repoColumn([...tasks, ...report.unmerged], style.workspace);
  const besides = [...unmergedLines(report, repo, style), ...overdueAndHeld(report, style)];
  if (counts.open + counts.closed === 0) return [...besides, ...nothingToShow(report, style)];

  const nowMs = Date.now();
  const columns: Column<TaskStatus>[] = [
    { heading: 'TASK', text: (task) => task.task_id },
    { heading: 'STATE', text: (task) => task.state, colour: (task) => COLOURS[task.group] },
    { heading: 'AGE', text: (task) => age(task.dispatched_at, nowMs) },
    { heading: 'ACTIVE', text: (task) => lastActive(task, nowMs), shrinksTo: 7 },
    repo,
    { heading: 'AGENT', text: (task) => shorten(oneLine(task.agent ?? ''), 24), shrinksTo: 8 },
    { heading: 'HOST', text: (task) => shorten(oneLine(task.host ?? ''), 24), shrinksTo: 8 },
    { heading: 'TRY', text: (task) => (task.attempt > 1 ? String(task.attempt) : ''), shrinksTo: 3 },
    CHANGES,
    { heading: 'TITLE', text: detailOf, shrinksTo: 10 },
  ];
  const footer = [...taskWarnings(tasks, program), totals(report)];
  return [
    ...(tasks.length > 0 ? [...table(columns, tasks, screen), ''] : []),
    ...besides,
    ...footer.flatMap((line) => wrap(line, screen)),
    ...nextSteps(tasks, screen),
  ];
}

/** It matters only while a worker may be at work. */
function lastActive({ open, detected, crash, last_activity_at }: TaskStatus, nowMs: number): string {
  return open && !detected && !crash && last_activity_at ? `${age(last_activity_at, nowMs)} ago` : '';
}

function unmergedLines({ unmerged }: StatusReport, repo: Column<InRepo>, style: StatusStyle): string[] {
  if (unmerged.length === 0) return [];
  const { program, screen } = style;
  const columns: Column<TaskStatus>[] = [
    { heading: 'UNMERGED', text: (task) => task.task_id },
    repo,
    CHANGES,
    { heading: 'TITLE', text: detailOf, shrinksTo: 10 },
  ];
  return [
    ...table(columns, unmerged, screen),
    ...taskWarnings(unmerged, program).flatMap((line) => wrap(line, screen)),
    ...unmergedSteps(unmerged, style),
    '',
  ];
}

function nothingToShow({ warnings }: StatusReport, { isFiltered, program, screen }: StatusStyle): string[] {
  if (isFiltered) return ['No task matches.'];
  if (warnings.length > 0) return wrap('No open task was found, but see the warnings.', screen);
  return [
    ...toCopy('No open tasks. Start one with:', `${program} run ID -- COMMAND`, screen),
    ...toCopy('A dispatcher adds one with:', `${program} record ID --agent NAME`, screen),
  ];
}

function totals({ tasks, counts }: StatusReport): string {
  const hidden = counts.open + counts.closed - tasks.length;
  return [
    counts.open > 0 ? `${counts.open} open: ${describeCounts(counts)}.` : '0 open.',
    counts.closed > 0 && `${counts.closed} closed.`,
    hidden > 0 && `${hidden} not shown.`,
  ]
    .filter(Boolean)
    .join(' ');
}
