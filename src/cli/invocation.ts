import { resolve } from 'node:path';
import type { Command } from 'commander';
import { type OpenOptions, openWatcher, type Watcher } from '../index.js';
import { isFoundFrom } from '../system/workspace/find-workspace.js';
import { withWorkspace } from '../views/next-command.js';
import type { CommonFlags } from './command.js';
import { ProgressLine } from './terminal/progress.js';

/** What every command's action is given, besides its own arguments. */
export interface Invocation {
  readonly watcher: Watcher;
  readonly json: boolean;
  /** How a command has to begin to reach this workspace from the current folder. */
  readonly program: string;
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
  const root = workspace && resolve(workspace);
  return root && !isFoundFrom(process.cwd(), root) ? withWorkspace('watcher', root) : undefined;
}
