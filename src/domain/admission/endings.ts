import { type EmptyScope, NOTHING_SEEN, type Observation } from '../ledger/events.js';
import { FAILURE_KINDS, type FailureKind, isSuccess, type Outcome } from '../ledger/vocabulary.js';
import { inPhase, reportsFailure } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';

/** How one attempt ended, as the circuit breakers count it. */
export interface Ending {
  /** The `seq` at which the attempt began, which no other attempt has. */
  readonly startSeq: number;
  readonly taskId: string;
  readonly agent?: string;
  readonly parent?: string;
  readonly outcome: Outcome;
  readonly startedAt: string;
  readonly at: string;
  /** Set if the attempt found its source empty. */
  readonly empty?: { readonly closedAt: string; readonly source?: EmptyScope; readonly diagnosis?: string };
}

export function isStrike(outcome: Outcome | undefined): outcome is FailureKind {
  return outcome !== undefined && outcome !== 'success' && outcome !== 'empty';
}

/** Undefined while the attempt runs, and for a neutral end such as a cancellation. */
export function endingOf(task: Task, seen: Observation = task.seen ?? NOTHING_SEEN): Ending | undefined {
  const outcome = outcomeOf(task, seen);
  return outcome && endingAs(task, outcome, dateOf(task, seen));
}

export function endingAs(task: Task, outcome: Outcome, at: string): Ending {
  const { closure, workingSince } = task;
  return {
    startSeq: task.startSeq,
    taskId: task.id,
    agent: agentBehind(task, outcome),
    parent: task.assignment.parent,
    outcome,
    startedAt: workingSince < at ? workingSince : at,
    at,
    empty:
      closure && outcome === 'empty'
        ? { closedAt: closure.at, source: closure.source, diagnosis: closure.diagnosis }
        : undefined,
  };
}

export function agentBehind({ assignment, verdict }: Task, outcome: Outcome | undefined): string | undefined {
  return (outcome === 'evidence' ? verdict?.agent : undefined) ?? assignment.agent;
}

export function kindInEnvelope(seen: Observation): FailureKind | undefined {
  return FAILURE_KINDS.find((kind) => kind === seen.failure?.kind?.toLowerCase());
}

function outcomeOf(task: Task, seen: Observation): Outcome | undefined {
  const { closure } = task;
  if (closure) {
    if (closure.status === 'failure') return closure.kind ?? kindOfFailure(task, seen);
    if (closure.status === 'zero_source') return 'empty';
    return isSuccess(closure.status) ? 'success' : undefined;
  }
  if (inPhase(task, seen).breakers === 'strike' || hasAdverseVerdict(task)) return kindOfFailure(task, seen);
  return seen.deliverable_ok && !seen.signals.includes('failure') ? 'success' : undefined;
}

/** A worker that says it has failed has made no false claim, whatever the verdict. */
function kindOfFailure(task: Task, seen: Observation): FailureKind {
  const wasCaught = hasAdverseVerdict(task) && !reportsFailure(seen);
  return wasCaught ? 'evidence' : (kindInEnvelope(seen) ?? 'infra');
}

function hasAdverseVerdict({ verdict }: Task): boolean {
  return verdict?.verdict === 'rejected' || verdict?.verdict === 'failed';
}

/** When the attempt ended. Never "now", or a failure that nobody closes would hold its breaker for ever. */
function dateOf(task: Task, seen: Observation): string {
  const { closure, verdict } = task;
  // A mended report that nobody has judged yet does not make the old rejection any newer.
  const isJudged = verdict && !closure && !reportsFailure(seen);
  const markerAt = isJudged ? verdict.markerAt : seen.marker_at;
  if (markerAt === undefined) return task.endedAt ?? task.workingSince;
  const [, at = markerAt] = [task.dispatchedAt, markerAt].sort();
  return closure && closure.at < at ? closure.at : at;
}
