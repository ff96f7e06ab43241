import type { StatusReport, TaskStatus } from '../../index.js';
import { commandToCopy } from '../../views/next-command.js';
import { lateness } from '../../views/overdue.js';
import { type InRepo, repoNamer } from '../../views/repos.js';
import { pathToRead } from '../../views/task-status.js';
import { oneLine, plural, shorten } from '../../views/text.js';
import { taskPath } from '../terminal/format.js';
import { type Column, table, toCopy, wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';
import { holdTable } from './hold-table.js';

// What the table of open tasks and the digest have in common.

export interface StatusStyle {
  readonly screen: Screen;
  readonly program: string;
  readonly workspace: string;
  readonly isFiltered: boolean;
}

const TASK_WARNINGS_SHOWN = 5;
const HOLDS_SHOWN = 10;

export function repoColumn(all: readonly InRepo[], workspace: string): Column<InRepo> {
  const nameOf = repoNamer(all, workspace);
  return { heading: 'REPO', text: (item) => shorten(oneLine(nameOf(item)), 24), shrinksTo: 8 };
}

export function overdueAndHeld({ overdue, holds }: StatusReport, { screen, program }: StatusStyle): string[] {
  const nowMs = Date.now();
  const columns: Column<StatusReport['overdue'][number]>[] = [
    { heading: 'OVERDUE', text: ({ series }) => shorten(oneLine(series), 60), shrinksTo: 20 },
    { heading: 'WHEN', text: (routine) => lateness(routine, nowMs), colour: () => 'yellow' },
  ];
  const more =
    holds.length > HOLDS_SHOWN ? [`${holds.length - HOLDS_SHOWN} more: see \`${program} breakers\``] : [];
  return [
    ...(overdue.length > 0 ? [...table(columns, overdue, screen), ''] : []),
    ...(holds.length > 0 ? [...holdTable(holds.slice(0, HOLDS_SHOWN), screen), ...more, ''] : []),
  ];
}

export function taskWarnings(tasks: readonly TaskStatus[], program: string): string[] {
  const all = tasks.flatMap(({ task_id, warnings }) =>
    warnings.map((text) => `! ${task_id}: ${oneLine(text)}`),
  );
  const more = all.length - TASK_WARNINGS_SHOWN;
  return more > 0
    ? [...all.slice(0, TASK_WARNINGS_SHOWN), `! ${plural(more, 'more warning')}: see \`${program} doctor\``]
    : all;
}

export function reviewStep(task: TaskStatus, screen: Screen): string[] {
  return toCopy(`${screen.paint('bold', 'Review')}, then merge and clean:`, commandToCopy(task), screen);
}

export function nextStep(task: TaskStatus | undefined, screen: Screen): string[] {
  if (!task?.open) return [];
  const toRead = pathToRead(task);
  const read = toRead === null ? [] : [`  read  ${taskPath(task, toRead)}`];
  return [
    ...wrap(`${screen.paint('bold', 'Next')}, ${task.task_id}: ${task.advice}.`, screen),
    ...read,
    `  run   ${commandToCopy(task)}`,
  ];
}
