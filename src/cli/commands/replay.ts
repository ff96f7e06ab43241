import type { Command } from 'commander';
import { defineCommand, ownFlags } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
import { replayText } from '../screens/replay-text.js';

export function addReplay(program: Command): void {
  defineCommand(
    program,
    'replay',
    "run the breakers over the ledger's history, and count what they would have refused",
    ['watcher replay', 'watcher replay --config stricter.json'],
  )
    .option('--config <file>', "a config file to try, in place of the workspace's own")
    .action((_flags, command: Command) =>
      withWatcher(command, async (invocation) =>
        printReport(invocation, await invocation.watcher.replay(ownFlags(command)), replayText),
      ),
    );
}
