import { basename } from 'node:path';
import type { WorkerEnding } from '../domain/run/run-ending.js';
import { CLIENTS } from './clients.js';
import {
  type Argument,
  type ClientSession,
  type CommandLine,
  isAmong,
  isListed,
  readArguments,
} from './command-line.js';
import { indexOfProgram } from './launchers.js';

/** It came in a worker's output, and must not pass for an option or a path. */
const SESSION_ID = /^\w[\w-]{0,199}$/;
/** What follows a client's own command is that command's input, which it may hand to a shell. */
const SLASH_COMMAND = /^\s*\/[\w:.-]+(\s|$)/;
/** The words by which one client or another is told to do without its interface. */
const NO_INTERFACE = /^(-p|-o|--print|--prompt|--output-format|--mode|--version|--help|exec|review|run)(=|$)/;

/** A command whose program is an agent client. */
interface Invocation {
  readonly client: string;
  readonly line: CommandLine;
  /** The words up to and with the client's own name. */
  readonly program: readonly string[];
  readonly args: readonly Argument[];
}

/**
 * The command by which a client's model hears the feedback: in its session if that can be resumed, else after the
 * first prompt. Undefined unless it is sure that the program is a client, and which arguments are the prompt.
 */
export function withFeedback(
  command: readonly string[],
  feedback: string,
  session: ClientSession | undefined,
): string[] | undefined {
  const invocation = invocationIn(command);
  if (!invocation) return undefined;
  const { client, line, program, args } = invocation;
  const hasRunAsClient = session?.client === client;
  const prompt = promptOf(invocation, hasRunAsClient);
  if (!prompt) return undefined;

  const text = line.literal?.(feedback) ?? feedback;
  if (hasRunAsClient && SESSION_ID.test(session.id) && !has(args, line.unresumable)) {
    const dropped = `-- ${line.continues} ${line.ofFirstRun ?? ''}`;
    const kept = args.filter((each) => !prompt.includes(each) && !isListed(dropped, each));
    return [...program, ...line.resume(wordsOf(kept), session, text)];
  }
  const longer = withLongerPrompt(invocation, prompt, text);
  return longer && [...program, ...longer];
}

/** Whether the client has said that it has not got the session that it was told to resume. */
export function hasLostSession(command: readonly string[], { end, stderr }: WorkerEnding): boolean {
  const hasFailed = end.kind === 'exited' && end.exitCode !== 0;
  return hasFailed && invocationIn(command)?.line.lacksSession?.test(stderr) === true;
}

/** Whether the command tells a client to go on from an earlier session. */
export function continuesSession(command: readonly string[]): boolean {
  const invocation = invocationIn(command);
  return invocation !== undefined && has(invocation.args, invocation.line.continues);
}

/** Whether the command starts an agent client as one does to talk with it. */
export function wantsTerminal(command: readonly string[]): boolean {
  const invocation = invocationIn(command);
  return invocation !== undefined && !wordsOf(invocation.args).some((word) => NO_INTERFACE.test(word));
}

function invocationIn(command: readonly string[]): Invocation | undefined {
  const index = indexOfProgram(command);
  if (index === undefined) return undefined;
  const name = basename(command[index] ?? '').replace(/@.*/, '');
  const found = Object.entries(CLIENTS).find(([, { commandLine }]) => isAmong(commandLine.programs, name));
  if (!found) return undefined;
  const [client, { commandLine: line }] = found;
  const args = readArguments(command.slice(index + 1), line);
  return { client, line, program: command.slice(0, index + 1), args };
}

/** Empty if the prompt comes on standard input, and undefined if it is in doubt. */
function promptOf({ line, args }: Invocation, hasRunAsClient: boolean): Argument[] | undefined {
  const [options, operands] = [ofKind(args, 'prompt_option'), ofKind(args, 'operand')];
  if (options.length > 0) return options.length === 1 && operands.length === 0 ? options : undefined;
  const [first] = operands;
  // An option that we do not know may be a switch, and the prompt be among the words after it.
  if (!first) return ofKind(args, 'unknown').some(({ words }) => words.length > 1) ? undefined : [];

  const isSentence = line.takesSentence && /\s/.test(first.words.join());
  if (!hasRunAsClient && !isSentence && !has(args, line.headless)) return undefined;
  return line.joinsOperands || operands.length <= 1 + sessionOperands(args, line) ? operands : undefined;
}

/** A subcommand that goes on from a session takes that as its first operand, unless an option chooses it. */
function sessionOperands(args: readonly Argument[], line: CommandLine): number {
  const choosing = args.filter((each) => isListed(line.continues, each));
  return Number(choosing.length === 1 && isAmong(line.subcommands, choosing[0]?.name));
}

function withLongerPrompt(
  { line, args }: Invocation,
  prompt: readonly Argument[],
  text: string,
): string[] | undefined {
  const texts = prompt.slice(sessionOperands(args, line)).filter((each) => {
    const value = valueIn(each);
    return value !== undefined && !line.promptSource?.test(value);
  });
  const last = texts.at(-1);
  const isCommand = texts.some((each) => SLASH_COMMAND.test(valueIn(each) ?? ''));
  if (!last || isCommand || has(args, line.withoutPrompt)) return undefined;

  return args.flatMap((each) => {
    if (each === last) return each.words.with(-1, `${each.words.at(-1)}\n\n${text}`);
    // No client starts a second session under the same id.
    if (each.name === '--session-id') return [];
    return isListed(line.namesOnce, each) ? `${line.namesOnce?.split(' ').at(-1)}=` : each.words;
  });
}

function valueIn({ name, words: [first = '', second] }: Argument): string | undefined {
  if (name === undefined) return first;
  return first === name ? second : first.slice(name.length + 1);
}

function has(args: readonly Argument[], list: string | undefined): boolean {
  return args.some((each) => isListed(list, each));
}

function ofKind(args: readonly Argument[], kind: Argument['kind']): Argument[] {
  return args.filter((each) => each.kind === kind);
}

function wordsOf(args: readonly Argument[]): string[] {
  return args.flatMap(({ words }) => words);
}
