import type { Command } from 'commander';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import type { LogOptions } from '../../index.js';
import { describeEvent } from '../../views/event-words.js';
import { localTime } from '../../views/text.js';
import type { Invocation } from '../command.js';
import { defineCommand, wholeNumber, withWatcher } from '../command.js';
import { printStream } from '../output.js';
import { stopSignal } from '../signals.js';
import { warn } from '../terminal/terminal.js';

export function addLog(program: Command): void {
  defineCommand(program, 'log', "print the ledger's events", [
    'watcher log t1',
    'watcher log --last 20 --follow --json',
  ])
    .argument('[id]', "only this task's")
    .option('--last <n>', 'only the last N', wholeNumber)
    .option('--since <duration>', 'only those of this time (12h, 7d)')
    .option('--follow', 'go on with new events')
    .action(
      withWatcher(({ watcher, flags, json }: Invocation<LogOptions>, task_id?: string) => {
        const signal = flags.follow ? stopSignal() : undefined;
        return printStream({ json }, watcher.log({ task_id, ...flags, signal, on_warning: warn }), describe);
      }),
    );
}

function describe(event: StoredEvent): string {
  const task = 'task_id' in event ? `${event.task_id}  ` : '';
  return `${String(event.seq).padStart(5)}  ${localTime(event.at)}  ${event.type.padEnd(9)}  ${task}${describeEvent(event)}`;
}
