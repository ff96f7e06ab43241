import { WatcherError } from '../errors.js';
import { type CloseStatus, isSuccess, type Verdict } from '../ledger/vocabulary.js';
import type { Task } from '../tasks/task.js';
import { isAccepted, supports } from './verdicts.js';

export interface GateAnswer {
  readonly verdict: Verdict;
  readonly contradictsDone: boolean;
  readonly reasons: readonly { readonly code: string; readonly message: string }[];
}

/** Whether a close has to ask the gate. An amendment of a success has been through that already. */
export function isGuarded(task: Task, status: CloseStatus, required: boolean): boolean {
  if (task.closure) return required && task.closure.status === 'failure' && isSuccess(status);
  return status === 'done' || status === 'zero_source' || (required && isSuccess(status));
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
