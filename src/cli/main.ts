import { Command, CommanderError } from 'commander';
import { messageOf } from '../domain/errors.js';
import { WatcherError } from '../index.js';
import { debug, isDebugging } from '../system/debug.js';
import { oneLine } from '../views/text.js';
import { exampleText, withCommonFlags } from './command.js';
import { EXIT_CODES, EXIT_INTERNAL } from './exit-codes.js';
import { printReport } from './output.js';
import { print, printError, printJson } from './terminal/terminal.js';

/** Defined by scripts/build.mts. */
declare const PACKAGE_VERSION: string;

/** Whatever is not a command is taken for the id in `watcher status ID`. */
const NO_SUCH_COMMAND = 'if the first word was meant as a command, there is none of that name';

type LoadCommand = () => Promise<(program: Command) => void>;

/** In the order of the help. */
const COMMANDS: Record<string, LoadCommand> = {
  status: async () => (await import('./commands/status.js')).addStatus,
  record: async () => (await import('./commands/record.js')).addRecord,
  run: async () => (await import('./commands/run.js')).addRun,
  cancel: async () => (await import('./commands/cancel.js')).addCancel,
  step: async () => (await import('./commands/step.js')).addStep,
  tail: async () => (await import('./commands/tail.js')).addTail,
  ask: async () => (await import('./commands/ask.js')).addAsk,
  answer: async () => (await import('./commands/answer.js')).addAnswer,
  diff: async () => (await import('./commands/diff.js')).addDiff,
  verify: async () => (await import('./commands/verify.js')).addVerify,
  adjudicate: async () => (await import('./commands/adjudicate.js')).addAdjudicate,
  close: async () => (await import('./commands/close.js')).addClose,
  reopen: async () => (await import('./commands/reopen.js')).addReopen,
  clean: async () => (await import('./commands/clean.js')).addClean,
  briefing: async () => (await import('./commands/briefing.js')).addBriefing,
  watch: async () => (await import('./commands/watch.js')).addWatch,
  wait: async () => (await import('./commands/wait.js')).addWait,
  admit: async () => (await import('./commands/admit.js')).addAdmit,
  breakers: async () => (await import('./commands/breakers.js')).addBreakers,
  replay: async () => (await import('./commands/replay.js')).addReplay,
  stats: async () => (await import('./commands/stats.js')).addStats,
  log: async () => (await import('./commands/log.js')).addLog,
  import: async () => (await import('./commands/import.js')).addImport,
  doctor: async () => (await import('./commands/doctor.js')).addDoctor,
  hook: async () => (await import('./commands/hook.js')).addHook,
  serve: async () => (await import('./commands/serve.js')).addServe,
  mcp: async () => (await import('./commands/mcp.js')).addMcp,
  completion: async () => (await import('./commands/completion.js')).addCompletion,
};

export async function main(args: readonly string[]): Promise<void> {
  try {
    const program = bareProgram();
    for (const load of commandsFor(args)) (await load())(program);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    reportFailure(error, args.includes('--') ? args.slice(0, args.indexOf('--')) : args);
  }
}

/** Only the command that the arguments name, if they plainly name one. Loading all adds a twentieth to its time. */
function commandsFor([first = 'status', ...rest]: readonly string[]): LoadCommand[] {
  if (first === '-C' || first === '--json') return commandsFor(rest.slice(first === '-C' ? 1 : 0));
  // Completion reads the definitions of all the others.
  const named = first !== 'completion' && Object.hasOwn(COMMANDS, first) && COMMANDS[first];
  return named ? [named] : Object.values(COMMANDS);
}

function bareProgram(): Command {
  const program = new Command('watcher')
    .description('Keeps track of the tasks that an orchestrating agent hands to workers.')
    .version(PACKAGE_VERSION)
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
  return withCommonFlags(program);
}

/** The flags are taken from the raw arguments, because the failure may be that they did not parse. */
function reportFailure(error: unknown, args: readonly string[]): void {
  const json = args.includes('--json');
  const failure = error instanceof CommanderError ? usageError(error) : error;
  const { code, admission } = failure instanceof WatcherError ? failure : {};
  const namesCommand = args.some((arg) => Object.hasOwn(COMMANDS, arg));
  const hint = code === 'unknown_task' && !namesCommand ? `; ${NO_SUCH_COMMAND}` : '';
  const stackHint = code || isDebugging() ? '' : '; set WATCHER_DEBUG=1 to see its stack';
  const message = oneLine(messageOf(failure)) + hint + stackHint;
  debug('running the command', error);
  // A refusal is the answer that was asked for, and exit 0 would have the worker launched.
  if (args.includes('record') && args.includes('--best-effort') && !admission) {
    printReport({ json }, { events: [], tasks: [], warnings: [`not recorded: ${message}`] }, () => []);
    return;
  }
  process.exitCode = code ? EXIT_CODES[code] : EXIT_INTERNAL;
  if (json) printJson({ ...admission, error: { code: code ?? 'internal', message } });
  else printError(code ? message : `unexpected error: ${message}`);
}

function usageError({ code, message }: CommanderError): WatcherError {
  if (code === 'commander.help') return new WatcherError('bad_input', 'give a command; --help lists them');
  const cause = message.replace(/^error: /, '').replace(/\.$/, '');
  const hint = cause.includes("for 'status'") ? `${NO_SUCH_COMMAND}; ` : '';
  return new WatcherError('bad_input', `${cause}; ${hint}see --help`);
}
