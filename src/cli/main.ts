import { Command, CommanderError } from 'commander';
import { messageOf } from '../domain/errors.js';
import { WatcherError } from '../index.js';
import { debug, isDebugging } from '../system/debug.js';
import { oneLine } from '../views/text.js';
import { exampleText, withCommonFlags } from './command.js';
import { addCommands } from './command-list.js';
import { EXIT_CODES, EXIT_INTERNAL, printReport } from './output.js';
import { print, printError, printJson } from './terminal/terminal.js';

/** Defined by scripts/build.mts. */
declare const PACKAGE_VERSION: string;

export async function main(args: readonly string[]): Promise<void> {
  const program = bareProgram();
  try {
    await addCommands(program, args);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    debug('running the command', error);
    const ours = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    reportFailure((await import('./usage.js')).asTyped(error, program, ours), ours);
  }
}

function bareProgram(): Command {
  const program = new Command('watcher')
    .description('Keeps track of the tasks that an orchestrating agent hands to workers.')
    .version(PACKAGE_VERSION)
    // Or `--title --version` would print the version.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: print, writeErr: () => {} })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText(
      'after',
      exampleText([
        'watcher run t1 --worktree --detach -- codex exec --json "Fix the login test"',
        'watcher                   the open tasks, and what to do next',
        'watcher wait t1           until it has ended',
        'watcher adjudicate t1     judge its work, and close it',
      ]),
    );
  return withCommonFlags(program);
}

/** The flags are taken from the raw arguments, because the failure may be that they did not parse. */
function reportFailure(failure: unknown, args: readonly string[]): void {
  const json = args.includes('--json');
  const { code, admission } = failure instanceof WatcherError ? failure : {};
  const stackHint = code || isDebugging() ? '' : '; set WATCHER_DEBUG=1 to see its stack';
  const message = oneLine(messageOf(failure)) + stackHint;
  // A refusal is the answer that was asked for, and exit 0 would have the worker launched.
  if (args.includes('record') && args.includes('--best-effort') && !admission) {
    printReport({ json }, { events: [], tasks: [], warnings: [`not recorded: ${message}`] }, () => []);
    return;
  }
  process.exitCode = code ? EXIT_CODES[code] : EXIT_INTERNAL;
  if (json) printJson({ ...admission, error: { code: code ?? 'internal', message } });
  else printError(code ? message : `unexpected error: ${message}`);
}
