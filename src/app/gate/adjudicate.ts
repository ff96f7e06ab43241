import * as z from 'zod/mini';
import { classify } from '../../domain/detection/classify.js';
import { evidenceOf } from '../../domain/detection/result-claims.js';
import { hasCode, messageOf, WatcherError } from '../../domain/errors.js';
import { decideAdjudicate, decideVerdict } from '../../domain/gate/decide-adjudicate.js';
import { type Judgement, owesEvidence } from '../../domain/gate/judge.js';
import { assertJudgedHere, isJudgedElsewhere } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import type { Draft } from '../../domain/ledger/events.js';
import type { CloseStatus } from '../../domain/ledger/vocabulary.js';
import { isAccepted } from '../../domain/ledger/vocabulary.js';
import { type LedgerState, requireTask } from '../../domain/state/state.js';
import { isDetected, isInterrupted, mayStillBeAtWork, reportsFailure } from '../../domain/tasks/phase.js';
import { isVerdictOutdated } from '../../domain/tasks/review.js';
import type { Task } from '../../domain/tasks/task.js';
import { awaitsMerge } from '../../domain/tasks/work.js';
import { storedVerdictReport, type VerdictReport, verdictReport } from '../../views/verdict-report.js';
import type { Context } from '../context.js';
import { recordsOf } from '../tasks/living-workers.js';
import { recordMerges } from '../tasks/merges.js';
import { statusOf } from '../tasks/statuses.js';
import { warningsOf } from '../warnings.js';
import { emptyScopeOf, hashedArtifacts, hasMovedOn, investigate, reportOf } from './investigate.js';
import { givenReport, type ReportOptions, reportFields } from './report-source.js';

export interface AdjudicateOptions extends ReportOptions {
  /** Every detected task, in place of ids. */
  all?: boolean;
  /** Runs a branch task's check again, although a verdict on the same code is stored. */
  recheck?: boolean;
}

export interface Adjudication extends VerdictReport {
  /** Null if the task is still open. */
  close_status: CloseStatus | null;
  /** The `retry` that gives the worker these reasons, if one would be admitted. */
  retry_command: string | null;
  /** As `status` offers it. */
  next_command: string;
}

/** For a single task, its adjudication is at the top level too, as in the report of `verify`. */
export interface AdjudicateReport extends Partial<Adjudication> {
  /** Every verdict was accepted. */
  ok: boolean;
  results: Adjudication[];
  /** With `all`, the detected tasks that were not judged. */
  skipped: {
    task_id: string;
    reason:
      | 'still_at_work'
      | 'interrupted'
      | 'no_evidence_asked'
      | 'task_changed'
      | 'other_host'
      | 'git_unavailable';
  }[];
  /** With `all`, the accepted tasks whose merges git now shows, and that were recorded as merged. */
  merged: string[];
  warnings: string[];
}

const optionsSchema = z.strictObject({ ...reportFields, all: field.flag, recheck: field.flag });

export async function adjudicate(
  context: Context,
  ids: string | readonly string[],
  options: AdjudicateOptions = {},
): Promise<AdjudicateReport> {
  const { all, recheck, signal, ...source } = field.validate(optionsSchema, options);
  if (all && [ids ?? []].flat().length > 0)
    throw new WatcherError('bad_input', 'give task ids or --all, not both');
  const taskIds = all ? [] : field.validate(field.taskIds, ids);
  const given = givenReport(context, source);
  if (given && taskIds.length !== 1)
    throw new WatcherError('bad_input', 'a report is of one task; give just its id');

  const { tasks, skipped } = await context.view((state) =>
    all ? detectedTasks(context, state) : { tasks: taskIds.map((id) => requireTask(state, id)), skipped: [] },
  );
  if (!all) for (const task of tasks) assertJudgeable(context, task, given !== undefined);

  const merged = all ? await recordMerges(context) : [];
  const problems: string[] = [];
  const results: Adjudication[] = [];
  for (const task of tasks) {
    try {
      if (task.closure && !isDueAgain(context, task, recheck)) {
        results.push(closedEarlier(context, task));
        continue;
      }
      const judgement = await investigate(context, task, { given, signal, recheck });
      if (all && !isAccepted(judgement.verdict) && !owesEvidence(judgement))
        skipped.push({ task_id: task.id, reason: 'no_evidence_asked' });
      else if (hasMovedOn(context, judgement)) {
        problems.push(
          `"${task.id}" has committed during its check, so its verdict is outdated: judge it again`,
        );
        results.push({ ...(await store(context, judgement, { closes: false })), accepted: false });
      } else {
        const mayBeRetried = all && judgement.verdict === 'failed' && canBeRetried(context, task);
        results.push(await store(context, judgement, { closes: !mayBeRetried }));
      }
    } catch (error) {
      const reason = (['task_changed', 'git_unavailable'] as const).find((code) => hasCode(error, code));
      if (!all || !reason) throw error;
      skipped.push({ task_id: task.id, reason });
      if (reason === 'git_unavailable') problems.push(`${task.id}: ${messageOf(error)}`);
    }
  }
  const single = taskIds.length === 1 ? results[0] : {};
  return {
    ...single,
    ok: results.every(({ accepted }) => accepted),
    results,
    skipped,
    merged,
    warnings: [...warningsOf(context), ...problems],
  };
}

function detectedTasks(
  context: Context,
  state: LedgerState,
): Pick<AdjudicateReport, 'skipped'> & { tasks: Task[] } {
  const tasks: Task[] = [];
  const skipped: AdjudicateReport['skipped'] = [];
  for (const task of state.openTasks()) {
    const facts = context.env.factsOf(task);
    const { seen } = classify(task, facts, context.env.stallAfterMs);
    if (!isDetected(seen) || seen.question !== undefined) continue;
    if (isJudgedElsewhere(task, facts)) skipped.push({ task_id: task.id, reason: 'other_host' });
    else if (mayStillBeAtWork(task, seen, facts.process))
      skipped.push({ task_id: task.id, reason: 'still_at_work' });
    else if (isInterrupted(task, seen)) skipped.push({ task_id: task.id, reason: 'interrupted' });
    else if (reportsFailure(seen) || evidenceOf(task) !== 'none' || hasLabelledReport(context, task))
      tasks.push(task);
    else skipped.push({ task_id: task.id, reason: 'no_evidence_asked' });
  }
  return { tasks, skipped };
}

function hasLabelledReport(context: Context, task: Task): boolean {
  const { report } = reportOf(context, task);
  return 'labelled' in report && report.labelled;
}

/** A task whose worker may still be running is judged only if the caller brings its report. */
function assertJudgeable(context: Context, task: Task, hasReport: boolean): void {
  if (task.closure) {
    const hasVerdict = task.review && task.review.verdict !== 'rejected';
    if ((hasVerdict || awaitsMerge(task)) && !hasReport) return;
    throw new WatcherError(
      'already_closed',
      `"${task.id}" is already closed as ${task.closure.status}: \`watcher reopen\` starts a new attempt`,
    );
  }
  const facts = context.env.factsOf(task);
  assertJudgedHere(task, facts);
  const { seen } = classify(task, facts, context.env.stallAfterMs);
  if (seen.question !== undefined)
    throw new WatcherError(
      'still_at_work',
      `"${task.id}" has asked a question, and has nothing to judge yet: answer it, or close it`,
    );
  if (!hasReport && mayStillBeAtWork(task, seen, facts.process)) {
    throw new WatcherError(
      'still_at_work',
      `"${task.id}" may still be at work: wait for it, or pass its report with --report`,
    );
  }
}

/** An accepted branch is judged again until it is merged, unless its verdict is about the code that it has now. */
function isDueAgain({ env }: Context, task: Task, recheck = false): boolean {
  if (!awaitsMerge(task)) return false;
  const { review } = task;
  const isOfCode = review?.trial !== undefined || review?.isApproved;
  return recheck || !isOfCode || isVerdictOutdated(task, env.classify(task));
}

/** Now, or once a breaker lets it. */
function canBeRetried(context: Context, task: Task): boolean {
  return recordsOf(context, task.id).find(task.assignment.runId) !== undefined;
}

function closedEarlier(context: Context, task: Task): Adjudication {
  return { ...storedVerdictReport(task), ...standing(context, task) };
}

function standing(
  context: Context,
  task: Task,
): Pick<Adjudication, 'close_status' | 'retry_command' | 'next_command'> {
  const { close_status, next_action, next_command } = statusOf(context, task);
  return { close_status, retry_command: next_action === 'retry' ? next_command : null, next_command };
}

async function store(
  context: Context,
  judgement: Judgement,
  { closes }: { closes: boolean },
): Promise<Adjudication> {
  const { state } = await context.ledger.update(await draftsOf(context, judgement, { closes }));
  const task = requireTask(state, judgement.given.findings.task.id);
  return { ...verdictReport(judgement), ...standing(context, task) };
}

/** The verdict and the close that follows from it, for `Ledger.update`. */
export async function draftsOf(
  context: Context,
  judgement: Judgement,
  { closes } = { closes: true },
): Promise<(state: LedgerState) => Draft[]> {
  const artifacts = await hashedArtifacts(context, judgement);
  if (!closes) return (state) => decideVerdict(state, judgement, artifacts, context.env);
  const source = emptyScopeOf(context, judgement);
  return (state) => decideAdjudicate(state, judgement, { artifacts, source }, context.env);
}
