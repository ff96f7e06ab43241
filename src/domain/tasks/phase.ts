import type { Observation } from '../ledger/events.js';
import type { Task } from './task.js';

// The ledger stores flags (`status_detected`, `crash`, `stalled`...). Deciders ask about the one phase that they add up
// to. A phase is about the worker alone; standing.ts adds the verdict and the branch, for whoever has to act.

export type Phase =
  | 'to_do'
  | 'queued'
  | 'running'
  | 'stalled'
  | 'asking'
  | 'ended_asking'
  | 'delivered'
  | 'done'
  | 'failed'
  | 'crashed'
  | 'crashed_after_delivery'
  | 'crashed_after_commits'
  | 'closed_well'
  | 'closed_badly';

interface Answers {
  /** What `wait` makes of it. */
  readonly wait: 'goes_on' | 'ok' | 'failed';
  /** Which attempt `record` joins. A result that nobody has judged stays, so that recording again cannot bury it. */
  readonly record: 'same' | 'next';
  /** Which attempt `run` joins. With `next_if_gone`, it is refused while the last `run` lives. */
  readonly run: 'same' | 'next_if_gone' | 'next';
  /** Whether the gate may judge it, at once or when its process is gone. */
  readonly judge: 'no' | 'if_gone' | 'yes';
  /** What it is to the breakers while it is open. A `probe` keeps other dispatches waiting, if it was let in as one. */
  readonly breakers: 'probe' | 'strike' | 'no_strike';
}

// biome-ignore format: a table
const ANSWERS: Record<Phase, Answers> = {
  to_do:                  { wait: 'goes_on', record: 'same', run: 'same',         judge: 'no',      breakers: 'no_strike' },
  queued:                 { wait: 'goes_on', record: 'same', run: 'same',         judge: 'no',      breakers: 'no_strike' },
  running:                { wait: 'goes_on', record: 'same', run: 'same',         judge: 'no',      breakers: 'probe' },
  stalled:                { wait: 'goes_on', record: 'next', run: 'next_if_gone', judge: 'no',      breakers: 'no_strike' },
  asking:                 { wait: 'failed',  record: 'same', run: 'next_if_gone', judge: 'no',      breakers: 'no_strike' },
  ended_asking:           { wait: 'failed',  record: 'next', run: 'next',         judge: 'no',      breakers: 'no_strike' },
  delivered:              { wait: 'ok',      record: 'same', run: 'next_if_gone', judge: 'if_gone', breakers: 'no_strike' },
  done:                   { wait: 'ok',      record: 'next', run: 'next',         judge: 'yes',     breakers: 'no_strike' },
  failed:                 { wait: 'failed',  record: 'next', run: 'next',         judge: 'yes',     breakers: 'strike' },
  crashed:                { wait: 'failed',  record: 'next', run: 'next',         judge: 'if_gone', breakers: 'strike' },
  crashed_after_delivery: { wait: 'ok',      record: 'same', run: 'next',         judge: 'if_gone', breakers: 'no_strike' },
  crashed_after_commits:  { wait: 'ok',      record: 'next', run: 'next',         judge: 'if_gone', breakers: 'strike' },
  closed_well:            { wait: 'ok',      record: 'next', run: 'next',         judge: 'yes',     breakers: 'no_strike' },
  closed_badly:           { wait: 'failed',  record: 'next', run: 'next',         judge: 'yes',     breakers: 'strike' },
};

export type ProcessState = 'alive' | 'gone' | 'unknown';

type Phased = Pick<Task, 'closure' | 'worker'>;

export function phaseOf({ closure, worker }: Phased, seen: Observation): Phase {
  if (closure)
    return closure.status === 'failure' || closure.status === 'cancelled' ? 'closed_badly' : 'closed_well';
  if (seen.question !== undefined) return isDetected(seen) ? 'ended_asking' : 'asking';
  if (seen.status_detected === 'done') return 'done';
  if (reportsFailure(seen)) return 'failed';
  if (seen.crash && seen.only_commits) return 'crashed_after_commits';
  if (seen.crash) return seen.deliverable_ok ? 'crashed_after_delivery' : 'crashed';
  if (isDetected(seen)) return 'delivered';
  if (worker.vacancy === 'to_do') return 'to_do';
  if (worker.waiting) return 'queued';
  return seen.stalled ? 'stalled' : 'running';
}

export function inPhase(task: Phased, seen: Observation): Answers {
  return ANSWERS[phaseOf(task, seen)];
}

/** It lost its `run` before it had delivered. Commits are no delivery then: it may have been half way. */
export function isInterrupted(task: Phased, seen: Observation): boolean {
  const phase = phaseOf(task, seen);
  return seen.failure?.cause === 'interrupted' && (phase === 'crashed' || phase === 'crashed_after_commits');
}

export function mayStillBeAtWork(task: Task, seen: Observation, process: ProcessState): boolean {
  const { judge } = inPhase(task, seen);
  return judge === 'no' || (judge === 'if_gone' && process === 'alive');
}

// What the worker's files say, whatever has become of its process or the task.

type Status = Pick<Observation, 'status_detected'>;

export function isDetected({ status_detected }: Status): boolean {
  return status_detected !== 'pending';
}

export function isDelivered({ status_detected }: Status): boolean {
  return status_detected === 'done' || status_detected === 'ready_for_adjudication';
}

export function reportsFailure({ status_detected }: Status): boolean {
  return status_detected === 'failure';
}

/** As with `{"status": "failed"}`. Besides an envelope, only a result gives a failure its reason. */
export function resultAdmitsFailure({ failure, signals }: Observation): boolean {
  return failure?.reason !== undefined && !signals.includes('failure');
}

export function isContradictory({ signals }: Observation): boolean {
  return signals.includes('done') && signals.includes('failure');
}

export function needsAdjudication(seen: Observation): boolean {
  return (
    seen.status_detected === 'ready_for_adjudication' || seen.crash || seen.stalled || isContradictory(seen)
  );
}
