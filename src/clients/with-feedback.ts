import { basename } from 'node:path';
import type { Client } from './client.js';
import { CLIENTS } from './clients.js';
import { type Argument, isAmong, readArguments } from './command-line.js';

/** Programs that go on to run the command that follows their own arguments. */
const LAUNCHERS = 'env timeout nice nohup stdbuf caffeinate npx bunx pnpx pnpm npm yarn node';
/** It came in a worker's output, and must not pass for an option or a path. */
const SESSION_ID = /^\w[\w-]{0,199}$/;

export interface ClientSession {
  readonly client: string;
  readonly id: string;
}

/**
 * The command by which a client's model hears the feedback: in its session if that can be resumed, else after the
 * first prompt. Undefined for any other program, and for a client that has neither session nor prompt.
 */
export function withFeedback(
  command: readonly string[],
  feedback: string,
  session: ClientSession | undefined,
): string[] | undefined {
  const found = clientIn(command);
  if (!found) return undefined;
  const line = found.client.commandLine;
  const program = command.slice(0, found.index + 1);
  const args = readArguments(command.slice(found.index + 1), line);
  const text = line.literal?.(feedback) ?? feedback;

  const mayResume = session?.client === found.name && SESSION_ID.test(session.id);
  if (mayResume && !args.some(({ name }) => isAmong(line.unresumable, name))) {
    const kept = args.filter(({ name, isPrompt }) => !isPrompt && !isAmong(line.ofFirstRun, name));
    return [...program, ...line.resume(wordsOf(kept), session.id, text)];
  }
  const last = args.findLast(({ isPrompt, words }) => isPrompt && words.at(-1) !== '-');
  if (!last) return undefined;
  const longer = { ...last, words: last.words.with(-1, `${last.words.at(-1)}\n\n${text}`) };
  // No client starts a second session under the same id.
  const kept = args.filter(({ name }) => name !== '--session-id');
  return [...program, ...wordsOf(kept.map((each) => (each === last ? longer : each)))];
}

function clientIn(command: readonly string[]): { index: number; name: string; client: Client } | undefined {
  const candidates = isAmong(LAUNCHERS, basename(command[0] ?? '')) ? command : command.slice(0, 1);
  for (const [index, word] of candidates.entries()) {
    const program = basename(word).replace(/@.*/, '');
    for (const [name, client] of Object.entries(CLIENTS)) {
      if (isAmong(client.commandLine.programs, program) && !word.includes('='))
        return { index, name, client };
    }
  }
  return undefined;
}

function wordsOf(args: readonly Argument[]): string[] {
  return args.flatMap(({ words }) => words);
}
