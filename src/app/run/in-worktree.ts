import { resolve } from 'node:path';
import type * as z from 'zod/mini';
import { decideAdmission } from '../../domain/admission/decide-admission.js';
import { isStoresFault, WatcherError } from '../../domain/errors.js';
import { decideRun } from '../../domain/tasks/decide-attempt.js';
import { planWorktree } from '../branch/hand-out.js';
import type { Context } from '../context.js';
import { prepareWorktree } from '../folder/prepare.js';
import { recordCommand, type recordRequestSchema } from '../tasks/record-request.js';
import type { Job } from './job.js';

type Fields = z.infer<typeof recordRequestSchema>;

/**
 * Makes the worktree of `run --worktree`, and returns the request as one that runs there. The worktree comes before
 * the dispatch, or the files that git checks out would pass for the worker's.
 */
export async function inWorktree(
  context: Context,
  asked: Fields,
  { override, best_effort, when_admitted }: Job['options'],
): Promise<Fields> {
  // With `--best-effort` the worker starts even if the ledger cannot be read.
  const tolerate = (error: unknown): undefined => {
    if (!best_effort || !isStoresFault(error)) throw error;
    return undefined;
  };
  const known = await context.ledger.view((state) => state.task(asked.task_id)).catch(tolerate);
  const plan = planWorktree(context, asked, known);
  const { branch, base, folder } = plan;
  const fields = {
    ...asked,
    branch,
    base,
    dir: folder,
    expect: asked.expect?.map((path) => resolve(folder, path)),
  };

  // A dry run first, so that a dispatch that is refused, or was made before, leaves no worktree behind.
  const command = { ...(await recordCommand(context, fields)), repo: context.paths.stored(plan.repo) };
  const isRepeat = await context.ledger
    .view((state) => {
      const [draft] = decideRun(state, { ...command, despite_worker: override !== undefined }, context.env);
      if (draft && !when_admitted) decideAdmission(state, draft, context.env, override);
      return !draft;
    })
    .catch(tolerate);
  if (isRepeat) return fields;
  const { failure } = await prepareWorktree(context, { ...plan, task_id: asked.task_id });
  if (failure?.isOwners) throw new WatcherError('bad_config', `the set-up ${failure.detail}`);
  return fields;
}
