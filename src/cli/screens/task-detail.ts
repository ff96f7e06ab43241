import type { StatusReport, TaskStatus } from '../../index.js';
import { describeEvent } from '../../views/event-words.js';
import { factSheet, type Piece } from '../../views/fact-sheet.js';
import { commandAfterDetail } from '../../views/next-command.js';
import { age, localTime, oneLine } from '../../views/text.js';
import { paintedState, taskPath } from '../terminal/format.js';
import { wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';

const LABEL_WIDTH = 12;

/** `watcher status ID`: what the task is, what its files say, what has happened to it, and what to do. */
export function taskDetail(
  task: TaskStatus,
  { history = [], holds }: StatusReport,
  program: string,
  screen: Screen,
): string[] {
  const shown = (piece: Piece): string => {
    if (typeof piece === 'string') return piece;
    if ('task' in piece) return piece.task;
    if ('path' in piece) return taskPath(task, piece.path);
    return localTime(piece.time) + (piece.hasAge ? ` (${age(piece.time, Date.now())} ago)` : '');
  };
  const facts: [string, string[]][] = [
    ...factSheet(task).map(([label, lines]): [string, string[]] => [
      label,
      lines.map((line) => line.map(shown).join('')),
    ]),
    ['held', holds.map(({ message }) => message)],
    ['warning', task.warnings],
  ];
  const field = (label: string, value: string): string[] => {
    const lines = wrap(oneLine(value), { ...screen, columns: screen.columns - LABEL_WIDTH }, 0);
    return lines.map(
      (line, index) => screen.paint('dim', (index === 0 ? label : '').padEnd(LABEL_WIDTH)) + line,
    );
  };

  const events = history.map(
    (event) => `${localTime(event.at)}  ${event.type.padEnd(8)}  ${describeEvent(event)}`,
  );
  const next =
    task.open || task.next_action !== 'read_log'
      ? ['', ...wrap(`Next: ${task.advice}.`, screen), `  ${commandAfterDetail(task, program)}`]
      : [];
  return [
    ...wrap(`${screen.paint('bold', task.task_id)}  ${paintedState(task, screen)}`, screen),
    '',
    ...facts.flatMap(([label, values]) =>
      values.flatMap((value, index) => field(index === 0 ? label : '', value)),
    ),
    '',
    ...events.flatMap((line) => wrap(line, screen)),
    ...next,
  ];
}
