import { type Command, Option } from 'commander';
import type { RunRequest } from '../../index.js';
import { defineCommand } from '../command.js';
import { withWatcher } from '../invocation.js';
import { assertIdBeforeDashes, supervise, withSupervisorFlags } from '../supervise.js';
import { warn } from '../terminal/terminal.js';
import { recordRequest, withRecordFlags } from './record.js';

export function addRun(program: Command): void {
  const command = defineCommand(
    program,
    'run',
    'ask the breakers, record a task, run its worker, and leave the markers for it',
    [
      'watcher run t1 --agent make --expect out/report.md --timeout 30m -- make report',
      'watcher run t2 --agent claude --worktree --detach -- claude -p "Fix the login test" --output-format json',
    ],
  );
  withRecordFlags(command)
    .usage('[options] <id> -- <command...>')
    .argument('<command...>', 'the worker; no shell reads it')
    .option('--worktree', 'make the branch task/ID (or --branch) and its worktree, and run there');
  withSupervisorFlags(command)
    .addOption(new Option('--if-admitted', 'as it always is').hideHelp())
    .option('--best-effort', 'run the command even if the task cannot be recorded')
    .action((id: string, words: string[]) =>
      withWatcher(command, async (invocation) => {
        assertIdBeforeDashes(words);
        if (process.stdin.isTTY && !command.opts().tty) await hintAtTty(words);
        await supervise<RunRequest>(invocation, command, (options) =>
          invocation.watcher.run({ ...recordRequest(id, options), command: words }),
        );
      }),
    );
}

async function hintAtTty(words: readonly string[]): Promise<void> {
  if ((await import('../../clients/with-feedback.js')).wantsTerminal(words))
    warn(`${words[0]} gets no terminal, so you cannot talk with it; for that, use \`run --tty\``);
}
