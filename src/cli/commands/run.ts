import { type Command, Option } from 'commander';
import { WatcherError } from '../../domain/errors.js';
import type { RunRequest } from '../../index.js';
import { defineCommand } from '../command.js';
import type { Invocation } from '../invocation.js';
import { withWatcher } from '../invocation.js';
import { assertIdBeforeDashes, supervise, supervisorOptions, withSupervisorFlags } from '../supervise.js';
import { warn } from '../terminal/terminal.js';
import { recordOptions, withRecordFlags } from './record.js';

export function addRun(program: Command): void {
  const command = defineCommand(
    program,
    'run',
    'ask the breakers, record a task, run its worker, and leave the markers for it',
    [
      'watcher run t1 --agent make --expect out/report.md --timeout 30m -- make report',
      'watcher run t2 --agent claude --worktree --detach -- claude -p "Fix the login test" --output-format json',
      'watcher run --from tasks.txt --agent codex --worktree --verify -- codex exec --json {prompt}',
    ],
  );
  withRecordFlags(command)
    .usage('[options] <id>|--from <file> -- <command...>')
    .argument('[id]', 'the task')
    .argument('[command...]', 'the worker; no shell reads it')
    .option(
      '--from <file>',
      'a task for each line of `ID PROMPT` (- for standard input); {prompt} is its prompt',
    )
    .option('--worktree', 'make the branch task/ID (or --branch) and its worktree, and run there');
  withSupervisorFlags(command)
    .addOption(new Option('--if-admitted', 'as it always is').hideHelp())
    .option('--best-effort', 'run the command even if the task cannot be recorded')
    .action((id: string | undefined, words: string[]) =>
      withWatcher(command, async (invocation) => {
        if (command.opts().from !== undefined) return runList(invocation, command);
        if (id === undefined)
          throw new WatcherError('bad_input', 'give a task id or --from, and the command after `--`');
        assertIdBeforeDashes(words);
        if (process.stdin.isTTY && !command.opts().tty) await hintAtTty(words);
        await supervise<RunRequest>(invocation, command, (options) =>
          invocation.watcher.run({ task_id: id, ...recordOptions(options), command: words }),
        );
      }),
    );
}

async function runList(invocation: Invocation, command: Command): Promise<void> {
  const words = command.args;
  if (words.length > 0 && process.argv.at(-words.length - 1) !== '--')
    throw new WatcherError('bad_input', 'with --from, give no task id, and the whole command after `--`');
  const { from, ...flags } = supervisorOptions<RunRequest & { from: string }>(command);
  const request = {
    ...recordOptions(flags),
    from: from === '-' ? process.stdin : from,
    command: words.length > 0 ? words : undefined,
  };
  const { superviseBatch } = await import('../batch.js');
  await superviseBatch(invocation, { detach: flags.detached, readsInput: from === '-' }, (options) =>
    invocation.watcher.run({ ...request, ...options }),
  );
}

async function hintAtTty(words: readonly string[]): Promise<void> {
  if ((await import('../../clients/with-feedback.js')).wantsTerminal(words))
    warn(`${words[0]} gets no terminal, so you cannot talk with it; for that, use \`run --tty\``);
}
