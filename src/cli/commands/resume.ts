import type { Command } from 'commander';
import { describeBatch, superviseBatch } from '../batch.js';
import { defineCommand, ownFlags } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';

export function addResume(program: Command): void {
  defineCommand(
    program,
    'resume',
    'take up the tasks that a restart has interrupted or left waiting; exit 1 if one fails',
    ['watcher resume --dry-run', 'watcher resume --detach'],
  )
    .option('--dry-run', 'say what would be taken up, and change nothing')
    .option('--detach', 'return once the tasks are in line; they outlive the terminal')
    .action((_flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const { watcher } = invocation;
        const { dryRun, detach } = ownFlags<{ dryRun?: boolean; detach?: boolean }>(command);
        if (dryRun) printReport(invocation, await watcher.resume({ dry_run: true }), describeBatch);
        else await superviseBatch(invocation, { detach }, (options) => watcher.resume(options));
      }),
    );
}
