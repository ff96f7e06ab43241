import type { Command } from 'commander';
import { describeBatch, superviseBatch } from '../batch.js';
import type { Invocation } from '../command.js';
import { defineCommand, withWatcher } from '../command.js';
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
    .action(
      withWatcher(async (invocation: Invocation<{ dry_run?: boolean; detached?: boolean }>) => {
        const { watcher, flags } = invocation;
        if (flags.dry_run) printReport(invocation, await watcher.resume({ dry_run: true }), describeBatch);
        else await superviseBatch(invocation, (options) => watcher.resume(options));
      }),
    );
}
