import type { Command } from 'commander';
import type { TailOptions } from '../../index.js';
import { defineCommand, ownFlags, wholeNumber } from '../command.js';
import { withWatcher } from '../invocation.js';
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
    .action((id: string, _flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const options = { ...ownFlags<TailOptions>(command), signal: stopSignal(), on_warning: warn };
        await printStream(invocation, invocation.watcher.tail(id, options), ({ text }) => text);
      }),
    );
}
