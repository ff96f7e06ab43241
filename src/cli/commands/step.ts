import type { Command } from 'commander';
import { defineCommand, wholeNumber, withWatcher } from '../command.js';
import { outliveOutput, warn } from '../terminal/terminal.js';

export function addStep(program: Command): void {
  defineCommand(program, 'step', 'run a command for a task, and record its real exit code as a receipt', [
    'watcher step -- npm test',
    'watcher step --task t1 --ok-exit 5 -- pytest -k slow',
  ])
    .usage('[options] -- <command...>')
    .argument('<command...>', 'no shell reads it')
    .option('--task <id>', 'the task (default: WATCHER_TASK_ID)')
    .option(
      '--ok-exit <n>',
      'an exit code that is no failure; can be repeated',
      (text, earlier: number[] = []) => [...earlier, wholeNumber(text)],
    )
    .passThroughOptions()
    .action(
      withWatcher(async ({ watcher, flags }, command: string[]) => {
        outliveOutput();
        const report = await watcher.step({ ...flags, command, attach: true });
        [...report.warnings, ...(report.cause ? [report.cause] : [])].forEach(warn);
        process.exitCode = report.exit_code;
      }),
    );
}
