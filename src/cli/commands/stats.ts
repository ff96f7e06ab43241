import type { Command } from 'commander';
import { defineCommand, reporting, wholeNumber } from '../command.js';
import { statsText } from '../screens/stats-text.js';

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
    .action(
      reporting(
        ({ watcher, flags, json }) =>
          watcher.stats({ limit: json ? undefined : SERIES_IN_A_TABLE, ...flags }),
        statsText,
      ),
    );
}
