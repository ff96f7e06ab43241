import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { ownerOfKey } from '../../domain/attempts/decide-attempt.js';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { requireProcessGroups } from '../../system/platform.js';
import type { Context } from '../context.js';
import { assertNoWorker } from '../tasks/living-workers.js';
import { type RecordRequest, recordCommand, recordFields } from '../tasks/record-request.js';
import type { Job } from './job.js';
import { type RunReport, runJob } from './job.js';
import {
  assertCanBeMet,
  limitFields,
  limitsIn,
  type RunLimits,
  type RunOptions,
  runOptionFields,
} from './options.js';

export interface RunRequest extends Omit<RecordRequest, 'pid' | 'best_effort'>, RunLimits, RunOptions {
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  /** Makes the branch `task/ID` (or `branch`) and its worktree unless they exist, and runs there. */
  worktree?: boolean;
  /** Runs the command even if the task cannot be recorded, but not if a breaker refuses it. */
  best_effort?: boolean;
}

export const runRequestSchema = z.strictObject(
  { ...recordFields, ...limitFields, ...runOptionFields, command: field.commandLine, worktree: field.flag },
  field.expecting('an object with a task_id and a command'),
);

export async function run(context: Context, request: RunRequest): Promise<RunReport> {
  return runJob(context, await jobOf(context, request));
}

/** Checks the request. For one that may wait, it makes nothing. */
export async function jobOf(context: Context, request: RunRequest): Promise<Job> {
  const { command, worktree: wantsWorktree, ...options } = field.validate(runRequestSchema, request);
  const asked = context.secrets.screen(z.object(recordFields).parse(request), command);
  requireProcessGroups('run');
  assertCanBeMet(request);
  if (asked.host !== undefined && !context.env.host.is(asked.host)) {
    throw new WatcherError(
      'other_host',
      `the worker would run here, on ${context.env.host.name()}, and not on ${asked.host}: run it there, or set WATCHER_HOST`,
    );
  }
  const lost = { id: asked.task_id };
  // A repeated key starts nothing, so it is not refused either.
  const task = await context.ledger
    .view((state) =>
      ownerOfKey(state, { task_id: lost.id, key: asked.key }) ? undefined : (state.task(lost.id) ?? lost),
    )
    .catch((error: unknown) => {
      if (!options.best_effort) throw error;
      return lost;
    });
  if (task && options.override === undefined) await assertNoWorker(context, task);

  const { fields, worktree } = wantsWorktree
    ? await (await import('./in-worktree.js')).inWorktree(context, asked, options)
    : { fields: asked };
  const cwd = resolve(context.options.cwd, fields.dir ?? '.');
  const dispatch = {
    ...(await recordCommand(context, fields)),
    // A folder that is not there yet is in no repository.
    ...(worktree && { repo: context.paths.stored(worktree.repo) }),
    ran_in: fields.dir === undefined ? context.paths.stored(cwd) : undefined,
  };
  return { dispatch, command, cwd, worktree, limits: limitsIn(request), options };
}
