import { stripVTControlCharacters } from 'node:util';
import { classify } from '../../domain/detection/classify.js';
import { isAdverse } from '../../domain/gate/verdicts.js';
import { LIMITS } from '../../domain/limits.js';
import { hasStandingVerdict, inPhase } from '../../domain/tasks/phase.js';
import type { Task } from '../../domain/tasks/task.js';
import { hasEvidenceToJudge } from '../../domain/tasks/task-files.js';
import { readText } from '../../system/files/read.js';
import { feedbackText } from '../../views/feedback.js';
import { storedVerdictReport } from '../../views/verdict-report.js';
import type { Context } from '../context.js';
import { draftsOf } from '../gate/adjudicate.js';
import { investigate } from '../gate/investigate.js';
import { statusOf } from '../tasks/statuses.js';

/**
 * Has the gate judge a delivery that nobody has adjudicated. An adverse verdict is stored: the worker needs its
 * reasons, and without it the breakers would never stop a loop of retries.
 */
export async function judgeBeforeRetry(context: Context, task: Task, signal?: AbortSignal): Promise<void> {
  if (task.closure || !hasEvidenceToJudge(task)) return;
  const facts = context.env.factsOf(task);
  const { seen } = classify(task, facts, context.env.stallAfterMs);
  const isDelivered = inPhase(task, seen).wait === 'ok' && !seen.crash && facts.process !== 'alive';
  if (!isDelivered && !seen.signals.includes('done')) return;
  if (facts.elsewhere || seen.question !== undefined) return;
  if (hasStandingVerdict(task, seen, facts.branch?.work)) return;
  const judgement = await investigate(context, task, { facts, signal });
  if (isAdverse(judgement.verdict)) await context.ledger.update(await draftsOf(context, judgement));
}

export function feedbackOn(context: Context, task: Task, note: string | undefined): string {
  const status = statusOf(context, task);
  const log = status.check_log_path && readText(status.check_log_path, 2 * LIMITS.logBytes)?.text;
  // The log has every run of the check, each under a line of ours.
  const lastRun = log?.split(/^\[watcher: the check of .*\n/m).at(-1);
  return feedbackText(status, {
    note,
    reasons: task.verdict ? storedVerdictReport(task).reasons : [],
    checkOutput: lastRun && stripVTControlCharacters(lastRun).trim(),
  });
}
