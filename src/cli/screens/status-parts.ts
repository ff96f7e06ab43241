import type { StatusReport, TaskStatus } from '../../index.js';
import { commandToCopy } from '../../views/next-command.js';
import { lateness } from '../../views/overdue.js';
import { type InRepo, repoNamer } from '../../views/repos.js';
import { pathToRead } from '../../views/task-status.js';
import { oneLine, plural, shellWord, shorten } from '../../views/text.js';
import { isResumable, resumableInWords } from '../../views/wording.js';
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

/** One command for all that can land, and one for the oldest task that needs something else. */
export function unmergedSteps(
  unmerged: readonly TaskStatus[],
  { screen, program, isFiltered }: StatusStyle,
): string[] {
  const canLand = ({ next_action, remote }: TaskStatus): boolean => next_action === 'land' && !remote;
  const ids = unmerged.filter(canLand).map(({ task_id }) => shellWord(task_id));
  const land = [program, 'land', ...(isFiltered || ids.length === 1 ? ids : [])].join(' ');
  const other = unmerged.find((task) => !canLand(task));
  const label = (task: TaskStatus): string =>
    task.next_action === 'review'
      ? `${screen.paint('bold', 'Review')}, then merge and clean:`
      : `${screen.paint('bold', task.task_id)}: ${task.advice}:`;
  return [
    ...(ids.length > 0 ? toCopy(`${screen.paint('bold', 'Land')} what is accepted:`, land, screen) : []),
    ...(other ? toCopy(label(other), commandToCopy(other), screen) : []),
  ];
}

/** `resume` once for all its tasks, and the step for the most urgent of the others. */
export function nextSteps(tasks: readonly TaskStatus[], screen: Screen): string[] {
  const resumable = tasks.filter(isResumable);
  return [
    ...resumable
      .slice(0, 1)
      .flatMap(({ next_command }) => toCopy(`${resumableInWords(resumable)}:`, next_command, screen)),
    ...nextStep(
      tasks.find((task) => !isResumable(task)),
      screen,
    ),
  ];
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
