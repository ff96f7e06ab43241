import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { type Command, InvalidArgumentError } from 'commander';
import { workspaceFlag } from '../clients/settings/launcher.js';
import { type OpenOptions, openWatcher, type Watcher } from '../index.js';
import { ProgressLine } from './terminal/progress.js';
import { outputStream, printJson, printLines, warn } from './terminal/terminal.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** What every command's action is given, besides its own arguments. */
export interface Invocation {
  readonly watcher: Watcher;
  readonly json: boolean;
  /** How a command has to begin to reach this workspace from the current folder. */
  readonly program: string;
}

export interface CommonFlags {
  C?: string;
  json?: boolean;
}

export function withCommonFlags(command: Command): Command {
  return command
    .option('-C <dir>', 'the workspace, and the base of relative paths')
    .option('--json', 'print JSON');
}

export function defineCommand(
  parent: Command,
  name: string,
  description: string,
  examples: readonly string[],
): Command {
  const command = parent.command(name, { isDefault: name === 'status' }).description(description);
  return withCommonFlags(command).addHelpText('after', exampleText(examples));
}

export function exampleText(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`;
}

export async function withWatcher(
  command: Command,
  work: (invocation: Invocation) => Promise<void>,
  options: OpenOptions = {},
): Promise<void> {
  const { C: workspace, json = false } = command.optsWithGlobals<CommonFlags>();
  const progress = new ProgressLine();
  const program = programTo(workspace);
  const watcher = await openWatcher({ workspace, program, on_progress: progress.show, ...options });
  try {
    await work({ watcher, json, program: program ?? 'watcher' });
  } finally {
    progress.clear();
    await watcher.dispose();
  }
}

/** Undefined if a plain `watcher` in the current folder finds the same workspace. */
export function programTo(workspace = process.env.WATCHER_WORKSPACE): string | undefined {
  const flag = workspace && workspaceFlag(process.cwd(), workspace);
  return flag ? `watcher${flag}` : undefined;
}

/** A command's own flags, which have the names of the library's options. */
export function ownFlags<Flags extends object>(command: Command): Flags {
  const { C: _workspace, json: _json, ...flags } = command.opts();
  return flags as Flags;
}

export async function printReport<Report extends { warnings: string[] }>(
  { json }: Pick<Invocation, 'json'>,
  report: Report,
  describe: (report: Report) => string[] | Promise<string[]>,
): Promise<void> {
  if (json) printJson(report);
  else printLines(await describe(report));
  report.warnings.forEach(warn);
}

/** Prints items as they come, at the pace of whoever reads them. */
export async function printStream<Item>(
  { json }: Invocation,
  items: AsyncIterable<Item>,
  describe: (item: Item) => string,
): Promise<void> {
  const { stringify } = (await import('ndjson')).default;
  const output: Writable = json ? stringify() : outputStream();
  if (json) output.pipe(outputStream());
  for await (const item of items) {
    if (!output.write(json ? item : `${describe(item)}\n`)) await once(output, 'drain');
  }
}

/** For commands that run until they are told to stop, which is then no failure. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.once(name, () => stop.abort());
  process.once('exit', () => stop.abort());
  return stop.signal;
}

/** For work that may have a check running in a process group of its own, which must not outlive us. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  const onSignal = (name: NodeJS.Signals): void => stop.abort(name);
  for (const name of STOP_SIGNALS) process.once(name, onSignal);
  try {
    return await work(stop.signal);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, onSignal);
    if (stop.signal.aborted) process.kill(process.pid, stop.signal.reason);
  }
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}
