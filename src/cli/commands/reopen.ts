import type { Command } from 'commander';
import { defineCommand, ownFlags } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';

export function addReopen(program: Command): void {
  defineCommand(program, 'reopen', "start a task's next attempt; its old files no longer count", [
    'watcher reopen t1 --note "the report left out March"',
  ])
    .argument('<id>', 'the task')
    .option('--note <text>', 'why')
    .option('--at <time>', 'when the next worker was launched (ISO 8601); later files are its own')
    .action((id: string, _flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const report = await invocation.watcher.reopen(id, ownFlags(command));
        printReport(invocation, report, ({ tasks }) =>
          tasks.map((task) => `reopened ${task.task_id} (attempt ${task.attempt})`),
        );
      }),
    );
}
