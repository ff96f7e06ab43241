import { type Command, Option } from 'commander';
import { WatcherError } from '../../domain/errors.js';
import type { RunRequest } from '../../index.js';
import type { Invocation } from '../command.js';
import { defineCommand, withWatcher } from '../command.js';
import { assertIdBeforeDashes, supervise, withSupervisorFlags } from '../supervise.js';
import { warn } from '../terminal/terminal.js';
import { withRecordFlags } from './record.js';

type Flags = Omit<RunRequest, 'task_id' | 'command'> & { from?: string };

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
    .action(
      withWatcher(async (invocation: Invocation<Flags>, id: string | undefined, words: string[]) => {
        const { watcher, flags } = invocation;
        if (flags.from !== undefined)
          return runList(invocation, flags.from, id === undefined ? words : [id, ...words]);
        if (id === undefined)
          throw new WatcherError('bad_input', 'give a task id or --from, and the command after `--`');
        assertIdBeforeDashes(words);
        if (process.stdin.isTTY && !flags.tty) await hintAtTty(words);
        await supervise(invocation, (options) => watcher.run({ task_id: id, ...options, command: words }));
      }),
    );
}

async function runList(invocation: Invocation<Flags>, file: string, words: string[]): Promise<void> {
  if (words.length > 0 && process.argv.at(-words.length - 1) !== '--')
    throw new WatcherError('bad_input', 'with --from, give no task id, and the whole command after `--`');
  const from = file === '-' ? process.stdin : file;
  const request = { ...invocation.flags, from, command: words.length > 0 ? words : undefined };
  const { superviseBatch } = await import('../batch.js');
  await superviseBatch(invocation, (options) => invocation.watcher.run({ ...request, ...options }));
}

async function hintAtTty(words: readonly string[]): Promise<void> {
  if ((await import('../../clients/with-feedback.js')).wantsTerminal(words))
    warn(`${words[0]} gets no terminal, so you cannot talk with it; for that, use \`run --tty\``);
}
