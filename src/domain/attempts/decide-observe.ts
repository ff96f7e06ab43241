import type { DecisionEnv } from '../decision-env.js';
import { type Classification, classify } from '../detection/classify.js';
import { leftByEarlierWorker } from '../detection/earlier-worker.js';
import {
  type Draft,
  type EventOf,
  type HostReport,
  NOTHING_SEEN,
  type Observation,
  type WorkerRun,
} from '../ledger/events.js';
import { inPhase, isDetected, needsAdjudication } from '../tasks/phase.js';
import { isVerdictOutdated } from '../tasks/review.js';
import { ofAttempt, type Task } from '../tasks/task.js';
import { isBranchTask, newCommits } from '../tasks/work.js';
import { ledgerTime } from '../time.js';

/** An event for each open task of this host whose files show something that the ledger does not have yet. */
export function decideObserve(
  tasks: readonly Task[],
  env: DecisionEnv,
): Draft<EventOf<'observe' | 'commits'>>[] {
  return tasks.flatMap((task) => {
    if (task.closure) return [];
    const facts = env.factsOf(task);
    if (facts.elsewhere) return [];
    const classification = classify(task, facts, env.stallAfterMs);
    const { seen } = classification;
    const hasReaders = env.host.signsTasks || task.assignment.host !== undefined;
    const bulletin = hasReaders
      ? hostReportOf(task, classification, facts.nowMs, env.stallAfterMs)
      : undefined;
    const commits = newCommits(task, facts.branch?.work, env.now());
    const isNew =
      isChange(task.worker.seen, seen) ||
      details(task.worker.seen) !== details(seen) ||
      (hasReaders &&
        toldOthers(task, task.worker.seen, task.worker.bulletin) !== toldOthers(task, seen, bulletin));
    return isNew ? [...commits, { type: 'observe', ...ofAttempt(task, env.now()), seen, bulletin }] : commits;
  });
}

function toldOthers(task: Task, seen: Observation | undefined, bulletin: HostReport | undefined): string {
  return JSON.stringify([bulletin, isVerdictOutdated(task, { seen: seen ?? NOTHING_SEEN })]);
}

/** Whether the classification moved. A further file that confirms it is worth storing, but is no news. */
export function isChange(before: Observation = NOTHING_SEEN, after: Observation): boolean {
  return (
    before.status_detected !== after.status_detected ||
    before.crash !== after.crash ||
    before.question !== after.question ||
    before.stalled !== after.stalled ||
    needsAdjudication(before) !== needsAdjudication(after) ||
    saysWhyAnew(before.failure, after.failure) ||
    // The artifacts of a worker that still runs are not news yet.
    (before.deliverable_ok !== after.deliverable_ok && (isDetected(after) || after.crash))
  );
}

/** A failure counts as soon as its file is there, which can be before the worker has written why. */
function saysWhyAnew(before: Observation['failure'], after: Observation['failure']): boolean {
  if (!after) return false;
  return !before || (after.cause !== undefined && after.cause !== before.cause);
}

function details({ signals, failure }: Observation = NOTHING_SEEN): string {
  return JSON.stringify([
    signals,
    failure?.kind,
    failure?.reason,
    failure?.exit_code,
    failure?.cause,
    failure?.retry_at,
  ]);
}

/**
 * Puts in the ledger what a client's stream showed, and the branch's tip, so that a merge is known even if the branch
 * is deleted before anyone looks.
 */
export function decideWorkerEnd(task: Task, worker: WorkerRun | undefined, env: DecisionEnv): Draft[] {
  const commits = newCommits(task, isBranchTask(task) ? env.branchOf(task)?.work : undefined, env.now());
  return worker ? [{ type: 'finish', ...ofAttempt(task, env.now()), worker }, ...commits] : commits;
}

/** The worker of `attempt` has ended during a later one. What it may have written is put aside, and the doubt ends. */
export function decideLateEnd(task: Task, attempt: number, env: DecisionEnv): Draft[] {
  if (task.closure || task.attempt.earlierWorker?.attempt !== attempt) return [];
  const leftovers = leftByEarlierWorker(task, env.factsOf(task), { at: env.now(), isLaunch: false });
  return [{ type: 'late_end', ...ofAttempt(task, env.now()), leftovers }];
}

const MAX_WARNINGS = 5;

/** What a task's host tells the others besides the observation. Undefined if there is nothing. */
function hostReportOf(
  task: Task,
  { seen, readPath, prUrl, activeMs, warnings }: Classification,
  nowMs: number,
  stallAfterMs: number,
): HostReport | undefined {
  const hasEnded = inPhase(task, seen).wait !== 'goes_on';
  // A sign of life may come every second, so it is published only in time to keep others from seeing a stall.
  const published = task.worker.bulletin?.heartbeat_at;
  const knownMs = Math.max(Date.parse(task.worker.since), published ? Date.parse(published) : 0);
  const isDue = !hasEnded && nowMs - knownMs > stallAfterMs / 2;
  const report: HostReport = {
    read_path: hasEnded ? readPath : undefined,
    pr_url: prUrl,
    heartbeat_at: isDue && activeMs !== undefined ? ledgerTime(activeMs) : published,
    warnings: warnings.length > 0 ? warnings.slice(0, MAX_WARNINGS) : undefined,
  };
  return Object.values(report).some(Boolean) ? report : undefined;
}
