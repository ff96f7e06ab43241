import type { Command } from 'commander';
import { defineCommand, reporting } from '../command.js';
import { replayText } from '../screens/replay-text.js';

export function addReplay(program: Command): void {
  defineCommand(
    program,
    'replay',
    "run the breakers over the ledger's history, and count what they would have refused",
    ['watcher replay', 'watcher replay --config stricter.json'],
  )
    .option('--config <file>', "a config file to try, in place of the workspace's own")
    .action(reporting(({ watcher, flags }) => watcher.replay(flags), replayText));
}
