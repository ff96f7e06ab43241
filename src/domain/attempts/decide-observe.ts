import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { leftByEarlierWorker } from '../detection/earlier-worker.js';
import { hostReportOf } from '../hosts/host-report.js';
import type { Draft, EventOf, HostReport, Observation, WorkerRun } from '../ledger/events.js';
import { NOTHING_SEEN } from '../ledger/events.js';
import { isDetected, needsAdjudication } from '../tasks/phase.js';
import { isVerdictOutdated } from '../tasks/review.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';
import { isBranchTask, newCommits } from '../tasks/work.js';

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
