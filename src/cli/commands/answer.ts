import type { Command } from 'commander';
import { defineCommand } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';

export function addAnswer(program: Command): void {
  defineCommand(program, 'answer', "answer a worker's question", ['watcher answer t1 "Use PostgreSQL"'])
    .argument('<id>', 'the task')
    .argument('<text>', 'the answer')
    .action((id: string, text: string, _flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const report = await invocation.watcher.answer(id, text);
        printReport(invocation, report, ({ tasks }) => tasks.map((task) => `answered ${task.task_id}`));
      }),
    );
}
