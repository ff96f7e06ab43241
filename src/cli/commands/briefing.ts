import type { Command } from 'commander';
import { defineCommand, reporting, wholeNumber } from '../command.js';

export function addBriefing(program: Command): void {
  defineCommand(
    program,
    'briefing',
    'print what an orchestrating agent should know; nothing if no task is open',
    ['watcher briefing', 'watcher briefing --max-bytes 1500'],
  )
    .option('--max-bytes <n>', 'the size in UTF-8 bytes (default: briefing.max_bytes, 4000)', wholeNumber)
    .action(
      reporting(
        ({ watcher, flags }) => watcher.briefing(flags),
        ({ text }) => (text === '' ? [] : [text.trimEnd()]),
      ),
    );
}
