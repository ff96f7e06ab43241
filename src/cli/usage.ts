import { Command, CommanderError } from 'commander';
import { blamingSandbox } from '../clients/codex-sandbox.js';
import { messageOf, WatcherError } from '../domain/errors.js';
import { optionFor } from './command.js';

// Words a failure in terms of what was typed. Only a command that has failed loads this.

/** What other tools call them. */
const OTHER_NAMES = new Map([
  ['list', 'status'],
  ['ls', 'status'],
  ['ps', 'status'],
  ['show', 'status'],
  ['logs', 'tail'],
  ['kill', 'cancel'],
  ['stop', 'cancel'],
]);

export function asTyped(error: unknown, program: Command, args: readonly string[]): unknown {
  const { command, stray } = commandIn(program, args);
  const meant = stray === undefined ? undefined : commandLike(stray, command);
  if (!(error instanceof WatcherError))
    return error instanceof CommanderError ? usageError(error, stray, meant) : error;

  // Whatever is not a command is taken for the id in `watcher status ID`.
  if (error.code === 'unknown_task' && stray !== undefined) {
    const hint = meant ? `did you mean the command ${meant}?` : 'nor is it a command; --help lists them';
    return new WatcherError(error.code, `unknown task ${JSON.stringify(stray)}; ${hint}`);
  }
  const explained = blamingSandbox(error);
  if (explained !== error || error.code !== 'bad_input') return explained;
  const chosen = command.parent ? command : program.commands.find((each) => each.name() === 'status');
  return new WatcherError(
    error.code,
    error.message.replace(/^(\w+): /, (whole, option: string) => nameOf(option, chosen, args) ?? whole),
  );
}

/** The command that the first words name, and the word after them if it stands in the place of a subcommand. */
function commandIn(
  command: Command,
  [word, ...rest]: readonly string[],
): { command: Command; stray?: string } {
  if (word === '-C' || word === '--json') return commandIn(command, rest.slice(word === '-C' ? 1 : 0));
  const named = command.commands.find((each) => each.name() === word);
  if (named) return commandIn(named, rest);
  return { command, stray: command.commands.length > 0 && !word?.startsWith('-') ? word : undefined };
}

/** commander suggests only where there is no default command, and only in its error. */
function commandLike(word: string, parent: Command): string | undefined {
  const names = parent.commands.map((each) => each.name());
  const known = names.find((name) => [word.toLowerCase(), OTHER_NAMES.get(word)].includes(name));
  if (known) return known;
  const bare = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  for (const name of names) bare.command(name);
  try {
    bare.parse([word], { from: 'user' });
    return undefined;
  } catch (error) {
    return /\(Did you mean (?:one of )?(.+)\?\)$/.exec(messageOf(error))?.[1]?.replaceAll(', ', ' or ');
  }
}

function usageError({ code, message }: CommanderError, stray?: string, meant?: string): WatcherError {
  if (code === 'commander.help') return new WatcherError('bad_input', 'give a command; --help lists them');
  if (stray !== undefined && (meant || /excessArguments|unknownCommand/.test(code))) {
    const hint = meant ? `did you mean ${meant}?` : '--help lists them';
    return new WatcherError('bad_input', `unknown command ${JSON.stringify(stray)}; ${hint}`);
  }
  const isText = /^error: unknown option '[^\s=']*\s/.test(message);
  const hint = isText ? 'text that begins with a dash goes after `--`' : 'see --help';
  return new WatcherError('bad_input', `${message.replace(/^error: /, '').replace(/\.$/, '')}; ${hint}`);
}

/** The flag of one of the library's options. An argument has no name on the command line. */
function nameOf(option: string, command: Command | undefined, args: readonly string[]): string | undefined {
  const key = option === 'report_path' ? 'report' : option;
  const flags = (command?.options ?? []).flatMap((each) =>
    optionFor(each.attributeName()) === key ? each.long : [],
  );
  const flag = flags.find((each) => args.some((arg) => arg.split('=')[0] === each));
  if (option === 'task_id' || option === 'command') return flag ? `${flag}: ` : '';
  return flags.length > 0 ? `${flag ?? flags[0]}: ` : undefined;
}
