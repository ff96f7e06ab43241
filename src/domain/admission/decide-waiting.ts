import { decideRun, freshRun, type RecordCommand } from '../attempts/decide-attempt.js';
import { thresholdsFor } from '../config/policy.js';
import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { findLeftovers } from '../detection/leftovers.js';
import { LONGEST_RETRY_MS } from '../detection/read-marker.js';
import type { Failure, HandOut, StoredAdmission } from '../ledger/events.js';
import { type Draft, isHandOut, NOTHING_SEEN, type Waiting } from '../ledger/events.js';
import type { LedgerState } from '../state/state.js';
import { causeOfEnding } from '../tasks/causes.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';
import { isoTime } from '../time.js';
import type { Admission } from './answer.js';
import { askBreakers } from './decide-admission.js';

// `--when-admitted`. A waiter's attempt begins when it is queued, and `admit` gives it its worker.

/** For a reset that has passed by the time that the worker has ended. */
const SHORTEST_WAIT_MS = 1000;

/** As `decideRun` with the breakers asked, but a dispatch that they refuse is recorded as waiting. */
export function decideRunOrWait(state: LedgerState, command: RecordCommand, env: DecisionEnv): Draft[] {
  const before = state.task(command.task_id);
  const resetAt = before && command.agent === undefined ? resetAwaitedBy(before, env) : undefined;
  return decideRun(state, command, env).flatMap((draft): Draft[] => {
    if (!isHandOut(draft)) return [draft];
    const answer = ask(state, draft, env, resetAt);
    return 'waiting' in answer ? [draft, queued(draft, answer.waiting)] : [{ ...draft, ...answer }];
  });
}

/** Admits a waiter, or says that it now waits for something else, or nothing. */
export function decideWaiter(state: LedgerState, run: RecordCommand, env: DecisionEnv): Draft[] {
  const task = state.task(run.task_id);
  const known = task?.worker.waiting;
  if (!task || !known || !isWaitingFor(task, run)) return [];
  const draft = { ...run, type: 'amend', ...ofAttempt(task, env.now()) } as const;
  const answer = ask(state, draft, env, known.not_before);
  if ('waiting' in answer) {
    const { waiting } = answer;
    return waiting.reason !== known.reason || waiting.until !== known.until ? [queued(draft, waiting)] : [];
  }
  // What has come during the wait is not its worker's. A report that was sent back keeps its artifacts.
  const files = env.factsOf(task).files.filter(({ role }) => role !== 'artifact' || !task.review);
  const leftovers = findLeftovers(files, { at: draft.at, isLaunch: false });
  return [{ ...draft, ...answer, type: 'admit', leftovers }];
}

/**
 * Ends the attempt on its usage limit, and queues the next. No marker is written, so that nobody is told of a failure
 * that needs nothing from them.
 */
export function decideResumption(
  state: LedgerState,
  run: RecordCommand,
  failure: Failure,
  env: DecisionEnv,
): Draft[] {
  const task = state.task(run.task_id);
  if (!task || task.closure || task.assignment.runId !== run.run_id) return [];
  const at = env.now();
  const nowMs = Date.parse(at);
  const usualWaitMs = thresholdsFor(env.policy, task.assignment.agent).agent_infra.wait;
  const waitMs = failure.retry_at ? Date.parse(failure.retry_at) - nowMs : usualWaitMs;
  const until = isoTime(nowMs + Math.min(Math.max(waitMs, SHORTEST_WAIT_MS), LONGEST_RETRY_MS));
  const next = freshRun(state, { ...run, at }, env);
  return [
    {
      type: 'hit_limit',
      ...ofAttempt(task, at),
      failure: { ...failure, retry_at: failure.retry_at && until },
    },
    next,
    queued(next, { reason: 'usage_limit', until, not_before: until }),
  ];
}

export function isWaitingFor({ worker, closure, assignment }: Task, { run_id }: RecordCommand): boolean {
  return worker.waiting !== undefined && !closure && assignment.runId === run_id;
}

function queued({ at, task_id, attempt }: Draft<HandOut>, waiting: Waiting): Draft {
  return { type: 'queue', at, task_id, attempt, ...waiting };
}

/** The breakers hold an agent at its usage limit. A task that names none has to keep the time itself. */
export function resetAwaitedBy(task: Task, env: DecisionEnv): string | undefined {
  if (task.assignment.agent !== undefined) return undefined;
  const seen = task.closure ? task.worker.seen : classify(task, env.factsOf(task), env.stallAfterMs).seen;
  const { cause, retryAt } = causeOfEnding(task, seen ?? NOTHING_SEEN);
  const resetAt = task.worker.waiting?.not_before ?? (cause === 'usage_limit' ? retryAt : undefined);
  return resetAt !== undefined && resetAt > env.now() ? resetAt : undefined;
}

function ask(
  state: LedgerState,
  draft: Draft<HandOut>,
  env: DecisionEnv,
  notBefore: string | undefined,
): { waiting: Waiting } | { admission: StoredAdmission } {
  if (notBefore !== undefined && draft.at < notBefore)
    return { waiting: { reason: 'usage_limit', until: notBefore, not_before: notBefore } };
  const { admission, stored } = askBreakers(state, draft, env);
  const waiting = waitingFor(admission);
  return waiting ? { waiting } : { admission: stored };
}

/** For the hold that lasts longest. Nobody knows when a probe or a running task will end. */
function waitingFor({ blocks, retry_at }: Admission): Waiting | undefined {
  const hold = blocks.find((each) => each.retry_at === retry_at);
  if (!hold) return undefined;
  if (hold.probe_task_id !== null) return { reason: 'probe' };
  return { reason: hold.cause ?? hold.rule, until: hold.rule === 'max_running' ? undefined : hold.retry_at };
}
