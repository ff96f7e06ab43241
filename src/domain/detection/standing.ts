import type { Draft, EventOf, Observation, Waiting } from '../ledger/events.js';
import { hasResult, isAdverse } from '../ledger/vocabulary.js';
import { type Cause, causeOfEnding, knownCause } from '../tasks/causes.js';
import { whyOnlyByName } from '../tasks/landing.js';
import { isDetected, isInterrupted, mayStillBeAtWork, phaseOf } from '../tasks/phase.js';
import { awaitsApproval, freshReview, isVerdictOutdated } from '../tasks/review.js';
import type { Closure, Review, Task } from '../tasks/task.js';
import { isBranchTask, isUnmerged, standsUnmerged } from '../tasks/work.js';
import type { Classification } from './classify.js';
import { evidenceOf } from './result-claims.js';

/** What a worker has left behind, whatever the gate makes of it. */
export interface Leavings {
  readonly seen: Observation;
  readonly cause: Cause | undefined;
  /** It was started by `run`, which can start it again. */
  readonly wasRun: boolean;
}

/** How accepted work stands with its base. */
interface Prospects {
  /** A `land` with no ids would take it. Otherwise it is merged in some other way, as by its pull request. */
  readonly isForLand: boolean;
  readonly conflicts: boolean;
}

/** Where a task stands, for whoever has to act on it. Its group, word, advice and next command all follow from this. */
export type Standing =
  | { readonly kind: 'to_do' }
  | { readonly kind: 'reopened' }
  | { readonly kind: 'queued'; readonly waiting: Waiting }
  | { readonly kind: 'running'; readonly isBeingSetUp: boolean }
  /** Its worker has ended, and its `run` has the work checked. */
  | { readonly kind: 'checking'; readonly waits: boolean }
  | { readonly kind: 'stalled'; readonly worker: 'none' | 'under_run' | 'unknown' }
  | { readonly kind: 'asking'; readonly route: 'ask' | 'retry' | 'dispatch' | 'terminal' }
  | ({ readonly kind: 'failed' } & Leavings)
  | ({ readonly kind: 'interrupted' } & Leavings)
  /** It has no verdict, or only one that is outdated. */
  | ({
      readonly kind: 'delivered';
      readonly claims: Classification['resultClaims'];
      readonly evidence: ReturnType<typeof evidenceOf>;
      readonly mayBeAtWork: boolean;
      /** Its `run` has ended before it was judged, which `resume` makes up for. */
      readonly missesVerdict: boolean;
    } & Leavings)
  | { readonly kind: 'needs_review'; readonly review: Review }
  | ({ readonly kind: 'rejected'; readonly review: Review; readonly lacksOnlyReport: boolean } & Leavings)
  /** Its verdict would close it, as one that `run --verify` has left. */
  | ({ readonly kind: 'judged'; readonly review: Review; readonly mayBeAtWork: boolean } & Leavings &
      Prospects)
  | ({
      readonly kind: 'unmerged';
      readonly closure: Closure;
      /** Its branch has changed since its close: not yet judged again, or with this verdict against it. */
      readonly doubt: 'outdated' | Review | undefined;
      readonly leave: Draft<EventOf<'leave'>> | undefined;
    } & Prospects)
  /** It is accepted, and git has not said whether it is merged. */
  | { readonly kind: 'merge_unknown'; readonly closure: Closure }
  | {
      readonly kind: 'closed';
      readonly closure: Closure;
      readonly cause: Cause | undefined;
      readonly failedGate: boolean;
    };

export function standingOf(task: Task, now: Classification): Standing {
  const { closure, worker } = task;
  const { seen } = now;
  const cause = knownCause(causeOfEnding(task, seen).cause);
  if (closure) {
    if (standsUnmerged(task, now.branch)) {
      if (now.branch?.problem) return { kind: 'merge_unknown', closure };
      const leave = task.landing?.type === 'leave' ? task.landing : undefined;
      return { kind: 'unmerged', closure, doubt: doubtAbout(task, now), leave, ...prospectsOf(task, now) };
    }
    const failedGate = closure.status === 'failure' && isAdverse(task.review?.verdict);
    return { kind: 'closed', closure, cause, failedGate };
  }
  if (seen.question !== undefined) return { kind: 'asking', route: routeOfAnswer(task, seen) };

  const left = { seen, cause, wasRun: worker.supervisor !== undefined };
  const mayBeAtWork = mayStillBeAtWork(task, seen, now.isAlive ? 'alive' : 'gone');
  const review = freshReview(task, now);
  if (review?.verdict === 'rejected')
    return { kind: 'rejected', review, lacksOnlyReport: lacksOnlyReport(task, review, seen), ...left };
  if (review?.verdict === 'needs_review') return { kind: 'needs_review', review };
  if (review) {
    const { isForLand, conflicts } = prospectsOf(task, now);
    const isReady =
      review.verdict === 'done' && !mayBeAtWork && now.branch !== undefined && isUnmerged(now.branch);
    return { kind: 'judged', review, mayBeAtWork, isForLand: isForLand && isReady, conflicts, ...left };
  }
  if (worker.check && now.isAlive && !seen.signals.includes('done'))
    return { kind: 'checking', waits: worker.check === 'waits' };

  const phase = phaseOf(task, seen);
  if (phase === 'to_do') return { kind: 'to_do' };
  if (phase === 'queued' && worker.waiting) return { kind: 'queued', waiting: worker.waiting };
  const isVacant = worker.vacancy === 'reopened' && !now.activeMs;
  if (phase === 'running')
    return isVacant
      ? { kind: 'reopened' }
      : { kind: 'running', isBeingSetUp: worker.setupUntilMs !== undefined };
  if (phase === 'stalled')
    return { kind: 'stalled', worker: isVacant ? 'none' : left.wasRun ? 'under_run' : 'unknown' };
  if (isInterrupted(task, seen)) return { kind: 'interrupted', ...left };
  const leftNothing =
    phase === 'failed' ? !(seen.crash && seen.deliverable_ok) : phase === 'crashed' && !isDetected(seen);
  if (leftNothing) return { kind: 'failed', ...left };
  const evidence = evidenceOf(task, now.resultClaims);
  const isOwedVerdict = worker.verifies === true || (cause === 'interrupted' && evidence !== 'none');
  const missesVerdict = isOwedVerdict && left.wasRun && !mayBeAtWork && task.review?.sentBack !== false;
  return { kind: 'delivered', claims: now.resultClaims, evidence, mayBeAtWork, missesVerdict, ...left };
}

function doubtAbout(task: Task, now: Classification): 'outdated' | Review | undefined {
  if (isVerdictOutdated(task, now)) return 'outdated';
  const { review } = task;
  return review?.isAfterClose && (isAdverse(review.verdict) || awaitsApproval(task)) ? review : undefined;
}

function prospectsOf(task: Task, { branch, seen }: Classification): Prospects {
  const isForLand =
    isBranchTask(task) && !branch?.hasForeignBase && !whyOnlyByName(task, seen.signals.includes('pr'));
  return { isForLand, conflicts: branch?.conflicts === true };
}

/** `answer` needs an `ask` that waits, or a worker that `run` can start again. */
function routeOfAnswer({ worker }: Task, seen: Observation): Extract<Standing, { kind: 'asking' }>['route'] {
  const hasEnded = isDetected(seen);
  if (worker.session && (hasEnded || !worker.question?.asker)) return 'terminal';
  if (!hasEnded) return 'ask';
  return worker.supervisor ? 'retry' : 'dispatch';
}

/** A program that is no agent client has ended well under `run`, and wrote no report. */
function lacksOnlyReport({ worker }: Task, { reasons }: Review, { signals }: Observation): boolean {
  const isPlainProgram = worker.supervisor !== undefined && !worker.output;
  const endedSilently = signals.includes('done') && !hasResult(signals);
  return isPlainProgram && endedSilently && reasons.map(({ code }) => code).join() === 'missing_report';
}
