import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { checkRun } from '../../domain/ledger/event-values.js';
import type { CheckCommand } from '../../domain/ledger/events.js';
import { DAY_MS } from '../../domain/time.js';
import { despiteFailure } from '../../system/debug.js';
import { pruneCacheFolder, readCacheFile, writeCacheFile } from '../../system/workspace/cache-file.js';
import type { Context } from '../context.js';
import type { Outcome } from './run-check.js';

// How many tests each command ran on a tree, so that a night's tasks share one run of their base.

const FOLDER = 'test-counts';
const KEPT_MS = 7 * DAY_MS;

const keptSchema = z.pick(checkRun, { result: true, tests: true, skipped: true });

export function keptCounts(
  { workspace }: Context,
  tree: string,
  commands: readonly CheckCommand[],
): { kept: Outcome[]; missing: CheckCommand[] } {
  const kept: Outcome[] = [];
  const missing: CheckCommand[] = [];
  for (const command of commands) {
    const known = readCacheFile(workspace, fileOf(tree, command), keptSchema);
    if (known) kept.push({ ...command, ...known, kept: true, detail: '', failing_tests: [], output: '' });
    else missing.push(command);
  }
  return { kept, missing };
}

export function keepCounts({ workspace }: Context, tree: string, outcomes: readonly Outcome[]): void {
  despiteFailure('keeping a count of tests', () => {
    for (const outcome of outcomes)
      writeCacheFile(workspace, fileOf(tree, outcome), keptSchema.parse(outcome));
    pruneCacheFolder(workspace, FOLDER, KEPT_MS);
  });
}

function fileOf(tree: string, { command, folder }: CheckCommand): string {
  return join(FOLDER, createHash('sha256').update(`${tree}\0${folder}\0${command}`).digest('hex'));
}
