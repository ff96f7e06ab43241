import type { Argument, Command, Option } from 'commander';
import { FILES } from '../../views/completion-scripts.js';
import type { TypedWords } from './typed-words.js';

// Everything comes from commander's definitions, so a new command or flag completes by itself.

export interface Suggestion {
  readonly word: string;
  readonly description?: string;
}

export type Answer = readonly Suggestion[] | typeof FILES;
export type OpenTasks = (workspace: string | undefined) => Promise<Suggestion[]>;

/** The placeholders, as in `--config <file>`, for which the shell offers files. */
const FILE_PLACEHOLDERS = ['dir', 'file', 'path', 'glob', 'command'];
/** A help text that lists the values, as in "required: done, failure". */
const LISTED_VALUES = /(?:^|: )([\w-]+(?:, [\w-]+)+)(?: \(|;|$)/;

/** Where the words so far have led. */
interface Place {
  command: Command;
  operands: string[];
  /** The option whose value comes next. */
  awaiting?: Option;
  isPastOptions: boolean;
  workspace?: string;
}

export async function suggest(program: Command, typed: TypedWords, openTasks: OpenTasks): Promise<Answer> {
  const answer = await allThatFit(placeAfter(program, typed.before), typed.current, openTasks);
  return answer === FILES ? answer : answer.filter(({ word }) => word.startsWith(typed.current));
}

function placeAfter(program: Command, words: readonly string[]): Place {
  const place: Place = { command: program, operands: [], isPastOptions: false };
  for (const word of words) {
    if (place.awaiting) {
      if (place.awaiting.short === '-C') place.workspace = word;
      place.awaiting = undefined;
    } else if (word === '--') {
      place.isPastOptions = true;
    } else if (word.startsWith('-') && !place.isPastOptions) {
      place.awaiting = optionWithValue(place.command, word);
    } else {
      const subcommand = subcommandsAt(place).find((command) => command.name() === word);
      if (subcommand) place.command = subcommand;
      else place.operands.push(word);
    }
  }
  return place;
}

async function allThatFit(place: Place, current: string, openTasks: OpenTasks): Promise<Answer> {
  const { command, operands, awaiting, isPastOptions } = place;
  const valuesOf = async (taker: Option | Argument): Promise<Answer> => {
    const placeholder = ('flags' in taker ? /<(\w+)/.exec(taker.flags)?.[1] : taker.name()) ?? '';
    if (placeholder === 'id') return openTasks(place.workspace);
    if (FILE_PLACEHOLDERS.includes(placeholder)) return FILES;
    const listed = taker.argChoices ?? LISTED_VALUES.exec(taker.description)?.[1]?.split(', ') ?? [];
    return listed.map((word) => ({ word }));
  };

  if (awaiting) return valuesOf(awaiting);
  if (current.startsWith('-') && !isPastOptions) {
    const [flag = '', value] = current.split('=');
    const option = optionWithValue(command, flag);
    if (!option || value === undefined) return flagsOf(command);
    const values = await valuesOf(option);
    return values === FILES ? values : values.map((each) => ({ ...each, word: `${flag}=${each.word}` }));
  }

  const subcommands = subcommandsAt(place);
  if (subcommands.length > 0)
    return subcommands.map((each) => ({ word: each.name(), description: each.description() }));
  const last = command.registeredArguments.at(-1);
  const isRest = last?.variadic && (isPastOptions || operands.length >= command.registeredArguments.length);
  const argument = isRest ? last : command.registeredArguments[operands.length];
  const values = argument ? await valuesOf(argument) : [];
  return values === FILES ? values : values.filter(({ word }) => !operands.includes(word));
}

function subcommandsAt({ command, operands }: Place): Command[] {
  return operands.length === 0 ? command.createHelp().visibleCommands(command) : [];
}

function optionWithValue(command: Command, flag: string): Option | undefined {
  return command.options.find(({ short, long, required }) => required && (short === flag || long === flag));
}

function flagsOf(command: Command): Suggestion[] {
  const options = command.createHelp().visibleOptions(command);
  return options.map(({ long, short, description }) => ({ word: long ?? short ?? '', description }));
}
