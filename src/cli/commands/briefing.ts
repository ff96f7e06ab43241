import type { Command } from 'commander';
import { defineCommand, wholeNumber } from '../command.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';

export function addBriefing(program: Command): void {
  defineCommand(
    program,
    'briefing',
    'print what an orchestrating agent should know; nothing if no task is open',
    ['watcher briefing', 'watcher briefing --max-bytes 1500'],
  )
    .option('--max-bytes <n>', 'the size in UTF-8 bytes (default: briefing.max_bytes, 4000)', wholeNumber)
    .action(({ maxBytes }: { maxBytes?: number }, command: Command) =>
      withWatcher(command, async (invocation) => {
        const report = await invocation.watcher.briefing({ max_bytes: maxBytes });
        printReport(invocation, report, ({ text }) => (text === '' ? [] : [text.trimEnd()]));
      }),
    );
}
