import type { Command } from 'commander';
import { WatcherError } from '../../index.js';
import { defineCommand, withWatcher } from '../command.js';
import { assertIdBeforeDashes, supervise, withSupervisorFlags } from '../supervise.js';

export function addRetry(program: Command): void {
  const command = defineCommand(
    program,
    'retry',
    "run a task's command again in the same folder, and tell the worker what was wrong",
    [
      'watcher retry t1 --note "Leave the test as it is" --detach',
      'watcher retry t2 --agent codex -- codex exec --json "Fix the login test"',
    ],
  )
    .usage('[options] <id> [-- <command...>]')
    .argument('<id>', 'the task')
    .argument('[command...]', 'in place of the stored command')
    .option('--note <text>', "what the worker is to be told, besides the gate's reasons")
    .option('--agent <name>', 'who works on it from now on');
  withSupervisorFlags(command).action(
    withWatcher(async (invocation, id: string, words: string[]) => {
      assertIdBeforeDashes(words);
      // Or `retry t1 t2` would run a program called t2.
      if (words.length > 0 && !process.argv.includes('--'))
        throw new WatcherError(
          'bad_input',
          'give one task id; a note goes after --note, and a command after `--`',
        );
      await supervise(invocation, (options) =>
        invocation.watcher.retry(id, { ...options, command: words.length > 0 ? words : undefined }),
      );
    }),
  );
}
