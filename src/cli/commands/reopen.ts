import type { Command } from 'commander';
import { defineCommand, reporting } from '../command.js';

export function addReopen(program: Command): void {
  defineCommand(program, 'reopen', "start a task's next attempt; its old files no longer count", [
    'watcher reopen t1 --note "the report left out March"',
  ])
    .argument('<id>', 'the task')
    .option('--note <text>', 'why')
    .option('--at <time>', 'when the next worker was launched (ISO 8601); later files are its own')
    .action(
      reporting(
        ({ watcher, flags }, id: string) => watcher.reopen(id, flags),
        ({ tasks }) => tasks.map((task) => `reopened ${task.task_id} (attempt ${task.attempt})`),
      ),
    );
}
