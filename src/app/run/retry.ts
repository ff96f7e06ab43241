import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { ownSession } from '../../clients/own-session.js';
import { assertAdmittedAfter } from '../../domain/admission/decide-retry.js';
import type { RecordCommand } from '../../domain/attempts/decide-attempt.js';
import { classify } from '../../domain/detection/classify.js';
import { evidenceOf } from '../../domain/detection/result-claims.js';
import { WatcherError } from '../../domain/errors.js';
import { checkLabel, tellingFailure } from '../../domain/gate/trial.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import { isAdverse } from '../../domain/ledger/vocabulary.js';
import { LIMITS } from '../../domain/limits.js';
import { requireTask } from '../../domain/state/state.js';
import { needsMending } from '../../domain/tasks/landing.js';
import { inPhase } from '../../domain/tasks/phase.js';
import { freshReview } from '../../domain/tasks/review.js';
import type { Task } from '../../domain/tasks/task.js';
import { readText } from '../../system/files/read.js';
import { requireProcessGroups } from '../../system/platform.js';
import { feedbackText, paragraphs } from '../../views/feedback.js';
import { shellWord } from '../../views/text.js';
import { storedVerdictReport } from '../../views/verdict-report.js';
import type { Context } from '../context.js';
import { assertOwnWorktree } from '../folder/worktree-plan.js';
import { draftsOf } from '../gate/adjudicate.js';
import { investigate } from '../gate/investigate.js';
import { assertNoWorker, recordsOf } from '../tasks/living-workers.js';
import { statusOf } from '../tasks/statuses.js';
import { worktreeAround } from './in-worktree.js';
import { type RunReport, runJob } from './job.js';
import {
  assertCanBeMet,
  limitFields,
  limitsIn,
  type RunLimits,
  type RunOptions,
  runOptionFields,
  withPrompt,
} from './options.js';

/** A limit that is not given is the last run's. */
export interface RetryOptions extends RunLimits, RunOptions {
  /** What the worker is to be told, besides the gate's reasons. */
  note?: string;
  /** In place of the stored command. An agent client then starts a new session. */
  command?: readonly string[];
  /** Who works on it from now on. */
  agent?: string;
}

const optionsSchema = z.strictObject({
  note: field.note,
  command: z.optional(field.commandLine),
  agent: field.name,
  ...limitFields,
  ...runOptionFields,
});

export async function retry(context: Context, id: string, options: RetryOptions = {}): Promise<RunReport> {
  const task_id = field.validate(field.taskId, id);
  const { note, command: given, agent, ...how } = field.validate(optionsSchema, options);
  requireProcessGroups('retry');
  const load = (): Promise<Task> => context.view((state) => requireTask(state, task_id));
  const found = await load();
  assertRunsHere(context, found);
  if (how.override === undefined) await assertNoWorker(context, found);

  const records = recordsOf(context, task_id);
  const last = records.find(found.assignment.runId);
  const command =
    (given && withPrompt(given, last?.prompt)) ?? last?.command ?? refuseWithoutCommand(context, found);
  // `--tty` suited the old command, so a new one does not inherit it.
  const limits = limitsIn({ ...last?.limits, ...(given && { tty: undefined }), ...limitsIn(options) });
  assertCanBeMet(limits);
  const cwd = last?.cwd ?? context.paths.workDirOf(found);
  const worktree = worktreeAround(context, found, cwd, last?.unmade);
  if (!existsSync(cwd) && !worktree) {
    throw new WatcherError(
      'bad_input',
      `the folder in which "${task_id}" ran, ${cwd}, is gone: restore it, or start afresh with \`run\``,
    );
  }
  if (!last) assertOwnWorktree(context.branches.folderOf(found), cwd);

  const dispatch = {
    task_id,
    agent,
    owner: ownSession(),
    ran_in: found.assignment.dir === undefined ? context.paths.stored(cwd) : undefined,
    retry: { note },
  };
  await judgeBeforeRetry(context, await load(), dispatch, how);
  const task = await load();
  const { cause } = statusOf(context, task);
  const isSessionFull = cause === 'context_limit';
  // A run that never got its worker has not passed its feedback on. And a failed set-up is no news for a worker.
  const unheard = (task.worker.waiting || cause === 'setup_failed') && last && records.feedbackOf(last);
  return runJob(context, {
    dispatch,
    command,
    cwd,
    worktree,
    limits,
    prompt: last?.prompt,
    session: given || isSessionFull ? undefined : last?.session,
    feedback:
      unheard || cause === 'setup_failed' ? paragraphs(unheard, note) : feedbackOn(context, task, note),
    options: how,
  });
}

function assertRunsHere({ env }: Context, task: Task): void {
  const host = otherHostOf(task, env.host);
  if (host === undefined) return;
  throw new WatcherError(
    'other_host',
    `"${task.id}" is on ${host}, which alone has its command and its folder: retry it there, or start it here with \`run\``,
  );
}

function refuseWithoutCommand({ options }: Context, { id }: Task): never {
  throw new WatcherError(
    'bad_input',
    `no command is stored for "${id}", as this user has not lately started it here with \`run\`: give one, as in \`${options.program} retry ${shellWord(id)} -- COMMAND\``,
  );
}

/**
 * Has the gate judge a delivery that nobody has adjudicated. An adverse verdict is stored: the worker needs its
 * reasons, and the breakers count it. If they would then refuse the retry, it is refused now, and nothing is stored.
 */
async function judgeBeforeRetry(
  context: Context,
  task: Task,
  dispatch: RecordCommand,
  { signal, override, when_admitted }: RunOptions,
): Promise<void> {
  if (task.closure || evidenceOf(task) === 'none') return;
  const facts = context.env.factsOf(task);
  const { seen } = classify(task, facts, context.env.stallAfterMs);
  const isDelivered = inPhase(task, seen).wait === 'ok' && !seen.crash && facts.process !== 'alive';
  if (!isDelivered && !seen.signals.includes('done')) return;
  if (facts.elsewhere || seen.question !== undefined) return;
  if (freshReview(task, { seen, branch: facts.branch })) return;
  const judgement = await investigate(context, task, { facts, signal });
  const isForWorker = judgement.verdict === 'needs_review' && judgement.reasons.some(concernsWorker);
  if (!isAdverse(judgement.verdict) && !isForWorker) return;
  const decide = await draftsOf(context, judgement);
  await context.ledger.update((state) => {
    const drafts = decide(state);
    if (override === undefined && !when_admitted) assertAdmittedAfter(state, drafts, dispatch, context.env);
    return drafts;
  });
}

function concernsWorker({ code }: { code: string }): boolean {
  return code !== 'no_check';
}

function feedbackOn(context: Context, task: Task, note: string | undefined): string {
  const status = statusOf(context, task);
  const log = status.check_log_path && readText(status.check_log_path, 2 * LIMITS.logBytes)?.text;
  // What the owner has accepted is not held against work that only failed to land.
  const review = needsMending(status.landing?.reason) ? undefined : task.review;
  const failure = tellingFailure(review?.trial?.runs ?? []);
  // The log has every run of the check, each under a line of ours. A set-up's output is in its reason.
  const heading =
    failure?.source === 'setup'
      ? undefined
      : `[watcher: ${failure ? checkLabel(failure.place) : 'the check'}`;
  const lastRun = log
    ?.split(/^(?=\[watcher: )/m)
    .findLast((run) => heading && run.startsWith(heading))
    ?.replace(/.*\n/, '');
  return feedbackText(status, {
    note,
    reasons: review ? storedVerdictReport(task).reasons.filter(concernsWorker) : [],
    checkOutput: lastRun && stripVTControlCharacters(lastRun).trim(),
  });
}
