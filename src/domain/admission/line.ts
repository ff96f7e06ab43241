import type { Policy } from '../config/config.js';
import type { AdmissionEnv, DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import type { Turn, Waiting } from '../ledger/events.js';
import type { OpenState } from '../state/state.js';
import { phaseOf } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { admit } from './admit.js';
import type { Admission } from './answer.js';
import { isCapped } from './caps.js';
import { workOf } from './decide-admission.js';
import type { SubjectStates } from './subject-states.js';

// Waiters start first in, first out, whichever process looks after them. One that is held keeps nobody waiting.

/** How many tasks of lists run at once, where no `max_running` counts them. */
export const LISTED_AT_ONCE = 4;

export const ITS_TURN: Waiting = { reason: 'turn' };

/** The first in line first. */
export function waitersIn(state: OpenState): Task[] {
  return [...state.openTasks()].filter(({ worker }) => worker.waiting).sort(byTurn);
}

export function byTurn(a: Task, b: Task): number {
  return turnOf(a).place - turnOf(b).place || a.attempt.startSeq - b.attempt.startSeq;
}

/** A task that never waited stands where it was dispatched. */
export function turnOf({ attempt }: Task): Turn {
  return attempt.turn ?? { place: attempt.startSeq };
}

/** What keeps the waiter from starting now, apart from those before it. */
export function obstacleTo(task: Task, states: SubjectStates, env: AdmissionEnv): Waiting | undefined {
  return (
    ownReset(task.worker.waiting?.not_before, states.nowMs) ??
    waitingFor(admit(workOf(task), states, env)) ??
    (areListsFull(task, states, env) ? { reason: 'max_running' } : undefined)
  );
}

/** A waiter whose `run` has gone is in nobody's way. */
export function isLookedAfter(task: Task, env: DecisionEnv): boolean {
  return phaseOf(task, classify(task, env.factsOf(task), env.stallAfterMs).seen) === 'queued';
}

export function ownReset(until: string | undefined, nowMs: number): Waiting | undefined {
  return until && nowMs < Date.parse(until) ? { reason: 'usage_limit', until, not_before: until } : undefined;
}

/** For the hold that lasts longest. Nobody knows when a probe or a running task will end. */
export function waitingFor({ blocks, retry_at }: Admission): Waiting | undefined {
  const hold = blocks.find((each) => each.retry_at === retry_at);
  if (!hold) return undefined;
  if (hold.probe_task_id !== null) return { reason: 'probe' };
  return { reason: hold.cause ?? hold.rule, until: hold.rule === 'max_running' ? undefined : hold.retry_at };
}

/** Whether `LISTED_AT_ONCE` holds for it. */
export function isPaced(task: Task, policy: Policy): boolean {
  return turnOf(task).listed === true && !isCapped(task.assignment.agent, policy);
}

function areListsFull(task: Task, states: SubjectStates, { policy }: AdmissionEnv): boolean {
  const counts = (each: Task): boolean =>
    isPaced(each, policy) && each.assignment.host === task.assignment.host;
  return counts(task) && states.atWork(undefined).filter(counts).length >= LISTED_AT_ONCE;
}
