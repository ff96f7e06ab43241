import type { RecordCommand } from '../attempts/decide-attempt.js';
import { decideRun, freshRun, ownerOfKey } from '../attempts/decide-attempt.js';
import { thresholdsFor } from '../config/policy.js';
import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { findLeftovers } from '../detection/leftovers.js';
import { LONGEST_RETRY_MS } from '../detection/read-marker.js';
import type { Draft, Failure, HandOut, Leftover, Observation, Turn, Waiting } from '../ledger/events.js';
import { isHandOut, NOTHING_SEEN } from '../ledger/events.js';
import type { LedgerState } from '../state/state.js';
import { causeOfEnding } from '../tasks/causes.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';
import { isoTime } from '../time.js';
import { askBreakers } from './decide-admission.js';
import { ITS_TURN, isLookedAfter, obstacleTo, ownReset, turnOf, waitersIn, waitingFor } from './line.js';
import { statesOnDisk } from './subject-states.js';

// A waiter's attempt begins when it is queued, and `admit` gives it its worker.

/** A run that is to get in line, whatever the breakers say now. */
export interface Entrant {
  readonly run: RecordCommand;
  /** The interrupted task that it takes up, as it was found. Without it, the task must be new, and is a list's. */
  readonly takesUp?: Task;
  /** How many get in line before it in the same step. */
  readonly behind: number;
}

/** The waiters that one process looks after. */
export interface OwnWaiters {
  runOf(task: Task): RecordCommand | undefined;
  /** Whether this one of another process has let its turn go by. */
  isPassedOver(task: Task): boolean;
}

export interface Look {
  readonly drafts: Draft[];
  /** The waiter of another process that may start now, and is first. */
  readonly ahead?: Task;
  /** The tasks whose end may let a waiter in. */
  readonly atWork: readonly Task[];
}

/** For a reset that has passed by the time that the worker has ended. */
const SHORTEST_WAIT_MS = 1000;

/** As `decideRun` with the breakers asked, but a dispatch that they refuse, or that would jump the line, waits. */
export function decideRunOrWait(state: LedgerState, command: RecordCommand, env: DecisionEnv): Draft[] {
  const before = state.task(command.task_id);
  const resetAt = before && command.agent === undefined ? resetAwaitedBy(before, env) : undefined;
  return decideRun(state, command, env).flatMap((draft): Draft[] => {
    if (!isHandOut(draft)) return [draft];
    const nowMs = Date.parse(draft.at);
    const { admission, stored } = askBreakers(state, draft, env);
    const states = statesOnDisk(state, env, nowMs);
    const goesFirst = (task: Task): boolean =>
      task.id !== draft.task_id && !obstacleTo(task, states, env) && isLookedAfter(task, env);
    const waiting =
      ownReset(resetAt, nowMs) ?? waitingFor(admission) ?? (waitersIn(state).some(goesFirst) && ITS_TURN);
    return waiting
      ? [draft, queued(draft, waiting, { place: state.headSeq + 1 })]
      : [{ ...draft, admission: stored }];
  });
}

/** Nothing, if somebody else has dispatched the task or taken it up first. One that is taken up keeps its place. */
export function decideQueue(
  state: LedgerState,
  { run, takesUp, behind }: Entrant,
  env: DecisionEnv,
): Draft[] {
  const task = state.task(run.task_id);
  if (ownerOfKey(state, run) && !task) return [];
  if (holderOf(task) !== holderOf(takesUp)) return [];
  const at = env.now();
  const turn = task ? turnOf(task) : { place: state.headSeq + 1 + behind, listed: true as const };
  const waiting = ownReset(task?.worker.waiting?.not_before, Date.parse(at)) ?? ITS_TURN;
  const draft: Draft<HandOut> = task?.worker.waiting
    ? { ...run, type: 'amend', ...ofAttempt(task, at), leftovers: leftDuringWait(task, at, env) }
    : { ...freshRun(state, run, env), previous_outcome: task && seenNow(task, env) };
  return [draft, queued(draft, waiting, turn)];
}

/** Admits the first waiter that may start, if it is ours. If none may, says which of ours now wait for something else. */
export function lookAtLine(state: LedgerState, own: OwnWaiters, env: DecisionEnv): Look {
  const at = env.now();
  const states = statesOnDisk(state, env, Date.parse(at));
  const atWork = states.atWork(undefined);
  const drafts: Draft[] = [];
  for (const task of waitersIn(state)) {
    const run = own.runOf(task);
    const [known, obstacle] = [task.worker.waiting, obstacleTo(task, states, env)];
    if (run && !obstacle) return { drafts: decideAdmit(state, task, run, env), atWork };
    if (!obstacle && !own.isPassedOver(task) && isLookedAfter(task, env))
      return { drafts, ahead: task, atWork };
    if (run && obstacle && (obstacle.reason !== known?.reason || obstacle.until !== known.until))
      drafts.push(queued(ofAttempt(task, at), obstacle));
  }
  return { drafts, atWork };
}

function decideAdmit(state: LedgerState, task: Task, run: RecordCommand, env: DecisionEnv): Draft[] {
  const draft = { ...run, type: 'amend', ...ofAttempt(task, env.now()) } as const;
  const { admission, stored } = askBreakers(state, draft, env);
  const leftovers = leftDuringWait(task, draft.at, env);
  return admission.admitted ? [{ ...draft, type: 'admit', admission: stored, leftovers }] : [];
}

/** What has come during the wait is not its worker's. A report that was sent back keeps its artifacts. */
export function leftDuringWait(task: Task, at: string, env: DecisionEnv): Leftover[] | undefined {
  const files = env.factsOf(task).files.filter(({ role }) => role !== 'artifact' || !task.review);
  return findLeftovers(files, { at, isLaunch: false });
}

/** A worktree that is made when the wait is over starts from the base as it is then, and brings its files with it. */
export function decideCheckOut(task: Task, env: DecisionEnv): Draft[] {
  const at = env.now();
  const tips = env.tipsOf(task);
  const hasWork = task.work !== undefined && !task.work.merged;
  return [
    {
      type: 'check_out',
      ...ofAttempt(task, at),
      branch_tip: tips?.branch,
      base_tips: hasWork || !tips?.bases.length ? undefined : tips.bases,
      leftovers: leftDuringWait(task, at, env),
    },
  ];
}

/**
 * Ends the attempt on its usage limit, and queues the next in the same place. No marker is written, so that nobody is
 * told of a failure that needs nothing from them.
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
    queued(next, { reason: 'usage_limit', until, not_before: until }, turnOf(task)),
  ];
}

export function isWaitingFor({ worker, closure, assignment }: Task, { run_id }: RecordCommand): boolean {
  return worker.waiting !== undefined && !closure && assignment.runId === run_id;
}

/** The breakers hold an agent at its usage limit. A task that names none has to keep the time itself. */
export function resetAwaitedBy(task: Task, env: DecisionEnv): string | undefined {
  if (task.assignment.agent !== undefined) return undefined;
  const seen = task.closure ? task.worker.seen : seenNow(task, env);
  const { cause, retryAt } = causeOfEnding(task, seen ?? NOTHING_SEEN);
  const resetAt = task.worker.waiting?.not_before ?? (cause === 'usage_limit' ? retryAt : undefined);
  return resetAt !== undefined && resetAt > env.now() ? resetAt : undefined;
}

function queued(
  { at, task_id, attempt }: ReturnType<typeof ofAttempt>,
  waiting: Waiting,
  turn?: Turn,
): Draft {
  return { type: 'queue', at, task_id, attempt, ...waiting, turn };
}

/** Changes when the task is closed, or anybody is given it. */
function holderOf(task: Task | undefined): string {
  return JSON.stringify(
    task && [task.attempt.number, task.assignment.runId, task.worker.process, task.closure],
  );
}

function seenNow(task: Task, env: DecisionEnv): Observation {
  return classify(task, env.factsOf(task), env.stallAfterMs).seen;
}
