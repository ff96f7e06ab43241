import type { Command } from 'commander';
import { hasCode } from '../../domain/errors.js';
import { defineCommand, withWatcher } from '../command.js';
import { printReport } from '../output.js';
import { supervise, withSupervisorFlags } from '../supervise.js';

export function addAnswer(program: Command): void {
  const command = defineCommand(
    program,
    'answer',
    "answer a worker's question; one that has ended is retried with the answer, and with these flags",
    ['watcher answer t1 "Use PostgreSQL"', 'watcher answer t2 "Yes, drop it" --detach'],
  )
    .argument('<id>', 'the task')
    .argument('<text>', 'the answer');
  withSupervisorFlags(command).action(
    withWatcher(async (invocation, id: string, text: string) => {
      const { watcher } = invocation;
      try {
        printReport(invocation, await watcher.answer(id, text, { no_retry: true }), () => [`answered ${id}`]);
      } catch (error) {
        if (!hasCode(error, 'needs_retry')) throw error;
        await supervise(invocation, (options) => watcher.retry(id, { ...options, note: text }));
      }
    }),
  );
}
