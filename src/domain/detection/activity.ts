import { hasNewCommits } from '../branch/work.js';
import type { Task } from '../tasks/task.js';
import { hasHappened } from '../time.js';
import type { Facts } from './facts.js';

/** The attempt's latest sign of life: output, a heartbeat, a commit or a receipt. */
export function lastActivityMs(task: Task, facts: Facts, heartbeatMs?: number): number | undefined {
  const work = facts.branch?.work;
  const committedAt = work?.committed_at ?? '';
  const isOfAttempt = committedAt > task.attempt.dispatchedAt || hasNewCommits(task, work);
  const signs = [
    facts.outputMs,
    isOfAttempt && Date.parse(committedAt),
    Date.parse(task.attempt.receiptAt ?? ''),
  ];
  // One that is dated in the future would put the stall off for ever. A heartbeat like that has a warning.
  const past = signs.flatMap((ms) => (ms && hasHappened(ms, facts.nowMs) ? ms : []));
  return Math.max(heartbeatMs ?? 0, ...past) || undefined;
}
