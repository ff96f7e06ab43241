import type { StatusReport, TaskStatus } from '../../index.js';
import { describeCounts } from '../../views/groups.js';
import { commandToCopy } from '../../views/next-command.js';
import { age, oneLine, plural, shorten } from '../../views/text.js';
import { adviceFor, changesInWords, detailOf, stateOf } from '../../views/wording.js';
import { COLOURS, taskPath } from '../terminal/format.js';
import { type Column, table, toCopy, wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';
import { holdTable } from './hold-table.js';

const TASK_WARNINGS_SHOWN = 5;
const HOLDS_SHOWN = 10;

const CHANGES: Column<TaskStatus> = {
  heading: 'CHANGES',
  text: (task) => oneLine(changesInWords(task) ?? ''),
  shrinksTo: 24,
};

/** `watcher status`: the table, what is held, the totals, and what to do about the most urgent task. */
export function taskTable(
  report: StatusReport,
  filtered: boolean,
  program: string,
  screen: Screen,
): string[] {
  const { tasks, counts } = report;
  const unmerged = unmergedLines(report, program, screen);
  if (counts.open + counts.closed === 0)
    return [
      ...unmerged,
      ...held(report, program, screen),
      ...nothingToShow(report, filtered, program, screen),
    ];

  const nowMs = Date.now();
  const columns: Column<TaskStatus>[] = [
    { heading: 'TASK', text: (task) => task.task_id },
    { heading: 'STATE', text: stateOf, colour: (task) => COLOURS[task.group] },
    { heading: 'AGE', text: (task) => age(task.dispatched_at, nowMs) },
    { heading: 'ACTIVE', text: (task) => lastActive(task, nowMs), shrinksTo: 7 },
    { heading: 'AGENT', text: (task) => shorten(oneLine(task.agent ?? ''), 24), shrinksTo: 8 },
    { heading: 'HOST', text: (task) => shorten(oneLine(task.host ?? ''), 24), shrinksTo: 8 },
    { heading: 'TRY', text: (task) => (task.attempt > 1 ? String(task.attempt) : ''), shrinksTo: 3 },
    CHANGES,
    { heading: 'TITLE', text: detailOf, shrinksTo: 10 },
  ];
  const footer = [...taskWarnings(tasks, program), totals(report)];
  return [
    ...(tasks.length > 0 ? [...table(columns, tasks, screen), ''] : []),
    ...unmerged,
    ...held(report, program, screen),
    ...footer.flatMap((line) => wrap(line, screen)),
    ...nextStep(tasks[0], screen),
  ];
}

/** It matters only while a worker may be at work. */
function lastActive({ open, detected, crash, last_activity_at }: TaskStatus, nowMs: number): string {
  return open && !detected && !crash && last_activity_at ? `${age(last_activity_at, nowMs)} ago` : '';
}

function unmergedLines({ unmerged }: StatusReport, program: string, screen: Screen): string[] {
  const [oldest] = unmerged;
  if (!oldest) return [];
  const columns: Column<TaskStatus>[] = [
    { heading: 'UNMERGED', text: (task) => task.task_id },
    CHANGES,
    { heading: 'TITLE', text: detailOf, shrinksTo: 10 },
  ];
  return [
    ...table(columns, unmerged, screen),
    ...taskWarnings(unmerged, program).flatMap((line) => wrap(line, screen)),
    ...toCopy(`${screen.paint('bold', 'Review')}, then merge:`, commandToCopy(oldest), screen),
    '',
  ];
}

function held({ holds }: StatusReport, program: string, screen: Screen): string[] {
  if (holds.length === 0) return [];
  const more =
    holds.length > HOLDS_SHOWN ? [`${holds.length - HOLDS_SHOWN} more: see \`${program} breakers\``] : [];
  return [...holdTable(holds.slice(0, HOLDS_SHOWN), screen), ...more, ''];
}

function nothingToShow(
  { warnings }: StatusReport,
  filtered: boolean,
  program: string,
  screen: Screen,
): string[] {
  if (filtered) return ['No task matches.'];
  if (warnings.length > 0) return wrap('No open task was found, but see the warnings.', screen);
  return toCopy('No open tasks. A dispatcher adds one with:', `${program} record ID --agent NAME`, screen);
}

function taskWarnings(tasks: readonly TaskStatus[], program: string): string[] {
  const all = tasks.flatMap(({ task_id, warnings }) =>
    warnings.map((text) => `! ${task_id}: ${oneLine(text)}`),
  );
  const more = all.length - TASK_WARNINGS_SHOWN;
  return more > 0
    ? [...all.slice(0, TASK_WARNINGS_SHOWN), `! ${plural(more, 'more warning')}: see \`${program} doctor\``]
    : all;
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

function nextStep(task: TaskStatus | undefined, screen: Screen): string[] {
  if (!task?.open) return [];
  const read = task.read_path === null ? [] : [`  read  ${taskPath(task, task.read_path)}`];
  return [
    ...wrap(`${screen.paint('bold', 'Next')}, ${task.task_id}: ${adviceFor(task)}.`, screen),
    ...read,
    `  run   ${commandToCopy(task)}`,
  ];
}
