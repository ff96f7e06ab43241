import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type OpenOptions, openWatcher, type Watcher } from '../index.js';
import { isFoundFrom } from '../system/workspace/find-workspace.js';
import { withWorkspace } from '../views/next-command.js';
import { EXIT_NO, printReport } from './output.js';
import { ProgressLine } from './terminal/progress.js';
import type { Screen } from './terminal/terminal.js';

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

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

/** For a flag that can be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** What a command's action is given, before its own arguments. */
export interface Invocation<Flags = object> {
  readonly watcher: Watcher;
  /** Its own, by the names of the library's options. */
  readonly flags: Flags;
  readonly json: boolean;
  /** How a command has to begin to reach this workspace from the current folder. */
  readonly program: string;
}

type Action = (this: Command) => Promise<void>;

/** The library's options for the flags that are not named after them. */
const OTHER_OPTIONS: Record<string, string> = { bot: 'agent', task: 'task_id', detach: 'detached' };

/** An action that has the workspace open while it works. */
export function withWatcher<Flags extends object, Args extends unknown[]>(
  work: (invocation: Invocation<Flags>, ...args: Args) => Promise<void>,
  options: OpenOptions = {},
): Action {
  return async function () {
    const { C: workspace, json = false } = this.optsWithGlobals<CommonFlags>();
    const own = Object.entries(this.opts()).filter(([name]) => name !== 'C' && name !== 'json');
    const flags = Object.fromEntries(own.map(([name, value]) => [optionFor(name), value])) as Flags;
    const progress = new ProgressLine();
    const program = programTo(workspace);
    const watcher = await openWatcher({ workspace, program, on_progress: progress.show, ...options });
    try {
      await work({ watcher, flags, json, program: program ?? 'watcher' }, ...(this.processedArgs as Args));
    } finally {
      progress.clear();
      await watcher.dispose();
    }
  };
}

/** An action that makes one call and prints its report. It exits 1 if that is not `ok`. */
export function reporting<
  Flags extends object,
  Args extends unknown[],
  Report extends { warnings: string[] },
>(
  call: (invocation: Invocation<Flags>, ...args: Args) => Promise<Report>,
  describe: (report: Report, screen: Screen, invocation: Invocation<Flags>) => string[],
): Action {
  return withWatcher(async (invocation: Invocation<Flags>, ...args: Args) => {
    const report = await call(invocation, ...args);
    if ('ok' in report && !report.ok) process.exitCode = EXIT_NO;
    printReport(invocation, report, (_, screen) => describe(report, screen, invocation));
  });
}

export function optionFor(flag: string): string {
  return OTHER_OPTIONS[flag] ?? flag.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Undefined if a plain `watcher` in the current folder finds the same workspace. */
export function programTo(workspace = process.env.WATCHER_WORKSPACE): string | undefined {
  const root = workspace && resolve(workspace);
  return root && !isFoundFrom(process.cwd(), root) ? withWorkspace('watcher', root) : undefined;
}
