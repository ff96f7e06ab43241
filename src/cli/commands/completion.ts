import { type Command, Option } from 'commander';
import { completion, SHELLS } from '../../views/completion-scripts.js';
import { type CommonFlags, defineCommand } from '../command.js';
import { answerFor } from '../completion/answer.js';
import { printReport } from '../output.js';
import { printLines } from '../terminal/terminal.js';

export function addCompletion(program: Command): void {
  defineCommand(
    program,
    'completion',
    'print a script that completes commands, flags and the ids of open tasks',
    [
      'eval "$(watcher completion bash)"    in ~/.bashrc',
      'eval "$(watcher completion zsh)"     in ~/.zshrc, after compinit',
      'watcher completion fish > ~/.config/fish/completions/watcher.fish',
    ],
  )
    .argument('<shell>', SHELLS.join(', '))
    // Users save the scripts, so what this takes and prints must stay as it is.
    .addOption(new Option('--line <text>', 'what a script asks at each Tab').hideHelp())
    .action(async (name: string, { line }: { line?: string }, command: Command) => {
      const { json = false } = command.optsWithGlobals<CommonFlags>();
      // No workspace is opened for the script: a shell must start in a folder with a broken config too.
      const report = completion(name);
      if (line === undefined) printReport({ json }, report, ({ script }) => [script.trimEnd()]);
      else printLines(await answerFor(program, report.shell, line));
    });
}
