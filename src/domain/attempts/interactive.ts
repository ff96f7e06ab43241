import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { findLeftovers } from '../detection/leftovers.js';
import type { Draft } from '../ledger/events.js';
import type { LedgerState } from '../state/state.js';
import { evolve } from '../tasks/evolve.js';
import { inPhase, phaseOf } from '../tasks/phase.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';
import { decideRecord } from './decide-attempt.js';

// An interactive worker is a client's session with a person at it. Its hooks report for its task.

/** What such a session does, whichever client it is. */
export type TurnEvent =
  /** A session that was cleared goes on under a new id. */
  | { readonly kind: 'started'; readonly isCleared: boolean }
  | { readonly kind: 'prompted' }
  | { readonly kind: 'asks'; readonly text: string; readonly transcript?: string }
  | { readonly kind: 'answered'; readonly message: string }
  | { readonly kind: 'failed'; readonly reason: string; readonly code?: string }
  | { readonly kind: 'ended' };

/** Whether a session that is started by hand may take the task. It has no worker and no delivery. */
export function isVacant(task: Task, env: DecisionEnv, hasEnded: (session: string) => boolean): boolean {
  const facts = env.factsOf(task);
  const { seen } = classify(task, facts, env.stallAfterMs);
  const hasProcess =
    (task.worker.process ?? task.worker.supervisor) !== undefined && facts.process !== 'gone';
  // A client that is killed tells no hook of its end.
  const hasSession = task.worker.session !== undefined && !hasEnded(task.worker.session) && !seen.stalled;
  return !facts.elsewhere && !hasProcess && !hasSession && !task.attempt.session && !seen.deliverable_ok;
}

/** The session joins the attempt as it is. */
export function decideJoin(task: Task, worker_session: string, env: DecisionEnv): Draft[] {
  return [{ type: 'join', ...ofAttempt(task, env.now()), worker_session }];
}

/** Merely opening a session, perhaps to look at a failure, starts no new attempt. */
export function decideTake(
  state: LedgerState,
  task: Task,
  { session, event }: { session: string; event: TurnEvent },
  env: DecisionEnv,
): Draft[] {
  const isOver = inPhase(task, classify(task, env.factsOf(task), env.stallAfterMs).seen).record === 'next';
  if (isOver && event.kind === 'started') return [];
  return decideRecord(state, { task_id: task.id }, env).flatMap((handOut) => [
    handOut,
    ...decideJoin(evolve(task, handOut), session, env),
  ]);
}

/** A new prompt makes the task pending again: the same worker has it back, and its markers are leftovers. */
export function decideNewTurn(task: Task, env: DecisionEnv): Draft[] {
  const facts = env.factsOf(task);
  const { seen } = classify(task, facts, env.stallAfterMs);
  if (phaseOf(task, seen) === 'running' && !task.worker.question && task.review?.sentBack !== false)
    return [];
  const at = env.now();
  const markers = facts.files.filter(({ role }) => role !== 'artifact');
  const leftovers = findLeftovers(markers, { at, isLaunch: false }) ?? [];
  return [{ type: 'prompt', ...ofAttempt(task, at), leftovers }];
}
