import type { Command } from 'commander';
import type { StatusOptions } from '../../index.js';
import { hasDigest, STATES } from '../../views/status-report.js';
import type { Invocation } from '../command.js';
import { defineCommand, wholeNumber, withWatcher } from '../command.js';
import { printReport } from '../output.js';
import { taskDetail } from '../screens/task-detail.js';
import { taskTable } from '../screens/task-table.js';

export function addStatus(program: Command): void {
  defineCommand(
    program,
    'status',
    "list what to look at, what went wrong and what can land, or tell one task's story",
    [
      'watcher status',
      'watcher status t1',
      'watcher status --since 12h',
      'watcher status --agent codex --state needs_adjudication --json',
    ],
  )
    .argument('[id]', 'one task, open or closed')
    .option('--since <duration>', 'a digest of that time (12h, 7d): what needs you, what ended, what it cost')
    .option('--all', 'closed tasks too; with --since, every row of a long list')
    .option('--agent <name>', "only this agent's tasks")
    .option('--team <name>', "only this team's tasks")
    .option('--repo <name>', "only this repository's tasks, by its folder's name or its path")
    .option('--state <state>', `only tasks in this state: ${STATES.join(', ')}`)
    .option('--limit <n>', 'at most this many; the totals still count all', wholeNumber)
    .action(withWatcher(showStatus));
}

async function showStatus(
  { watcher, flags, json, program }: Invocation<StatusOptions>,
  id?: string,
): Promise<void> {
  const report = await watcher.status({ task_id: id, ...flags });
  const [task] = report.tasks;
  const isFiltered = (flags.agent ?? flags.team ?? flags.repo ?? flags.state) !== undefined;
  const style = { program, workspace: watcher.workspace, isFiltered, all: flags.all === true };
  if (hasDigest(report)) {
    const { digestText } = await import('../screens/digest-text.js');
    return printReport({ json }, report, (_, screen) => digestText(report, { ...style, screen }));
  }
  printReport({ json }, report, (_, screen) =>
    task && report.history
      ? taskDetail(task, report, program, screen)
      : taskTable(report, { ...style, screen }),
  );
}
