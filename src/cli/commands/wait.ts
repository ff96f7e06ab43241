import type { Command } from 'commander';
import type { WaitReport } from '../../index.js';
import { detailOf } from '../../views/wording.js';
import { defineCommand, reporting } from '../command.js';
import { verdictLines } from '../screens/verdict-text.js';
import { interruptible } from '../signals.js';
import { paintedState } from '../terminal/format.js';
import { type Screen, warn } from '../terminal/terminal.js';

const DETAILS = `
A plain wait judges nothing, but exits 1 for a stored verdict of failed or
rejected. --accepted waits until the worker is gone and a pull request's checks
have ended. It goes by the stored verdict, or else judges as verify does.
A task that has ended counts for --any until it is closed. A stall gets a
warning, and the wait goes on.`;

export function addWait(program: Command): void {
  defineCommand(
    program,
    'wait',
    'wait until tasks are detected, crashed or closed; exit 1 if one failed or asks',
    [
      'watcher wait t1 t2 --timeout 30m',
      'watcher wait --any --json',
      'watcher wait t1 --accepted && watcher run t2 -- ./deploy',
    ],
  )
    .argument('[id...]', 'the tasks')
    .option('--any', 'return with the first one; with no ids, of all open tasks')
    .option('--accepted', 'exit 0 only if the gate accepts the work')
    .option('--timeout <duration>', 'give up after this, with exit 124 (90s, 45m, 6h, 7d)')
    .addHelpText('after', DETAILS)
    .action(
      reporting(
        ({ watcher, flags }, ids: string[]) =>
          interruptible((signal) => watcher.wait(ids, { ...flags, on_warning: warn, signal })),
        describe,
      ),
    );
}

function describe({ tasks, verdicts }: WaitReport, screen: Screen): string[] {
  return tasks.flatMap((task) => {
    const verdict = verdicts?.find(({ task_id }) => task_id === task.task_id);
    if (verdict) return verdictLines(verdict, screen);
    return `${task.task_id}  ${paintedState(task, screen)}  ${detailOf(task)}`.trimEnd();
  });
}
