import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { findLeftovers } from '../detection/leftovers.js';
import { LONGEST_RETRY_MS } from '../detection/read-marker.js';
import { type Draft, type EventOf, NOTHING_SEEN, type Observation, type Waiting } from '../ledger/events.js';
import type { LedgerState } from '../ledger/state.js';
import { causeOfEnding } from '../run/causes.js';
import { noteOn } from '../run/decide-worker-end.js';
import { decideRun, type RecordCommand } from '../tasks/decide-attempt.js';
import type { Task } from '../tasks/task.js';
import { isoTime } from '../time.js';
import type { Admission } from './answer.js';
import { askBreakers } from './decide-admission.js';
import { thresholdsFor } from './policy.js';

// `--when-admitted`. A waiter's attempt begins when it starts to wait, and a second dispatch gives it its worker.

type Dispatch = Draft<EventOf<'dispatch'>>;

/** For a reset that has passed by the time that the worker has ended. */
const SHORTEST_WAIT_MS = 1000;

/** As `decideRun` with the breakers asked, but a dispatch that they refuse is recorded as waiting. */
export function decideRunOrWait(state: LedgerState, command: RecordCommand, env: DecisionEnv): Dispatch[] {
  const [draft] = decideRun(state, command, env);
  if (!draft) return [];
  const before = state.task(draft.task_id);
  const resetAt = before && command.agent === undefined ? resetAwaitedBy(before, env) : undefined;
  const { event, waiting } = ask(state, draft, env, resetAt);
  return [waiting ? { ...draft, waiting } : event];
}

/** The dispatch that admits a waiter, or a note that it now waits for something else, or nothing. */
export function decideWaiter(state: LedgerState, run: RecordCommand, env: DecisionEnv): Draft[] {
  const task = state.task(run.task_id);
  if (!task || !isWaitingFor(task, run)) return [];
  const draft: Dispatch = { ...run, type: 'dispatch', at: env.now(), attempt: task.attempt };
  const { event, waiting } = ask(state, draft, env, task.waiting?.not_before);
  if (waiting) {
    const isNews = waiting.reason !== task.waiting?.reason || waiting.until !== task.waiting.until;
    return isNews ? [{ ...noteOn(task, env), waiting }] : [];
  }
  // What has come during the wait is not its worker's. A report that was sent back keeps its artifacts.
  const files = env.factsOf(task).files.filter(({ role }) => role !== 'artifact' || !task.verdict);
  return [{ ...event, leftovers: findLeftovers(files, { at: draft.at, isLaunch: false }) }];
}

/**
 * Ends the attempt as failed on a usage limit, and starts the next as waiting. It is one event, and no marker is
 * written, so that nobody is told of a failure that needs nothing from them.
 */
export function decideResumption(
  state: LedgerState,
  run: RecordCommand,
  failure: NonNullable<Observation['failure']>,
  env: DecisionEnv,
): Dispatch[] {
  const task = state.task(run.task_id);
  if (!task || task.closure || task.assignment.runId !== run.run_id) return [];
  const at = env.now();
  const nowMs = Date.parse(at);
  const usualWaitMs = thresholdsFor(env.policy, task.assignment.agent).agent_infra.wait;
  const waitMs = failure.retry_at ? Date.parse(failure.retry_at) - nowMs : usualWaitMs;
  const until = isoTime(nowMs + Math.min(Math.max(waitMs, SHORTEST_WAIT_MS), LONGEST_RETRY_MS));
  const previous_outcome: Observation = {
    ...NOTHING_SEEN,
    status_detected: 'failure',
    signals: ['failure'],
    marker_at: at,
    failure: { ...failure, retry_at: failure.retry_at && until },
  };
  const waiting = { reason: 'usage_limit', until, not_before: until };
  const [next] = decideRun(state, { ...run, at, despite_worker: true }, env);
  return next ? [{ ...next, attempt: task.attempt + 1, previous_outcome, waiting }] : [];
}

export function isWaitingFor({ waiting, closure, assignment }: Task, { run_id }: RecordCommand): boolean {
  return waiting !== undefined && !closure && assignment.runId === run_id;
}

/** The breakers hold an agent at its usage limit. A task that names none has to keep the time itself. */
export function resetAwaitedBy(task: Task, env: DecisionEnv): string | undefined {
  if (task.assignment.agent !== undefined) return undefined;
  const seen = task.closure ? task.seen : classify(task, env.factsOf(task), env.stallAfterMs).seen;
  const { cause, retryAt } = causeOfEnding(task, seen ?? NOTHING_SEEN);
  const resetAt = task.waiting?.not_before ?? (cause === 'usage_limit' ? retryAt : undefined);
  return resetAt !== undefined && resetAt > env.now() ? resetAt : undefined;
}

function ask(
  state: LedgerState,
  draft: Dispatch,
  env: DecisionEnv,
  notBefore: string | undefined,
): { event: Dispatch; waiting?: Waiting } {
  if (notBefore !== undefined && draft.at < notBefore)
    return { event: draft, waiting: { reason: 'usage_limit', until: notBefore, not_before: notBefore } };
  const { event, admission } = askBreakers(state, draft, env);
  return { event, waiting: waitingFor(admission) };
}

/** For the hold that lasts longest. Nobody knows when a probe or a running task will end. */
function waitingFor({ blocks, retry_at }: Admission): Waiting | undefined {
  const hold = blocks.find((each) => each.retry_at === retry_at);
  if (!hold) return undefined;
  if (hold.probe_task_id !== null) return { reason: 'probe' };
  return { reason: hold.cause ?? hold.rule, until: hold.rule === 'max_running' ? undefined : hold.retry_at };
}
