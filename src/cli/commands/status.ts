import type { Command } from 'commander';
import type { StatusOptions } from '../../index.js';
import { STATES } from '../../views/status-report.js';
import { defineCommand, ownFlags, wholeNumber } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
import { taskDetail } from '../screens/task-detail.js';
import { taskTable } from '../screens/task-table.js';

export function addStatus(program: Command): void {
  defineCommand(program, 'status', "list the open tasks, most urgent first, or tell one task's story", [
    'watcher status',
    'watcher status t1',
    'watcher status --agent codex --state needs_adjudication --json',
  ])
    .argument('[id]', 'one task, open or closed')
    .option('--all', 'closed tasks too')
    .option('--agent <name>', "only this agent's tasks")
    .option('--state <state>', `only tasks in this state: ${STATES.join(', ')}`)
    .option('--limit <n>', 'at most this many; the totals still count all', wholeNumber)
    .action((id: string | undefined, _flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const flags = ownFlags<StatusOptions>(command);
        const report = await invocation.watcher.status({ task_id: id, ...flags });
        const [task] = report.tasks;
        const filtered = flags.agent !== undefined || flags.state !== undefined;
        printReport(invocation, report, (_, screen) =>
          task && report.history
            ? taskDetail(task, report, invocation.program, screen)
            : taskTable(report, filtered, invocation.program, screen),
        );
      }),
    );
}
