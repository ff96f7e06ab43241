import type { Command } from 'commander';
import type { CleanReport } from '../../index.js';
import { oneLine } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';

export function addClean(program: Command): void {
  defineCommand(
    program,
    'clean',
    'remove the finished worktrees and merged branches of --worktree, and old logs',
    ['watcher clean --dry-run', 'watcher clean'],
  )
    .option('--dry-run', 'say what would be removed, and remove nothing')
    .action(({ dryRun }: { dryRun?: boolean }, command: Command) =>
      withWatcher(command, async (invocation) =>
        printReport(invocation, await invocation.watcher.clean({ dry_run: dryRun }), describe),
      ),
    );
}

function describe({ dry_run, removed, kept }: CleanReport): string[] {
  const lines = [
    ...removed.map(
      ({ task_id, kind, name }) => `${task_id}: ${dry_run ? 'would remove' : 'removed'} the ${kind} ${name}`,
    ),
    ...kept.map(({ task_id, name, reason }) => `${task_id}: kept ${name}: ${reason}`),
  ];
  return lines.length > 0 ? lines.map(oneLine) : ['There is nothing to remove.'];
}
