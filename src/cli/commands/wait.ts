import type { Command } from 'commander';
import { detailOf } from '../../views/wording.js';
import { defineCommand, ownFlags } from '../command.js';
import { EXIT_NO } from '../exit-codes.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
import { paintedState } from '../terminal/format.js';
import { warn } from '../terminal/terminal.js';

export function addWait(program: Command): void {
  defineCommand(
    program,
    'wait',
    'wait until tasks are detected, crashed or closed; exit 1 if one failed or asks',
    ['watcher wait t1 t2 --timeout 30m', 'watcher wait t1 t2 t3 --any --json'],
  )
    .argument('<id...>', 'the tasks')
    .option('--any', 'return with the first one')
    .option('--timeout <duration>', 'give up after this, with exit 124 (90s, 45m, 6h, 7d)')
    .action((ids: string[], _flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const report = await invocation.watcher.wait(ids, { ...ownFlags(command), on_warning: warn });
        if (!report.ok) process.exitCode = EXIT_NO;
        printReport(invocation, report, ({ tasks }, screen) =>
          tasks.map((task) => `${task.task_id}  ${paintedState(task, screen)}  ${detailOf(task)}`.trimEnd()),
        );
      }),
    );
}
