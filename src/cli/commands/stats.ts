import type { Command } from 'commander';
import type { StatsOptions } from '../../index.js';
import { defineCommand, ownFlags, wholeNumber } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
import { currentScreen } from '../terminal/terminal.js';

const SERIES_IN_A_TABLE = 15;

export function addStats(program: Command): void {
  defineCommand(program, 'stats', 'outcomes, failure rates and rejection reasons, by agent and by series', [
    'watcher stats',
    'watcher stats --since 30d --json',
  ])
    .option('--since <duration>', 'only attempts dispatched within this time (6h, 30d)')
    .option(
      '--limit <n>',
      `at most this many series (default ${SERIES_IN_A_TABLE}, or 100 in JSON)`,
      wholeNumber,
    )
    .action((_flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const options = {
          limit: invocation.json ? undefined : SERIES_IN_A_TABLE,
          ...ownFlags<StatsOptions>(command),
        };
        await printReport(invocation, await invocation.watcher.stats(options), async (report) =>
          (await import('../screens/stats-text.js')).statsText(report, currentScreen()),
        );
      }),
    );
}
