import { WatcherError } from '../errors.js';
import { type CloseStatus, isSuccess, type Verdict } from '../ledger/vocabulary.js';
import type { Task } from '../tasks/task.js';
import type { Judgement } from './judge.js';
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

/** For a close that is allowed although the gate had a report or a test run to judge, and rejects it. */
export function misgivingsAbout({ verdict, reasons, given }: Judgement): string[] {
  if (verdict !== 'rejected' || !(given.report.labelled || given.lastTest)) return [];
  const codes = [...new Set(reasons.map(({ code }) => code))].join(', ');
  return [`"${given.findings.task.id}" is closed unverified: the gate rejects its report (${codes})`];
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
