import type { Leavings, Standing } from '../domain/detection/standing.js';
import type { Observation } from '../domain/ledger/events.js';
import { isContradictory } from '../domain/tasks/phase.js';

/** The kinds of task, most urgent first. Delivered work that looks failed is the easiest to lose. */
export const GROUPS = [
  'needs_answer',
  'crashed_with_deliverable',
  'needs_review',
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

/** A table with a row for each kind of standing. The compiler refuses one that leaves a kind out. */
export type ByStanding<Answer, More extends unknown[] = []> = {
  readonly [Kind in Standing['kind']]: (standing: Extract<Standing, { kind: Kind }>, ...more: More) => Answer;
};

export function lookUp<Answer, More extends unknown[]>(
  table: ByStanding<Answer, More>,
  standing: Standing,
  ...more: More
): Answer {
  return (table[standing.kind] as (standing: Standing, ...more: More) => Answer)(standing, ...more);
}

/** The group of a task, and its word in the table. */
const PLACES: ByStanding<[group: Group, word: string]> = {
  to_do: () => ['not_started', 'to-do'],
  reopened: () => ['pending', 'pending'],
  queued: () => ['waiting', 'waiting'],
  running: ({ isBeingSetUp }) => ['pending', isBeingSetUp ? 'setting-up' : 'pending'],
  checking: ({ waits }) => ['pending', waits ? 'waiting' : 'checking'],
  needs_review: () => ['needs_review', 'needs_review'],
  stalled: () => ['stalled', 'stalled'],
  asking: () => ['needs_answer', 'asking'],
  interrupted: () => ['failed_or_crashed', 'interrupted'],
  failed: ({ seen }) => ['failed_or_crashed', wordForFiles(seen)],
  delivered: (standing) => {
    const word = wordForFiles(standing.seen);
    return [word === 'done' ? 'done_not_closed' : groupToDecide(standing), word];
  },
  rejected: (standing) => [groupToDecide(standing), 'rejected'],
  judged: (standing) => [groupToDecide(standing), `judged:${standing.review.verdict}`],
  unmerged: ({ closure }) => ['closed', `closed:${closure.status}`],
  merge_unknown: ({ closure }) => ['closed', `closed:${closure.status}`],
  closed: ({ closure }) => ['closed', `closed:${closure.status}`],
};

export function groupOf(standing: Standing): Group {
  return lookUp(PLACES, standing)[0];
}

export function stateWord(standing: Standing): string {
  return lookUp(PLACES, standing)[1];
}

/** What a worker's files say, such as `ready+crash`. */
export function wordForFiles(seen: Observation): string {
  const { status_detected, crash, stalled, question } = seen;
  if (question !== undefined) return 'asking';
  if (status_detected === 'pending') return crash ? 'crashed' : stalled ? 'stalled' : 'pending';
  const status = status_detected === 'ready_for_adjudication' ? 'ready' : status_detected;
  return [status, isContradictory(seen) && 'failure', crash && 'crash'].filter(Boolean).join('+');
}

function groupToDecide({ seen }: Leavings): Group {
  return seen.crash && seen.deliverable_ok ? 'crashed_with_deliverable' : 'awaiting_adjudication';
}

interface AboutGroup {
  readonly label: string;
  /** What the orchestrator has to do about such a task. */
  readonly advice: string;
  /** News of such a task keeps a session from stopping, and it is on the dashboard's first tab. */
  readonly needsAttention: boolean;
}

export const ABOUT_GROUP: Record<Group, AboutGroup> = {
  needs_answer: {
    label: 'waiting for an answer',
    advice: 'the worker cannot go on until it is told; answer it, or ask the user',
    needsAttention: true,
  },
  crashed_with_deliverable: {
    label: 'crashed with a deliverable',
    advice: 'the work is on disk; read it before any retry, and close it if it is sound',
    needsAttention: true,
  },
  needs_review: {
    label: 'in need of review',
    advice: 'it has neither passed nor failed; put it to the user, or send it back',
    needsAttention: true,
  },
  awaiting_adjudication: {
    label: 'awaiting adjudication',
    advice: 'read the result, then accept it or send it back',
    needsAttention: true,
  },
  failed_or_crashed: {
    label: 'failed or crashed',
    advice: 'try it again, or close it',
    needsAttention: true,
  },
  done_not_closed: {
    label: 'done but not closed',
    advice: 'the worker says it is done; check that, then close it',
    needsAttention: true,
  },
  stalled: {
    label: 'stalled',
    advice: 'look at the worker; if it is stuck or dead, cancel the task or start it again',
    needsAttention: true,
  },
  not_started: {
    label: 'not started',
    advice: 'a to-do that nobody has been given; dispatch a worker and record it under this id',
    needsAttention: true,
  },
  pending: { label: 'pending', advice: 'no result yet', needsAttention: false },
  waiting: {
    label: 'waiting to be admitted',
    advice: 'it starts by itself; do not dispatch it again',
    needsAttention: false,
  },
  closed: { label: 'closed', advice: 'nothing is left to do', needsAttention: false },
};

/** "1 awaiting adjudication, 399 pending" */
export function describeCounts(counts: Record<Group, number>): string {
  return GROUPS.filter((group) => group !== 'closed' && counts[group] > 0)
    .map((group) => `${counts[group]} ${ABOUT_GROUP[group].label}`)
    .join(', ');
}
