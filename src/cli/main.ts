import { Command, CommanderError } from 'commander';
import { messageOf } from '../domain/errors.js';
import { WatcherError } from '../index.js';
import { oneLine } from '../views/text.js';
import { exampleText, printReport, withCommonFlags } from './command.js';
import { addAdjudicate } from './commands/adjudicate.js';
import { addAdmit } from './commands/admit.js';
import { addBreakers } from './commands/breakers.js';
import { addBriefing } from './commands/briefing.js';
import { addClose } from './commands/close.js';
import { addDoctor } from './commands/doctor.js';
import { addHook } from './commands/hook.js';
import { addImport } from './commands/import.js';
import { addLog } from './commands/log.js';
import { addRecord } from './commands/record.js';
import { addReopen } from './commands/reopen.js';
import { addReplay } from './commands/replay.js';
import { addRun } from './commands/run.js';
import { addStats } from './commands/stats.js';
import { addStatus } from './commands/status.js';
import { addStep } from './commands/step.js';
import { addVerify } from './commands/verify.js';
import { addWait } from './commands/wait.js';
import { addWatch } from './commands/watch.js';
import { EXIT_CODES, EXIT_INTERNAL } from './exit-codes.js';
import { print, printError, printJson } from './terminal.js';

const COMMANDS = [
  addStatus,
  addRecord,
  addRun,
  addStep,
  addVerify,
  addAdjudicate,
  addClose,
  addReopen,
  addBriefing,
  addWatch,
  addWait,
  addAdmit,
  addBreakers,
  addReplay,
  addStats,
  addLog,
  addImport,
  addDoctor,
  addHook,
];

export async function main(args: readonly string[], version: string): Promise<void> {
  try {
    await buildProgram(version).parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    await reportFailure(error, args.includes('--') ? args.slice(0, args.indexOf('--')) : args);
  }
}

function buildProgram(version: string): Command {
  const program = new Command('watcher')
    .description('Keeps track of the tasks that an orchestrating agent hands to workers.')
    .version(version)
    // Or `--title --version` would print the version.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: print, writeErr: () => {} })
    .addHelpText(
      'after',
      exampleText([
        'watcher record t1 --agent codex     a task was dispatched',
        'touch ledger/events/t1.done         its worker finishes',
        'watcher                             the open tasks',
        'watcher close t1 --status done      it has been dealt with',
      ]),
    );
  withCommonFlags(program);
  for (const add of COMMANDS) add(program);
  return program;
}

/** The flags are taken from the raw arguments, because the failure may be that they did not parse. */
async function reportFailure(error: unknown, args: readonly string[]): Promise<void> {
  const json = args.includes('--json');
  const failure = error instanceof CommanderError ? usageError(error) : error;
  const message = oneLine(messageOf(failure));
  const { code, admission } = failure instanceof WatcherError ? failure : {};
  // A refusal is the answer that was asked for, and exit 0 would have the worker launched.
  if (args.includes('record') && args.includes('--best-effort') && !admission) {
    return printReport({ json }, { events: [], tasks: [], warnings: [`not recorded: ${message}`] }, () => []);
  }
  process.exitCode = code ? EXIT_CODES[code] : EXIT_INTERNAL;
  if (json) printJson({ ...admission, error: { code: code ?? 'internal', message } });
  else printError(code ? message : `unexpected error: ${message}`);
}

function usageError({ code, message }: CommanderError): WatcherError {
  if (code === 'commander.help') return new WatcherError('bad_input', 'give a command; --help lists them');
  const cause = message.replace(/^error: /, '').replace(/\.$/, '');
  // Whatever is not a command is taken for the id in `watcher status ID`.
  const hint = cause.includes("for 'status'")
    ? 'if the first word was meant as a command, there is none of that name; '
    : '';
  return new WatcherError('bad_input', `${cause}; ${hint}see --help`);
}
