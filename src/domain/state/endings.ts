import { type AttemptFact, type EmptyScope, NOTHING_SEEN, type Observation } from '../ledger/events.js';
import { FAILURE_KINDS, type FailureKind, isSuccess, type Outcome } from '../ledger/vocabulary.js';
import { type Cause, causeOfEnding, knownCause } from '../tasks/causes.js';
import { inPhase, isInterrupted, reportsFailure, resultAdmitsFailure } from '../tasks/phase.js';
import { blamesWorker } from '../tasks/review.js';
import type { Task } from '../tasks/task.js';
import { EFFECTS_OF_CAUSE, EFFECTS_OF_KIND, type Effects } from './cause-effects.js';

/** What an attempt came to. */
interface Result {
  readonly outcome: Outcome;
  /** Set if the breakers go by it, and not by the kind in `outcome`. */
  readonly cause?: Cause;
  /** When a usage limit resets. */
  readonly retryAt?: string;
}

/** How one attempt ended, as the circuit breakers count it. */
export interface Ending extends Result {
  /** The `seq` at which the attempt began, which no other attempt has. */
  readonly startSeq: number;
  readonly taskId: string;
  readonly agent?: string;
  readonly parent?: string;
  readonly startedAt: string;
  readonly at: string;
  /** Set if the attempt found its source empty. */
  readonly empty?: { readonly closedAt: string; readonly source?: EmptyScope; readonly diagnosis?: string };
}

export function isStrike(outcome: Outcome | undefined): outcome is FailureKind {
  return outcome !== undefined && outcome !== 'success' && outcome !== 'empty';
}

/** Undefined if it is no failure. */
export function effectsOf({ outcome, cause }: Ending): Effects | undefined {
  if (cause) return EFFECTS_OF_CAUSE[cause];
  return isStrike(outcome) ? EFFECTS_OF_KIND[outcome] : undefined;
}

/** Undefined while the attempt runs, and for a neutral end such as a cancellation. */
export function endingOf(
  task: Task,
  seen: Observation = task.worker.seen ?? NOTHING_SEEN,
): Ending | undefined {
  const result = resultOf(task, seen);
  return result && endingAs(task, result, dateOf(task, seen));
}

export function endingIn(task: Task, { outcome, at, cause, retry_at }: AttemptFact): Ending | undefined {
  return outcome && at
    ? endingAs(task, { outcome, cause: knownCause(cause), retryAt: retry_at }, at)
    : undefined;
}

function endingAs(task: Task, { outcome, cause, retryAt }: Result, at: string): Ending {
  const { closure, worker } = task;
  return {
    startSeq: task.attempt.startSeq,
    taskId: task.id,
    agent: agentBehind(task, outcome),
    parent: task.assignment.parent,
    outcome,
    cause,
    retryAt,
    startedAt: worker.since < at ? worker.since : at,
    at,
    empty:
      closure && outcome === 'empty'
        ? { closedAt: closure.at, source: closure.source, diagnosis: closure.diagnosis }
        : undefined,
  };
}

export function agentBehind({ assignment, review }: Task, outcome: Outcome | undefined): string | undefined {
  return (outcome === 'evidence' ? review?.agent : undefined) ?? assignment.agent;
}

export function kindInEnvelope(seen: Observation): FailureKind | undefined {
  return FAILURE_KINDS.find((kind) => kind === seen.failure?.kind?.toLowerCase());
}

function resultOf(task: Task, seen: Observation): Result | undefined {
  const { closure } = task;
  if (closure) {
    if (closure.status === 'failure') return closure.kind ? { outcome: closure.kind } : failureOf(task, seen);
    if (closure.status === 'zero_source') return { outcome: 'empty' };
    return isSuccess(closure.status) ? { outcome: 'success' } : undefined;
  }
  // Neither says anything of the agent or the work.
  if ((task.worker.waiting || isInterrupted(task, seen)) && !task.review) return undefined;
  if (inPhase(task, seen).breakers === 'strike' || blamesWorker(task.review)) return failureOf(task, seen);
  // The gate may have accepted the work all the same.
  if (resultAdmitsFailure(seen) && !task.review) return failureOf(task, seen);
  return seen.deliverable_ok && !seen.signals.includes('failure') ? { outcome: 'success' } : undefined;
}

function failureOf(task: Task, seen: Observation): Result {
  // How the worker's process ended does not excuse a false claim.
  if (wasCaught(task, seen)) return byCause(causeOfEnding(task, NOTHING_SEEN)) ?? { outcome: 'evidence' };
  const kind = kindInEnvelope(seen);
  if (kind && !seen.failure?.kind_from_cause) return { outcome: kind };
  return byCause(causeOfEnding(task, seen)) ?? { outcome: kind ?? 'infra' };
}

function byCause(why: { cause?: string; retryAt?: string }): Result | undefined {
  const cause = knownCause(why.cause);
  const retryAt = cause === 'usage_limit' ? why.retryAt : undefined;
  return cause && { outcome: EFFECTS_OF_CAUSE[cause].kind, cause, retryAt };
}

/** A worker that says it has failed, or was cut off before it delivered, has made no claim, whatever the verdict. */
function wasCaught(task: Task, seen: Observation): boolean {
  const wasCutOff = knownCause(seen.failure?.cause) !== undefined && !seen.deliverable_ok;
  return blamesWorker(task.review) && !reportsFailure(seen) && !wasCutOff;
}

/** When the attempt ended. Never "now", or a failure that nobody closes would hold its breaker for ever. */
function dateOf(task: Task, seen: Observation): string {
  const { closure, review } = task;
  // A mended report that nobody has judged yet does not make the old rejection any newer.
  const markerAt = review && !closure && !reportsFailure(seen) ? review.markerAt : seen.marker_at;
  if (markerAt === undefined) return task.attempt.endedAt ?? task.worker.since;
  const [, at = markerAt] = [task.attempt.dispatchedAt, markerAt].sort();
  return closure && closure.at < at ? closure.at : at;
}
