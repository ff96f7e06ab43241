import type { Command } from 'commander';
import type { StatusOptions } from '../../index.js';
import { hasDigest, STATES } from '../../views/status-report.js';
import { defineCommand, ownFlags, wholeNumber } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
import { taskDetail } from '../screens/task-detail.js';
import { taskTable } from '../screens/task-table.js';

export function addStatus(program: Command): void {
  defineCommand(program, 'status', "list the open tasks, most urgent first, or tell one task's story", [
    'watcher status',
    'watcher status t1',
    'watcher status --since 12h',
    'watcher status --agent codex --state needs_adjudication --json',
  ])
    .argument('[id]', 'one task, open or closed')
    .option('--since <duration>', 'a digest of that time (12h, 7d): what needs you, what ended, what it cost')
    .option('--all', 'closed tasks too; with --since, every row of a long list')
    .option('--agent <name>', "only this agent's tasks")
    .option('--team <name>', "only this team's tasks")
    .option('--repo <name>', "only this repository's tasks, by its folder's name or its path")
    .option('--state <state>', `only tasks in this state: ${STATES.join(', ')}`)
    .option('--limit <n>', 'at most this many; the totals still count all', wholeNumber)
    .action((id: string | undefined, _flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const flags = ownFlags<StatusOptions>(command);
        const report = await invocation.watcher.status({ task_id: id, ...flags });
        const [task] = report.tasks;
        const {
          program,
          watcher: { workspace },
        } = invocation;
        const isFiltered = (flags.agent ?? flags.team ?? flags.repo ?? flags.state) !== undefined;
        const style = { program, workspace, isFiltered, all: flags.all === true };
        if (hasDigest(report)) {
          const { digestText } = await import('../screens/digest-text.js');
          return printReport(invocation, report, (_, screen) => digestText(report, { ...style, screen }));
        }
        printReport(invocation, report, (_, screen) =>
          task && report.history
            ? taskDetail(task, report, program, screen)
            : taskTable(report, { ...style, screen }),
        );
      }),
    );
}
