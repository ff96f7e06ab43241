import { fstatSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { styleText } from 'node:util';
import { writeWhatFits } from '../../system/files/write.js';
import { oneLine } from '../../views/text.js';

// `process.stdout` is touched only where it is needed: its first use loads Node's streams and sockets, which
// takes a tenth of the time of a whole command.

export type Colour = 'red' | 'green' | 'yellow' | 'magenta' | 'cyan' | 'dim' | 'bold';

export interface Screen {
  /** Infinite when output goes to a pipe or a file. */
  readonly columns: number;
  paint(colour: Colour, text: string): string;
}

const STDOUT = 1;

function terminal(): NodeJS.WriteStream | undefined {
  return fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY ? process.stdout : undefined;
}

export function currentScreen(): Screen {
  const { env } = process;
  const forced = env.FORCE_COLOR === undefined ? undefined : !['0', 'false'].includes(env.FORCE_COLOR);
  const coloured = !env.NO_COLOR && (forced ?? (terminal() !== undefined && env.TERM !== 'dumb'));
  return {
    columns: terminal()?.columns || Math.max(Number(env.COLUMNS), 0) || Number.POSITIVE_INFINITY,
    paint: (colour, text) => (coloured ? styleText(colour, text, { validateStream: false }) : text),
  };
}

/** For a command's one piece of output. */
export function print(text: string): void {
  const bytes = Buffer.from(text);
  const rest = terminal() ? bytes : writeWhatFits(STDOUT, bytes);
  if (rest.length > 0) outputStream().write(rest);
}

/** `watcher log | head -1` closes the pipe early, which is no error. */
export function outputStream(): Writable {
  return process.stdout.off('error', quit).on('error', quit);
}

export function printLines(lines: readonly string[]): void {
  print(lines.map((line) => `${line}\n`).join(''));
}

export function printJson(value: unknown): void {
  printLines([JSON.stringify(value)]);
}

export function printError(message: string): void {
  process.stderr
    .off('error', ignore)
    .on('error', ignore)
    .write(`watcher: ${oneLine(message)}\n`);
}

export function warn(message: string): void {
  printError(`warning: ${message}`);
}

/** For a command whose work matters more than its output. */
export function outliveOutput(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', ignore);
}

function ignore(): void {}

function quit(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') {
    printError(`cannot write the output: ${error.message}`);
    process.exitCode ||= 1;
  }
  process.exit();
}
