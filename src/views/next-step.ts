import type { Standing } from '../domain/detection/standing.js';
import type { LeftReason } from '../domain/ledger/vocabulary.js';
import { hasResult, isAdverse } from '../domain/ledger/vocabulary.js';
import { type Cause, needsAnotherCommand } from '../domain/tasks/causes.js';
import { needsMending } from '../domain/tasks/landing.js';
import { reportsFailure } from '../domain/tasks/phase.js';
import type { Review } from '../domain/tasks/task.js';
import { ABOUT_GROUP, type ByStanding, groupOf, lookUp } from './groups.js';
import type { NextAction } from './next-command.js';
import { shellWord } from './text.js';

/** What to do about a task, as a command and in words. */
export interface Step {
  readonly action: NextAction;
  readonly flags: string[];
  readonly advice: string;
}

/** What the workspace, not the ledger, knows. */
export interface Means {
  readonly isGateRequired: boolean;
  /** The task is on another host, where alone its worker can be ended. */
  readonly isRemote: boolean;
  readonly hasCheck: boolean;
  /** The flags with which `retry` would be admitted, if there are any. It reads files, so ask only where a retry fits. */
  retryFlags(cause?: Cause): string[] | undefined;
  /** The same for `resume`. */
  resumeFlags(): string[] | undefined;
}

const REMEDIES: Record<Cause, string> = {
  usage_limit: 'retry it once the limit has reset, or give it to another agent',
  auth: "mend the agent's login, key or credit, or give it to another agent",
  overload: 'the fault was with the provider, so retry it in a while',
  not_started: 'mend what blocked it and retry it, or give another command with `retry ID -- COMMAND`',
  setup_failed: 'mend worktree.setup, or what it needs, and retry it',
  interrupted: 'see with `tail` how far it came, and retry it',
  killed: 'find out what ended it before you retry it',
  idle: 'see with `tail` what it was waiting for before you retry it',
  no_answer: 'see with `tail` how far it came before you retry it',
  denied: 'allow the worker the tools that it needs, as with `retry ID -- COMMAND`',
  timeout: 'let it go on with more time, or give it a smaller task',
  turn_limit: 'let it go on, allow it more turns, or give it a smaller task',
  context_limit: 'give it less to read, or a smaller task',
  check_failed: "give the worker the check's output, as `retry` does",
};

const DISPATCH_ONE = step('record', 'it has no worker yet; dispatch one, and record it');
const SEND_BACK = "send it back to its worker, with the gate's reasons";

const MERGE_THE_BASE = 'its worker has to merge the base, and mend the result';

const LAND_OR_CLOSE =
  '`land` takes it as it is, once its owner has asked for that; `adjudicate` only closes it';
const BEFORE_LANDING_AGAIN: Partial<Record<LeftReason, string>> = {
  flaky_check: 'its check failed once and then passed; find out why, or land it again',
  base_failing: 'mend the base, which fails without it, and land it again',
  base_busy: 'its base could not be moved; see to that, and land it again',
};

const STEPS: ByStanding<Step, [means: Means]> = {
  to_do: () => step('inspect', ABOUT_GROUP.not_started.advice),
  reopened: (_, means) => retry(means, 'it has no worker yet; run its command again') ?? DISPATCH_ONE,
  queued: () => step('wait', ABOUT_GROUP.waiting.advice),
  running: () => step('wait', ABOUT_GROUP.pending.advice),
  checking: ({ waits }) =>
    step('wait', `its worker has ended, and its check ${waits ? 'waits for its turn' : 'runs'}`),
  needs_review: ({ review }, means) => stepToReview(review, means),
  stalled: ({ worker }, means) => {
    if (worker === 'none') return nextStep({ kind: 'reopened' }, means);
    // A close would leave its worker running.
    return worker === 'under_run' && !means.isRemote
      ? step('cancel', 'see with `tail` what its worker is doing, and cancel it if it is stuck')
      : step('close_as_failure', ABOUT_GROUP.stalled.advice);
  },
  asking: ({ route }, means) => {
    if (route === 'terminal') return step('inspect', 'only the user can answer, in its terminal');
    if (route === 'dispatch') return step('record', 'dispatch it again with the answer');
    return step('answer', ABOUT_GROUP.needs_answer.advice, route === 'retry' ? means.retryFlags() : []);
  },
  interrupted: (standing, means) => {
    const flags = means.resumeFlags();
    if (flags) return step('resume', 'it was interrupted, which is no fault; take it up again', flags);
    const again = nextStep({ ...standing, kind: 'failed' }, means);
    return again.action === 'retry' || !standing.seen.deliverable_ok
      ? again
      : step('adjudicate', 'it cannot be taken up here; have the gate judge what it has committed');
  },
  failed: ({ cause, wasRun }, means) => {
    const advice = cause ? REMEDIES[cause] : ABOUT_GROUP.failed_or_crashed.advice;
    return (wasRun && retry(means, advice, cause)) || step('close_as_failure', advice);
  },
  delivered: (standing, means) => {
    const { seen, cause, claims, evidence, mayBeAtWork, wasRun, missesVerdict } = standing;
    const orResume = missesVerdict && !means.isRemote ? ', as `resume` does too' : '';
    // The owner may overrule a failure envelope, which the gate never does.
    if (means.isGateRequired || (evidence !== 'none' && !reportsFailure(seen)))
      return step(
        mayBeAtWork ? 'verify' : 'adjudicate',
        `the work is delivered; have the gate judge its evidence${orResume}`,
      );
    if (evidence === 'owed')
      return step('verify', 'it failed after delivering; see what holds, then close it as done or retry it');
    if (claims !== 'failure' && claims !== 'half_written')
      return step('close_as_done', ABOUT_GROUP[groupOf(standing)].advice);
    const fault = claims === 'failure' ? 'its result says that it failed' : 'its result is only half written';
    if (claims === 'half_written' && mayBeAtWork)
      return step('inspect', `${fault}, and its worker still runs`);
    const advice = `${fault}; try it again, or close it`;
    return (wasRun && retry(means, advice, cause)) || step('close_as_failure', advice);
  },
  rejected: ({ review, seen, cause, wasRun, lacksOnlyReport }, means) => {
    const again = wasRun && retry(means, SEND_BACK, cause);
    // A plain program that has been asked for a report once, or cannot be asked now, will not write one.
    if (lacksOnlyReport && !means.isGateRequired && (!again || review.isOfMending))
      return step(
        'close_as_done',
        'its program writes no report, so read its work and close it; next time give it a --check',
      );
    // A report that was passed to `adjudicate` is not there for `verify`, but `status ID` shows its reasons.
    const showReasons = hasResult(seen.signals) ? 'verify' : 'inspect';
    return (
      again ||
      step(
        showReasons,
        'its report was rejected; give the worker the reasons, and record or run the task again',
      )
    );
  },
  judged: ({ review: { verdict }, cause, wasRun, mayBeAtWork, isForLand, conflicts }, means) =>
    (wasRun && isAdverse(verdict) && retry(means, SEND_BACK, cause)) ||
    (wasRun && conflicts && !mayBeAtWork && retry(means, `${MERGE_THE_BASE}; send it back`)) ||
    step(
      mayBeAtWork ? 'verify' : 'adjudicate',
      `the gate's verdict is ${verdict}; ${isForLand ? LAND_OR_CLOSE : 'close it by that'}`,
    ),
  unmerged: stepToLand,
  merge_unknown: () => step('inspect', 'git could not say whether it is merged; ask again'),
  closed: ({ failedGate, cause }, means) =>
    (failedGate && retry(means, SEND_BACK, cause)) || step('read_log', ABOUT_GROUP.closed.advice),
};

export function nextStep(standing: Standing, means: Means): Step {
  return lookUp(STEPS, standing, means);
}

function stepToLand(
  { isForLand, doubt, leave, conflicts }: Extract<Standing, { kind: 'unmerged' }>,
  means: Means,
): Step {
  if (doubt === 'outdated')
    return step('adjudicate', 'its branch has changed since it was accepted; judge it again');
  if (doubt?.verdict === 'needs_review') return stepToReview(doubt, means);
  if (doubt)
    return (
      retry(means, SEND_BACK) ??
      step('record', 'it no longer passes; give its worker the reasons, and record it again')
    );
  if (conflicts || needsMending(leave?.reason))
    return (
      retry(means, `${MERGE_THE_BASE}; send it back`) ??
      step('record', `${MERGE_THE_BASE}; tell it so, and record the task again`)
    );
  if (leave?.parent) return step('land', `it lands only after ${leave.parent}`, [shellWord(leave.parent)]);
  if (leave?.reason === 'parent_not_landed')
    return step('review', 'its base lacks the commits that it began on; land those, or rebase it');
  if (leave && !means.hasCheck)
    return step('init', 'nothing lands unchecked; set gate.check, and land it again');
  if (!isForLand || !means.hasCheck)
    return step('review', 'review the branch, merge it or delete it, then run watcher clean');
  return step(
    'land',
    (leave && BEFORE_LANDING_AGAIN[leave.reason]) ?? 'land it, once its owner has asked for that',
  );
}

function step(action: NextAction, advice: string, flags: string[] = []): Step {
  return { action, flags, advice };
}

function stepToReview({ reasons }: Review, means: Means): Step {
  const orDecide = 'then accept it with `close --status done`, or send it back with `retry`';
  switch (reasons[0]?.code) {
    case 'tests_changed':
      return step('review', `it passes only by its own tests; read how it changed them, ${orDecide}`, [
        '--tests',
      ]);
    case 'base_failing':
      return step('adjudicate', 'its base fails the check too; mend that, and check it again', ['--recheck']);
    case 'flaky_check':
      return step('adjudicate', 'its check both failed and passed; check it again', ['--recheck']);
    case 'no_check':
      return means.hasCheck
        ? step('adjudicate', 'it has a check now; have the gate judge it by that')
        : step('init', 'it has no check; set one, or read its diff and decide with `close` or `retry`');
    default:
      return step('review', `read its reasons and its work, ${orDecide}`);
  }
}

/** Undefined if it would be refused, or would only fail in the same way. */
function retry(means: Means, advice: string, cause?: Cause): Step | undefined {
  const flags = needsAnotherCommand(cause) ? undefined : means.retryFlags(cause);
  return flags && step('retry', advice, flags);
}
