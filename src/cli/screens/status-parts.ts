import { dollars } from '../../domain/tasks/usage.js';
import type { StatusReport, TaskStatus } from '../../index.js';
import type { Section } from '../../views/agenda.js';
import { byRepository, sharedCommand, sharesItsCommand } from '../../views/agenda.js';
import { commandToCopy } from '../../views/next-command.js';
import { lateness } from '../../views/overdue.js';
import { type InRepo, repoNamer } from '../../views/repos.js';
import { pathToRead } from '../../views/task-status.js';
import { age, oneLine, plural, shellWord, shorten, some } from '../../views/text.js';
import type { Topic } from '../../views/topics.js';
import { needsOwner, TOPIC_LABELS } from '../../views/topics.js';
import { basisOfAcceptance, changesInWords, resultOf, stateOf, wasLeft } from '../../views/wording.js';
import { COLOURS, taskPath } from '../terminal/format.js';
import { type Column, table, toCopy, wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';
import { holdTable } from './hold-table.js';

// What the table of open tasks and the digest have in common.

export interface StatusStyle {
  readonly screen: Screen;
  readonly program: string;
  readonly workspace: string;
  readonly isFiltered: boolean;
  readonly isDigest?: boolean;
}

const TASK_WARNINGS_SHOWN = 5;
const HOLDS_SHOWN = 10;
const ALIKE_SHOWN = 8;
/** On a narrower screen, these would leave no room for what is the matter. */
const COLUMNS_FOR = { title: 130, changes: 200 };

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

/** A warning that several tasks have, as when git does not answer, is given once. */
export function taskWarnings(tasks: readonly TaskStatus[], program: string): string[] {
  const idsOf = new Map<string, string[]>();
  for (const { task_id, warnings } of tasks)
    for (const warning of warnings) idsOf.set(warning, [...(idsOf.get(warning) ?? []), task_id]);
  const all = [...idsOf].map(([warning, ids]) => `! ${some(ids)}: ${oneLine(warning)}`);
  const more = all.length - TASK_WARNINGS_SHOWN;
  return more > 0
    ? [...all.slice(0, TASK_WARNINGS_SHOWN), `! ${plural(more, 'more warning')}: see \`${program} doctor\``]
    : all;
}

/** A topic's table, and under it what to do: the command that its tasks share, and the most urgent of the others. */
export function sectionLines({ topic, tasks }: Section, repo: Column<InRepo>, style: StatusStyle): string[] {
  const { screen, program, isFiltered } = style;
  const columns = taskColumns(TOPIC_LABELS[topic].toUpperCase(), topic, repo, style);
  const shared = sharedCommand(tasks, program, isFiltered);
  const label = topic === 'can_land' ? 'Check together, and merge:' : 'Take up what was interrupted:';
  const first = needsOwner(topic) && tasks.find((task) => !sharesItsCommand(task));
  return [
    ...table(columns, topic === 'closed' ? tasks : byRepository(tasks, repo.text), screen),
    ...(shared ? toCopy(screen.paint('bold', label), shared, screen) : []),
    ...(first ? nextStep(first, tasks, screen) : []),
    '',
  ];
}

function nextStep(task: TaskStatus, others: readonly TaskStatus[], screen: Screen): string[] {
  const toRead = pathToRead(task);
  return [
    ...wrap(`${screen.paint('bold', 'Next')}, ${task.task_id}: ${task.advice}.`, screen),
    ...(toRead === null ? [] : [`  read  ${taskPath(task, toRead)}`]),
    `  run   ${commandToCopy(task)}${sameFor(task, others)}`,
  ];
}

/** The others that take the same command for the same reason, so that nobody has to ask again for each. */
function sameFor(first: TaskStatus, tasks: readonly TaskStatus[]): string {
  const pattern = (task: TaskStatus): string =>
    `${commandToCopy(task)} ${task.advice}`.replace(` ${shellWord(task.task_id)} `, ' ID ');
  const ids = tasks.flatMap((task) =>
    task !== first && pattern(task) === pattern(first) ? task.task_id : [],
  );
  return ids.length > 0 ? ` # then ${some(ids, oneLine, ALIKE_SHOWN)}` : '';
}

/** What is the matter comes last, and `table` drops the last column first, so it has to shrink far. */
export function taskColumns(
  heading: string,
  topic: Topic,
  repo: Column<InRepo>,
  { screen, isDigest = false }: StatusStyle,
): Column<TaskStatus>[] {
  const nowMs = Date.now();
  const isWide = screen.columns >= COLUMNS_FOR.title;
  const isAccepted = topic === 'can_land' || topic === 'merge_unknown';
  const cell = (text: string | null, most: number): string => shorten(oneLine(text ?? ''), most);
  const columns: (Column<TaskStatus> | false)[] = [
    { heading, text: ({ task_id, attempt }) => task_id + (attempt > 1 ? ` #${attempt}` : '') },
    repo,
    !isAccepted && {
      heading: 'STATE',
      text: isDigest ? stateInDigest : stateOf,
      colour: ({ group }) => COLOURS[group],
    },
    !isAccepted && !isDigest && { heading: 'AGE', text: (task) => age(task.dispatched_at, nowMs) },
    !isDigest && { heading: 'ACTIVE', text: (task) => lastActive(task, nowMs), shrinksTo: 7 },
    (isWide || topic === 'under_way') && {
      heading: 'AGENT',
      text: ({ agent }) => cell(agent, 24),
      shrinksTo: 8,
    },
    { heading: 'HOST', text: ({ host }) => cell(host, 24), shrinksTo: 8 },
    (isAccepted || topic === 'closed') && {
      heading: 'BASIS',
      text: (task) => (isDigest || task.rests_on !== 'its check' ? basisOfAcceptance(task) : ''),
    },
    (isAccepted || screen.columns >= COLUMNS_FOR.changes) && {
      heading: 'CHANGES',
      text: (task) => oneLine(changesInWords(task) ?? ''),
      shrinksTo: 24,
    },
    isDigest && {
      heading: 'COST',
      text: ({ usage }) => (typeof usage?.cost_usd === 'number' ? dollars(usage.cost_usd) : ''),
    },
    isWide && { heading: 'TITLE', text: ({ title }) => cell(title, 40), shrinksTo: 20 },
    {
      heading: 'DETAIL',
      text: (task) => resultOf(task) || (isWide ? '' : cell(task.title, 80)),
      shrinksTo: 8,
    },
  ];
  return columns.filter((column) => column !== false);
}

function stateInDigest(task: TaskStatus): string {
  if (task.topic !== 'closed') return stateOf(task);
  return wasLeft(task) ? 'left' : (task.close_status ?? 'redone');
}

/** It matters only while a worker may be at work. */
function lastActive({ open, detected, crash, last_activity_at }: TaskStatus, nowMs: number): string {
  return open && !detected && !crash && last_activity_at ? `${age(last_activity_at, nowMs)} ago` : '';
}
