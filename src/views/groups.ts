import { GROUPS, type Group } from '../domain/tasks/phase.js';

/** What can be offered as a task's next step. */
export type NextAction =
  | 'answer'
  | 'adjudicate'
  | 'verify'
  | 'close_as_done'
  | 'close_as_failure'
  | 'record'
  | 'retry'
  | 'inspect'
  | 'wait'
  | 'review'
  | 'read_log';

interface AboutGroup {
  readonly label: string;
  /** What the orchestrator has to do about such a task. */
  readonly advice: string;
  /** What is offered, unless the gate has something to judge. */
  readonly action: NextAction;
  /** News of such a task keeps a session from stopping, and it is on the dashboard's first tab. */
  readonly needsAttention: boolean;
}

export const ABOUT_GROUP: Record<Group, AboutGroup> = {
  needs_answer: {
    label: 'waiting for an answer',
    advice: 'the worker cannot go on until it is told; answer it, or ask the user',
    action: 'answer',
    needsAttention: true,
  },
  crashed_with_deliverable: {
    label: 'crashed with a deliverable',
    advice: 'the work is on disk; read it before any retry, and close it if it is sound',
    action: 'close_as_done',
    needsAttention: true,
  },
  awaiting_adjudication: {
    label: 'awaiting adjudication',
    advice: 'read the result, then accept it or send it back',
    action: 'close_as_done',
    needsAttention: true,
  },
  failed_or_crashed: {
    label: 'failed or crashed',
    advice: 'try it again, or close it',
    action: 'close_as_failure',
    needsAttention: true,
  },
  done_not_closed: {
    label: 'done but not closed',
    advice: 'the worker says it is done; check that, then close it',
    action: 'close_as_done',
    needsAttention: true,
  },
  stalled: {
    label: 'stalled',
    advice: 'look at the worker; if it is stuck or dead, cancel the task or start it again',
    action: 'inspect',
    needsAttention: true,
  },
  not_started: {
    label: 'not started',
    advice: 'a to-do that nobody has been given; dispatch a worker and record it under this id',
    action: 'inspect',
    needsAttention: true,
  },
  pending: { label: 'pending', advice: 'no result yet', action: 'wait', needsAttention: false },
  waiting: {
    label: 'waiting to be admitted',
    advice: 'it starts by itself; do not dispatch it again',
    action: 'wait',
    needsAttention: false,
  },
  closed: { label: 'closed', advice: 'nothing is left to do', action: 'read_log', needsAttention: false },
};

/** These are closed, so they are a list beside the groups. */
export const UNMERGED = {
  label: 'accepted, but not merged',
  advice: 'review the branch, merge it or delete it, then run watcher clean',
};

/** "1 awaiting adjudication, 399 pending" */
export function describeCounts(counts: Record<Group, number>): string {
  return GROUPS.filter((group) => group !== 'closed' && counts[group] > 0)
    .map((group) => `${counts[group]} ${ABOUT_GROUP[group].label}`)
    .join(', ');
}
