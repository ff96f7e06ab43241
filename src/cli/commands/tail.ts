import type { Command } from 'commander';
import { defineCommand, wholeNumber, withWatcher } from '../command.js';
import { printStream } from '../output.js';
import { stopSignal } from '../signals.js';
import { warn } from '../terminal/terminal.js';

export function addTail(program: Command): void {
  defineCommand(program, 'tail', "show what a task's worker is doing, from the end of its output", [
    'watcher tail t1',
    'watcher tail t1 --follow',
  ])
    .argument('<id>', 'the task')
    .option('--last <n>', 'this many lines instead of 100', wholeNumber)
    .option('-f, --follow', 'go on until the worker has ended')
    .option('--raw', "leave an agent client's JSON as it is")
    .action(
      withWatcher(({ watcher, flags, json }, id: string) => {
        const lines = watcher.tail(id, { ...flags, signal: stopSignal(), on_warning: warn });
        return printStream({ json }, lines, ({ text }) => text);
      }),
    );
}
