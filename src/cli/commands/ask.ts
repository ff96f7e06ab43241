import type { Command } from 'commander';
import { defineCommand } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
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
    .action((text: string, flags: { task?: string; wait: boolean; timeout?: string }, command: Command) =>
      withWatcher(command, async (invocation) => {
        const options = {
          task_id: flags.task,
          no_wait: !flags.wait,
          timeout: flags.timeout,
          on_warning: warn,
        };
        const report = await invocation.watcher.ask(text, options);
        printReport(invocation, report, ({ answer }) => answer?.split('\n') ?? []);
      }),
    );
}
