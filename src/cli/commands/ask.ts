import type { Command } from 'commander';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import { warn } from '../terminal/terminal.js';

export function addAsk(program: Command): void {
  defineCommand(program, 'ask', "for a worker: put a question to the task's owner, and print the answer", [
    'database=$(watcher ask "Which database?")',
    'watcher ask --task t1 --no-wait "May I drop the old table?"',
  ])
    .argument('<text>', 'the question')
    .option('--task <id>', 'the task (default: WATCHER_TASK_ID)')
    .option('--no-wait', 'return at once; the worker should end, and is run again with the answer')
    .option('--timeout <duration>', 'give up after this, with exit 124; the question stands')
    .action(
      reporting(
        ({ watcher, flags: { wait, ...flags } }: Invocation<{ wait: boolean }>, text: string) =>
          watcher.ask(text, { ...flags, no_wait: !wait, on_warning: warn }),
        ({ answer }) => answer?.split('\n') ?? [],
      ),
    );
}
