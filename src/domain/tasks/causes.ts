import type { Observation } from '../ledger/events.js';
import type { Task } from './task.js';

/** Why an attempt ended badly. On disk a cause is an open string, and one that is not listed here counts as none. */
export const CAUSES = [
  'usage_limit',
  'auth',
  'overload',
  'not_started',
  'setup_failed',
  'interrupted',
  'killed',
  'idle',
  'no_answer',
  'denied',
  'timeout',
  'turn_limit',
  'context_limit',
  'check_failed',
] as const;
export type Cause = (typeof CAUSES)[number];

export function knownCause(name: string | null | undefined): Cause | undefined {
  return CAUSES.find((cause) => cause === name);
}

/** The same command would only fail in the same way. */
export function needsAnotherCommand(cause: string | undefined): boolean {
  return cause === 'not_started' || cause === 'denied' || cause === 'context_limit';
}

/** The closer's cause, else the marker's, else the gate's. An attempt that was closed as no failure has none. */
export function causeOfEnding(task: Task, seen: Observation): { cause?: string; retryAt?: string } {
  const { closure } = task;
  if (closure && closure.status !== 'failure') return {};
  const ofGate = failedOnlyItsCheck(task) ? 'check_failed' : undefined;
  return { cause: closure?.cause ?? seen.failure?.cause ?? ofGate, retryAt: seen.failure?.retry_at };
}

function failedOnlyItsCheck({ review }: Task): boolean {
  const reasons = review?.reasons ?? [];
  return reasons.length > 0 && reasons.every(({ code }) => code === 'check_failed');
}

/** For an envelope that we write. The kind is for readers that know no causes, and the flag says that it is ours. */
export function kindFrom(cause: Cause | undefined): { kind?: 'transient'; kind_from_cause?: true } {
  return cause === 'usage_limit' || cause === 'overload' ? { kind: 'transient', kind_from_cause: true } : {};
}
