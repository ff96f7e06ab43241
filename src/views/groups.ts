import { isContradictory } from '../domain/detection/classify.js';
import { isVerdictOutdated } from '../domain/gate/verdicts.js';
import type { Observation } from '../domain/ledger/events.js';
import type { Task } from '../domain/tasks/task.js';

/** Most urgent first. Work that is delivered but looks failed is the easiest to throw away. */
export const GROUPS = [
  'crashed_with_deliverable',
  'awaiting_adjudication',
  'failed_or_crashed',
  'done_not_closed',
  'stalled',
  'not_started',
  'pending',
  'closed',
] as const;

export type Group = (typeof GROUPS)[number];

interface Wording {
  readonly label: string;
  /** What the orchestrator has to do about such a task. */
  readonly advice: string;
}

export const WORDING: Record<Group, Wording> = {
  crashed_with_deliverable: {
    label: 'crashed with a deliverable',
    advice: 'the work is on disk; read it before any retry, and close it if it is sound',
  },
  awaiting_adjudication: {
    label: 'awaiting adjudication',
    advice: 'read the result, then close it as done or as failure',
  },
  failed_or_crashed: {
    label: 'failed or crashed',
    advice: 'close it, or dispatch and record it again',
  },
  done_not_closed: {
    label: 'done but not closed',
    advice: 'the worker says it is done; check that, then close it',
  },
  stalled: {
    label: 'stalled',
    advice: 'look at the worker; if it is dead, close the task or record it again',
  },
  not_started: {
    label: 'not started',
    advice: 'a to-do that nobody has been given; dispatch a worker and record it under this id',
  },
  pending: {
    label: 'pending',
    advice: 'no result yet',
  },
  closed: {
    label: 'closed',
    advice: 'nothing is left to do',
  },
};

export function groupOf(task: Task, seen: Observation): Group {
  if (task.closure) return 'closed';
  if (seen.crash && seen.deliverable_ok) return 'crashed_with_deliverable';
  const isRejected = task.verdict !== undefined && !isVerdictOutdated(task, seen);
  if (seen.status_detected === 'ready_for_adjudication' || isContradictory(seen) || isRejected)
    return 'awaiting_adjudication';
  if (seen.status_detected === 'failure' || seen.crash) return 'failed_or_crashed';
  if (seen.status_detected === 'done') return 'done_not_closed';
  if (task.unstarted) return 'not_started';
  return seen.stalled ? 'stalled' : 'pending';
}

/** "1 awaiting adjudication, 399 pending" */
export function describeCounts(counts: Record<Group, number>): string {
  return GROUPS.filter((group) => group !== 'closed' && counts[group] > 0)
    .map((group) => `${counts[group]} ${WORDING[group].label}`)
    .join(', ');
}
