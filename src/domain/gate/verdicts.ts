import type { Facts } from '../detection/facts.js';
import { WatcherError } from '../errors.js';
import type { CloseStatus, Observation, Verdict } from '../ledger/events.js';
import { type LedgerState, requireTask } from '../ledger/state.js';
import type { Task } from '../tasks/task.js';
import { isExpectedArtifact } from '../tasks/task-files.js';

// What follows from a verdict. It is apart from the gate, so that a command that judges nothing need not load that.

const SUCCESSES: readonly CloseStatus[] = ['done', 'merged', 'essence_pass', 'partial'];

export function isSuccess(status: CloseStatus): boolean {
  return SUCCESSES.includes(status);
}

export function isAccepted(verdict: Verdict): boolean {
  return verdict === 'done' || verdict === 'zero_source' || verdict === 'delegated';
}

/** Undefined for a rejection, which closes nothing. */
export function closeStatusFor(verdict: Verdict): CloseStatus | undefined {
  if (verdict === 'rejected') return undefined;
  return verdict === 'failed' ? 'failure' : verdict;
}

export function wasAskedForEvidence({ assignment }: Task): boolean {
  return assignment.check !== undefined || assignment.expect.some(isExpectedArtifact);
}

export function mayStillBeAtWork(seen: Observation, process: Facts['process']): boolean {
  if (seen.status_detected === 'done' || seen.status_detected === 'failure') return false;
  return process === 'alive' || (seen.status_detected === 'pending' && !seen.crash);
}

/** Whether the worker has had the task back, or has written again, since the verdict. */
export function isVerdictOutdated({ verdict, closure }: Task, seen: Observation): boolean {
  return (
    verdict !== undefined &&
    !closure &&
    (verdict.sentBack || (seen.marker_at ?? '') > (verdict.markerAt ?? ''))
  );
}

/** Whether a close has to ask the gate. An amendment of a success has been through that already. */
export function isGuarded(task: Task, status: CloseStatus, required: boolean): boolean {
  if (task.closure) return required && task.closure.status === 'failure' && isSuccess(status);
  return status === 'done' || status === 'zero_source' || (required && isSuccess(status));
}

/** Judging takes time and holds no lock, so the task may have moved on meanwhile. */
export function assertAsJudged(state: LedgerState, judged: Task): Task {
  const task = requireTask(state, judged.id);
  const judgedPart = ({ attempt, workingSince, closure, receipts, assignment }: Task): string =>
    JSON.stringify([attempt, workingSince, closure, receipts, assignment.expect, assignment.check]);
  if (judgedPart(task) === judgedPart(judged)) return task;
  throw new WatcherError('task_changed', `"${task.id}" changed while it was being judged; try again`);
}

export interface GateAnswer {
  readonly verdict: Verdict;
  readonly contradictsDone: boolean;
  readonly reasons: readonly { readonly code: string; readonly message: string }[];
}

export function supports(verdict: Verdict, status: CloseStatus): boolean {
  if (status === 'zero_source') return verdict === 'zero_source';
  return verdict === 'done' || verdict === 'zero_source' || (verdict === 'partial' && status === 'partial');
}

/** The refusal does not mention the override, because agents that read about a bypass use it. */
export function assertCloseAllowed(
  id: string,
  status: CloseStatus,
  answer: GateAnswer,
  required: boolean,
): void {
  const { verdict, contradictsDone, reasons } = answer;
  const needsSupport = contradictsDone || status === 'zero_source' || (required && !isAccepted(verdict));
  if (!needsSupport || supports(verdict, status)) return;
  const why = reasons.slice(0, 3).map(({ code, message }) => `${code}: ${message}`);
  throw new WatcherError(
    'gate_refused',
    `"${id}" cannot be closed as ${status}: its verdict is ${verdict}${why.length > 0 ? ` (${why.join('; ')})` : ''}; \`watcher verify\` shows what to mend`,
  );
}
