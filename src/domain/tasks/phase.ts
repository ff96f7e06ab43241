import type { Facts } from '../detection/facts.js';
import type { Observation, Work } from '../ledger/events.js';
import type { Task } from './task.js';

// The ledger stores flags (`status_detected`, `crash`, `stalled`...). Rules ask about the one phase that they add up to.

/** The sections of `status` and the briefing, most urgent first. Delivered work that looks failed is the easiest to lose. */
export const GROUPS = [
  'needs_answer',
  'crashed_with_deliverable',
  'awaiting_adjudication',
  'failed_or_crashed',
  'done_not_closed',
  'stalled',
  'not_started',
  'pending',
  'waiting',
  'closed',
] as const;

export type Group = (typeof GROUPS)[number];

export type Phase =
  | 'not_started'
  | 'waiting'
  | 'running'
  | 'stalled'
  | 'asking'
  | 'ended_asking'
  | 'delivered'
  | 'done'
  | 'done_and_failed'
  | 'done_and_crashed'
  | 'failed'
  | 'failed_and_crashed_with_deliverable'
  | 'crashed'
  | 'crashed_with_broken_result'
  | 'crashed_with_deliverable'
  | 'crashed_with_commits'
  | 'closed_well'
  | 'closed_badly';

type Answers = readonly [
  group: Group,
  /** What `wait` makes of it. */
  wait: 'goes_on' | 'ok' | 'failed',
  /** Which attempt `record` joins. A result that nobody has judged stays, so that recording again cannot bury it. */
  record: 'same' | 'next',
  /** Which attempt `run` joins. With `next_if_gone`, it is refused while the last `run` lives. */
  run: 'same' | 'next_if_gone' | 'next',
  /** Whether the gate may judge it, at once or when its process is gone. */
  judge: 'no' | 'if_gone' | 'yes',
  /** What it is to the breakers while it is open. A `probe` keeps other dispatches waiting, if it was let in as one. */
  breakers: 'probe' | 'strike' | 'no_strike',
];

// biome-ignore format: a table
const ANSWERS: Record<Phase, Answers> = {
  //                                    group                       wait       record  run             judge      breakers
  not_started:                         ['not_started',              'goes_on', 'same', 'same',         'no',      'no_strike'],
  waiting:                             ['waiting',                  'goes_on', 'same', 'same',         'no',      'no_strike'],
  running:                             ['pending',                  'goes_on', 'same', 'same',         'no',      'probe'],
  stalled:                             ['stalled',                  'goes_on', 'next', 'next_if_gone', 'no',      'no_strike'],
  asking:                              ['needs_answer',             'failed',  'same', 'next_if_gone', 'no',      'no_strike'],
  ended_asking:                        ['needs_answer',             'failed',  'next', 'next',         'no',      'no_strike'],
  delivered:                           ['awaiting_adjudication',    'ok',      'same', 'next_if_gone', 'if_gone', 'no_strike'],
  done:                                ['done_not_closed',          'ok',      'next', 'next',         'yes',     'no_strike'],
  done_and_failed:                     ['awaiting_adjudication',    'ok',      'next', 'next',         'yes',     'no_strike'],
  done_and_crashed:                    ['crashed_with_deliverable', 'ok',      'next', 'next',         'yes',     'no_strike'],
  failed:                              ['failed_or_crashed',        'failed',  'next', 'next',         'yes',     'strike'],
  failed_and_crashed_with_deliverable: ['crashed_with_deliverable', 'failed',  'next', 'next',         'yes',     'strike'],
  crashed:                             ['failed_or_crashed',        'failed',  'next', 'next',         'if_gone', 'strike'],
  crashed_with_broken_result:          ['awaiting_adjudication',    'failed',  'next', 'next',         'if_gone', 'strike'],
  crashed_with_deliverable:            ['crashed_with_deliverable', 'ok',      'same', 'next',         'if_gone', 'no_strike'],
  crashed_with_commits:                ['crashed_with_deliverable', 'ok',      'next', 'next',         'if_gone', 'strike'],
  closed_well:                         ['closed',                   'ok',      'next', 'next',         'yes',     'no_strike'],
  closed_badly:                        ['closed',                   'failed',  'next', 'next',         'yes',     'strike'],
};

type Flags = Pick<Task, 'closure' | 'unstarted' | 'waiting'>;

export function phaseOf({ closure, unstarted, waiting }: Flags, seen: Observation): Phase {
  if (closure)
    return closure.status === 'failure' || closure.status === 'cancelled' ? 'closed_badly' : 'closed_well';
  if (seen.question !== undefined) return isDetected(seen) ? 'ended_asking' : 'asking';
  const { crash, deliverable_ok } = seen;
  switch (seen.status_detected) {
    case 'done':
      if (crash) return 'done_and_crashed';
      return isContradictory(seen) ? 'done_and_failed' : 'done';
    case 'failure':
      return crash && deliverable_ok ? 'failed_and_crashed_with_deliverable' : 'failed';
    case 'ready_for_adjudication':
      if (!crash) return 'delivered';
      if (seen.only_commits) return 'crashed_with_commits';
      return deliverable_ok ? 'crashed_with_deliverable' : 'crashed_with_broken_result';
    case 'pending':
      if (crash) return deliverable_ok ? 'crashed_with_deliverable' : 'crashed';
      if (unstarted) return 'not_started';
      if (waiting) return 'waiting';
      return seen.stalled ? 'stalled' : 'running';
  }
}

/** The table's answers for the task's phase, by name. */
export function inPhase(
  task: Flags,
  seen: Observation,
): {
  group: Answers[0];
  wait: Answers[1];
  record: Answers[2];
  run: Answers[3];
  judge: Answers[4];
  breakers: Answers[5];
} {
  const [group, wait, record, run, judge, breakers] = ANSWERS[phaseOf(task, seen)];
  return { group, wait, record, run, judge, breakers };
}

/** A rejection can stand in any open phase, and calls for a decision whatever the files say. */
export function groupOf(task: Task, seen: Observation): Group {
  const { group } = inPhase(task, seen);
  return hasStandingVerdict(task, seen) && group !== 'crashed_with_deliverable' && group !== 'needs_answer'
    ? 'awaiting_adjudication'
    : group;
}

export function mayStillBeAtWork(task: Task, seen: Observation, process: Facts['process']): boolean {
  const { judge } = inPhase(task, seen);
  return judge === 'no' || (judge === 'if_gone' && process === 'alive');
}

/** Whether an open task has a verdict that is not outdated. */
export function hasStandingVerdict(task: Task, seen: Observation, work?: Work): boolean {
  return !task.closure && task.verdict !== undefined && !isVerdictOutdated(task, seen, work);
}

/** Its worker has had it back or has written again, or `work`, its branch as it is now, has moved. */
export function isVerdictOutdated({ verdict, closure }: Task, seen: Observation, work?: Work): boolean {
  if (!verdict || closure) return false;
  // The first release stored neither a basis nor the commit that it judged.
  const hasMoved = verdict.basis !== undefined && !!work?.files && work.tip !== verdict.tip;
  return verdict.sentBack || hasMoved || (seen.marker_at ?? '') > (verdict.markerAt ?? '');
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
