import { styleText } from 'node:util';
import { oneLine } from '../views/text.js';

export type Colour = 'red' | 'green' | 'yellow' | 'magenta' | 'cyan' | 'dim' | 'bold';

export interface Screen {
  /** Infinite when output goes to a pipe or a file. */
  readonly columns: number;
  paint(colour: Colour, text: string): string;
}

export function currentScreen(): Screen {
  const { stdout, env } = process;
  const forced = env.FORCE_COLOR === undefined ? undefined : !['0', 'false'].includes(env.FORCE_COLOR);
  const coloured = !env.NO_COLOR && (forced ?? (stdout.isTTY && env.TERM !== 'dumb'));
  const columns = [stdout.columns, Number(env.COLUMNS)].find((count) => count > 0);
  return {
    columns: columns ?? Number.POSITIVE_INFINITY,
    paint: (colour, text) => (coloured ? styleText(colour, text, { validateStream: false }) : text),
  };
}

export function printLines(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

export function printJson(value: unknown): void {
  printLines([JSON.stringify(value)]);
}

export function warn(message: string): void {
  process.stderr.write(`watcher: warning: ${oneLine(message)}\n`);
}

/** `watcher status | head -1` closes the pipe early, which is no error. */
export function quitWhenOutputCloses(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', quit);
}

/** For a command whose work matters more than its output. */
export function outliveOutput(): void {
  process.stdout.off('error', quit).on('error', () => {});
}

function quit(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') {
    process.stderr.write(`watcher: cannot write the output: ${error.message}\n`);
    process.exitCode ||= 1;
  }
  process.exit();
}
