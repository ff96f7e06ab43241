import { standsUnmerged } from '../domain/branch/work.js';
import type { Classification } from '../domain/detection/classify.js';
import { isAdverse } from '../domain/gate/verdicts.js';
import { hasResult } from '../domain/ledger/vocabulary.js';
import { causeOfEnding, needsAnotherCommand } from '../domain/run/causes.js';
import {
  type Group,
  hasStandingVerdict,
  isDetected,
  mayStillBeAtWork,
  reportsFailure,
} from '../domain/tasks/phase.js';
import type { Task } from '../domain/tasks/task.js';
import { hasEvidenceToJudge } from '../domain/tasks/task-files.js';
import { ABOUT_GROUP, type NextAction } from './groups.js';
import { oneLine, shellWord } from './text.js';

const COMMANDS: Record<NextAction, (id: string) => string> = {
  answer: (id) => `answer ${id} TEXT`,
  adjudicate: (id) => `adjudicate ${id}`,
  verify: (id) => `verify ${id}`,
  close_as_done: (id) => `close ${id} --status done`,
  close_as_failure: (id) => `close ${id} --status failure`,
  record: (id) => `record ${id}`,
  retry: (id) => `retry ${id}`,
  inspect: (id) => `status ${id}`,
  wait: (id) => `wait ${id} --timeout 10m`,
  review: (id) => `diff ${id}`,
  read_log: (id) => `log ${id}`,
};

/** The part of a task's status that says what is offered. */
interface Offer {
  readonly task_id: string;
  readonly group: Group;
  readonly next_action: NextAction;
  readonly next_command: string;
  readonly remote: boolean;
  readonly host: string | null;
  readonly log_path: string | null;
}

/** `program` is how the reader starts `watcher`. */
export function commandFor(
  action: NextAction,
  taskId: string,
  program: string,
  flags: readonly string[] = [],
): string {
  return [program, COMMANDS[action](shellWord(taskId)), ...flags].join(' ');
}

/** For a reader from whose folder `program` alone would find another workspace. */
export function withWorkspace(program: string, root: string): string {
  return `${program} -C ${shellWord(root)}`;
}

/** `retryFlags` gives the flags with which `retry` would be admitted, if there are any. It reads the disk. */
export function nextStep(
  task: Task,
  classification: Classification,
  group: Group,
  here: { readonly gate: { readonly required: boolean }; retryFlags(): string[] | undefined },
): { action: NextAction; flags: string[] } {
  const action = usualAction(task, classification, group, here.gate.required);
  // The answer to a worker that has ended is a retry.
  if (action === 'answer')
    return { action, flags: (isDetected(classification.seen) && here.retryFlags()) || [] };
  const flags = fitsRetry(task, classification, action) && here.retryFlags();
  // A plain program that has been asked for a report once, or cannot be asked now, will not write one.
  if (!here.gate.required && lacksOnlyReport(task, classification) && (!flags || task.verdict?.isOfMending))
    return { action: 'close_as_done', flags: [] };
  return flags ? { action: 'retry', flags } : { action, flags: [] };
}

function usualAction(
  task: Task,
  classification: Classification,
  group: Group,
  gateRequired: boolean,
): NextAction {
  if (standsUnmerged(task, classification.branch)) return 'review';
  if (group === 'pending' && task.awaitsWorker && !classification.activeMs) return 'record';
  const { action } = ABOUT_GROUP[group];
  if (action === 'answer') return answerAction(task, classification);
  if (action !== 'close_as_done') return action;
  return (
    gateAction(task, classification, gateRequired) ??
    (classification.resultClaims === 'failure' ? 'close_as_failure' : action)
  );
}

/** Whether running the same command again is a better step than `action`, if `retry` would take it. */
function fitsRetry(task: Task, { seen, branch }: Classification, action: NextAction): boolean {
  if (needsAnotherCommand(causeOfEnding(task, seen).cause)) return false;
  const isFaulted = isAdverse(task.verdict?.verdict);
  if (task.closure) return isFaulted && task.closure.status === 'failure';
  if (task.awaitsWorker) return action === 'record';
  // The last `run` may be of an earlier attempt, and of another agent.
  if (!task.supervisor) return false;
  return action === 'close_as_failure' || (isFaulted && hasStandingVerdict(task, seen, branch?.work));
}

/** Its worker ended well under `run`, and is no agent client. */
function lacksOnlyReport(task: Task, { seen, branch }: Classification): boolean {
  const codes = task.verdict?.reasons.map(({ code }) => code) ?? [];
  const endedSilently = seen.signals.includes('done') && !hasResult(seen.signals);
  return (
    codes.join() === 'missing_report' &&
    endedSilently &&
    Boolean(task.supervisor && !task.worker && !task.closure) &&
    hasStandingVerdict(task, seen, branch?.work)
  );
}

/** `answer` needs an `ask` that waits, or a worker that `run` can start again. */
function answerAction(task: Task, { seen }: Classification): NextAction {
  // Only the person at an interactive worker's terminal can answer it.
  if (task.workerSession && (isDetected(seen) || !task.question?.asker)) return 'inspect';
  return isDetected(seen) && !task.supervisor ? 'record' : 'answer';
}

/** Where there is evidence to judge, the gate is a better next step than a close on trust, which it might refuse. */
function gateAction(task: Task, classification: Classification, required: boolean): NextAction | undefined {
  const { seen, branch, resultClaims, isAlive } = classification;
  // A report that was passed to `adjudicate` is not there for `verify`, but `status ID` shows its reasons.
  if (task.verdict?.verdict === 'rejected' && hasStandingVerdict(task, seen, branch?.work))
    return hasResult(seen.signals) ? 'verify' : 'inspect';
  const hasEvidence = hasEvidenceToJudge(task) || task.receipts.length > 0 || resultClaims === 'report';
  // The owner may overrule a failure envelope, which the gate never does.
  if (!required && (!hasEvidence || reportsFailure(seen))) return undefined;
  return mayStillBeAtWork(task, seen, isAlive ? 'alive' : 'gone') ? 'verify' : 'adjudicate';
}

export function isListedAsUnmerged({ next_action }: Pick<Offer, 'next_action'>): boolean {
  return next_action === 'review';
}

/** The gate and git work only on the task's own host. */
export function needsItsHost(offer: Pick<Offer, 'next_action'>): boolean {
  return isLeftToGate(offer) || isListedAsUnmerged(offer);
}

export function isLeftToGate({ next_action }: Pick<Offer, 'next_action'>): boolean {
  return next_action === 'verify' || next_action === 'adjudicate';
}

/** Its worker lives, or it would have crashed. A close would leave that running. */
export function isStalledRun({ group, log_path, remote }: Offer): boolean {
  return group === 'stalled' && log_path !== null && !remote;
}

/** The next command, for a person. A gate command is annotated with the host on which it must run. */
export function commandToCopy(task: Offer): string {
  return task.next_command + (task.remote && needsItsHost(task) ? ` # on ${oneLine(task.host ?? '')}` : '');
}

/** For the page that shows one task, where `inspect` would lead back to that page. */
export function commandAfterDetail(task: Offer, program: string): string {
  if (task.next_action !== 'inspect') return commandToCopy(task);
  if (task.group === 'needs_answer') return commandFor('read_log', task.task_id, program);
  if (isStalledRun(task)) return `${program} cancel ${shellWord(task.task_id)}`;
  return commandFor(task.group === 'stalled' ? 'close_as_failure' : 'record', task.task_id, program);
}
