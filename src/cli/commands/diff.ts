import type { Command } from 'commander';
import type { DiffReport } from '../../index.js';
import { defineCommand, reporting } from '../command.js';
import type { Screen } from '../terminal/terminal.js';

export function addDiff(program: Command): void {
  defineCommand(program, 'diff', "show a task's work against its base, with what is not committed", [
    'watcher diff t1',
    'watcher diff t1 --stat',
  ])
    .argument('<id>', 'the task')
    .option('--stat', 'only the files, with how much each has changed')
    .option('--tests', "only what it has committed to the tests and the runner's settings")
    .action(reporting(({ watcher, flags }, id: string) => watcher.diff(id, flags), describe));
}

function describe({ diff }: DiffReport, screen: Screen): string[] {
  const lines = diff.split('\n').slice(0, -1);
  return lines.map((line) => painted(line, screen));
}

/** A worker wrote these lines, so their controls must not reach a terminal. Tabs and a final CR are part of a patch. */
function painted(line: string, screen: Screen): string {
  const text = line.replace(/(?!\t|\r$)\p{Cc}/gu, '\ufffd');
  const colour = /^(diff |--- |\+\+\+ )/.test(text)
    ? 'bold'
    : ({ '+': 'green', '-': 'red', '@': 'cyan' } as const)[text.charAt(0)];
  return colour ? screen.paint(colour, text) : text;
}
