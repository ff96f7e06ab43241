import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type * as z from 'zod/mini';
import { decideAdmission } from '../../domain/admission/decide-admission.js';
import { decideRun } from '../../domain/attempts/decide-attempt.js';
import { isStoresFault, messageOf, WatcherError } from '../../domain/errors.js';
import { isHandOut } from '../../domain/ledger/events.js';
import type { ProcessEnd } from '../../domain/run/run-ending.js';
import type { Task } from '../../domain/tasks/task.js';
import { isWithin, realPathOf } from '../../system/gate/roots.js';
import { findCheckout, mainCheckoutOf } from '../../system/git/checkout.js';
import { ENDING_SIGNALS, INTERRUPTED, SHUTDOWN_SIGNALS } from '../../system/processes/interrupter.js';
import { doubtsAboutBase } from '../branch/base-notes.js';
import type { WorktreePlan } from '../branch/made-worktree.js';
import { madeWorktreeAround } from '../branch/made-worktree.js';
import type { Context } from '../context.js';
import { type Prepared, prepareWorktree } from '../folder/prepare.js';
import type { SiteOptions } from '../folder/site.js';
import { planWorktree } from '../folder/worktree-plan.js';
import { recordCommand, type recordRequestSchema } from '../tasks/record-request.js';
import type { RunOptions } from './options.js';

// A worktree is checked out before the dispatch, which notes where its branch stands. It is set up after the admission,
// so that one that is being set up can be seen and cancelled. A task that may wait gets nothing until it is admitted.

type Fields = z.infer<typeof recordRequestSchema>;

/** The worktree that a run is to work in. */
export interface RunWorktree extends WorktreePlan {
  readonly task_id: string;
  /** For the run's report. Each step of preparing adds its own. */
  readonly warnings: string[];
  /** Set if it is yet to be checked out. */
  readonly unmade?: WorktreePlan;
}

/** As for a worker that could not start. */
const EXIT_NOT_STARTED = 126;
const EXIT_SIGNAL_BASE = 128;

/** Checks out the worktree of `run --worktree`, unless the task may wait, and returns the request as one that runs there. */
export async function inWorktree(
  context: Context,
  asked: Fields,
  options: RunOptions & { readonly best_effort?: boolean },
): Promise<{ fields: Fields; worktree?: RunWorktree }> {
  const { override, best_effort, when_admitted } = options;
  // With `--best-effort` the worker starts even if the ledger cannot be read.
  const tolerate = (error: unknown): undefined => {
    if (!best_effort || !isStoresFault(error)) throw error;
    return undefined;
  };
  const known = await context.ledger.view((state) => state.task(asked.task_id)).catch(tolerate);
  const plan = planWorktree(context, asked, known);
  const { repo, branch, base, folder } = plan;
  const fieldsIn = (dir: string): Fields => {
    return { ...asked, branch, base, dir, expect: asked.expect?.map((path) => resolve(dir, path)) };
  };
  const subfolder = subfolderFor(context, asked, known, plan);
  const dir = join(folder, subfolder);
  // Only a branch that exists may have a folder that this checkout lacks.
  const { refs, git } = context.branches.patientRepository(repo);
  if (asked.dir && !existsSync(resolve(context.options.cwd, asked.dir)) && refs.copiesOf(branch).length === 0)
    throw new WatcherError('bad_input', `--dir: there is no folder ${asked.dir}`);

  // A dry run first, so that a dispatch that is refused, or was made before, leaves no worktree behind.
  const command = { ...(await recordCommand(context, fieldsIn(dir))), repo: context.paths.stored(repo) };
  const isRepeat = await context.ledger
    .view((state) => {
      const draft = decideRun(
        state,
        { ...command, despite_worker: override !== undefined },
        context.env,
      ).find(isHandOut);
      if (draft && !when_admitted) decideAdmission(state, draft, context.env, override);
      return !draft;
    })
    .catch(tolerate);
  if (isRepeat) return { fields: fieldsIn(dir) };

  const unmade = when_admitted && !existsSync(folder) ? plan : undefined;
  const worktree: RunWorktree = { ...plan, task_id: asked.task_id, warnings: [], unmade };
  const [copy] = refs.copiesOf(branch);
  if (!unmade) {
    const { heard, error } = await prepare(context, worktree, options, 'setup');
    // No task has to be told of it yet, so the signal may have its usual effect.
    if (heard) process.kill(process.pid, heard);
    if (error) throw error;
    if (!copy) options.on_notice?.(`${asked.task_id}: made ${branch} from the base ${base}, in ${folder}`);
  }
  const chosenFrom = asked.base ? undefined : resolve(context.options.cwd, asked.dir ?? '.');
  if (!copy) worktree.warnings.push(...doubtsAboutBase(refs, { repo, base, chosenFrom }));
  const willHaveDir = (): boolean =>
    subfolder === '' ||
    git.find('cat-file', '-e', `${(copy ?? refs.basesFor(base)[0])?.commit}:${subfolder}`) !== undefined;
  if (unmade ? willHaveDir() : existsSync(dir)) return { fields: fieldsIn(dir), worktree };
  worktree.warnings.push(
    `${branch} has no folder ${subfolder}, so the worker starts at the top of its worktree`,
  );
  return { fields: fieldsIn(folder), worktree };
}

/** The place in the repository at which it was started, such as a package. A task that runs again keeps its own. */
function subfolderFor(context: Context, asked: Fields, known: Task | undefined, plan: WorktreePlan): string {
  const before = known && asked.dir === undefined ? realPathOf(context.paths.workDirOf(known)) : undefined;
  if (before && isWithin(before, plan.folder)) return relative(plan.folder, before);
  const from = realPathOf(resolve(context.options.cwd, asked.dir ?? '.'));
  const checkout = findCheckout(from);
  const isInRepo = checkout && realPathOf(mainCheckoutOf(checkout)) === realPathOf(plan.repo);
  return isInRepo ? relative(checkout.root, from) : '';
}

/** For a further run. `unmade` is the worktree that the last run never got. */
export function worktreeAround(
  context: Context,
  task: Task,
  cwd: string,
  unmade?: WorktreePlan,
): RunWorktree | undefined {
  const plan = unmade ?? madeWorktreeAround(context, task, cwd);
  return plan && { ...plan, task_id: task.id, warnings: [], unmade };
}

/** Undefined if the worker can start. Otherwise, the end of a run that never got one. */
export async function setUpWorktree(
  context: Context,
  worktree: RunWorktree,
  options: RunOptions & Pick<SiteOptions, 'onSetUp'> & { onCheckOut?(): Promise<void> },
): Promise<ProcessEnd | undefined> {
  const first = options.onCheckOut && (await prepare(context, worktree, options, 'setup'));
  const hasStopped = first?.heard !== undefined || first?.error !== undefined;
  if (!hasStopped) await options.onCheckOut?.();
  const { heard, error, failure } = hasStopped ? first : await prepare(context, worktree, options);
  if (heard ? SHUTDOWN_SIGNALS.includes(heard) : options.signal?.reason === INTERRUPTED) {
    const exitCode = EXIT_SIGNAL_BASE + constants.signals[heard ?? 'SIGTERM'];
    return {
      kind: 'interrupted',
      by: 'interrupted',
      cause: `the set-up was interrupted${heard ? ` by ${heard}` : ''}`,
      exitCode,
    };
  }
  const ended = (cause: string, exitCode = EXIT_NOT_STARTED): ProcessEnd => {
    return { kind: 'not_started', by: 'setup_failed', cause, exitCode };
  };
  if (heard)
    return ended(`the set-up was interrupted by ${heard}`, EXIT_SIGNAL_BASE + constants.signals[heard]);
  if (error) return ended(`the set-up was stopped: ${messageOf(error)}`);
  if (!failure) return undefined;
  const why = `the set-up \`${failure.command}\` ${failure.detail}; its output is in ${failure.log}`;
  if (failure.isOwners) return ended(why);
  worktree.warnings.push(`${why}. The worker starts without it; worktree.setup names another, and "" none`);
  return undefined;
}

/** Its programs have process groups of their own, which a terminal's signals do not reach. So we listen for them. */
async function prepare(
  context: Context,
  worktree: RunWorktree,
  { attach, signal: callers, on_notice, onSetUp }: RunOptions & Pick<SiteOptions, 'onSetUp'>,
  until?: 'setup',
): Promise<Pick<Prepared, 'failure'> & { heard?: NodeJS.Signals; error?: unknown }> {
  const own = new AbortController();
  const names = attach ? ENDING_SIGNALS : [];
  const hear = (name: NodeJS.Signals): void => own.abort(name);
  for (const name of names) process.on(name, hear);
  try {
    const signal = callers ? AbortSignal.any([callers, own.signal]) : own.signal;
    const say = (line: string): void => on_notice?.(`${worktree.task_id}: ${line}`);
    const { warnings, failure } = await prepareWorktree(context, worktree, { signal, say, onSetUp, until });
    worktree.warnings.push(...warnings);
    return { failure, heard: own.signal.reason };
  } catch (error) {
    return { error, heard: own.signal.reason };
  } finally {
    for (const name of names) process.off(name, hear);
  }
}
