import { withDiagnoses } from '../admission/diagnosis.js';
import { type BranchState, isBranchTask, isNewWork, isUnmerged } from '../branch/work.js';
import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { WatcherError } from '../errors.js';
import { supports } from '../gate/verdicts.js';
import type { Draft, EmptyScope, EventOf } from '../ledger/events.js';
import { assertAsJudged, type LedgerState, requireTask } from '../ledger/state.js';
import { type CloseStatus, type FailureKind, isSuccess, type Verdict } from '../ledger/vocabulary.js';
import type { Task } from './task.js';

export interface CloseCommand {
  readonly task_ids: readonly string[];
  readonly status: CloseStatus;
  readonly kind?: FailureKind;
  readonly cause?: string;
  readonly note?: string;
  readonly at?: string;
  readonly override?: string;
  /** The tasks that the gate was asked about, as they were then, with its verdicts. */
  readonly judged?: readonly {
    readonly task: Task;
    readonly verdict: Verdict;
    readonly source?: EmptyScope;
  }[];
}

const AMENDMENTS: Partial<Record<CloseStatus, readonly CloseStatus[]>> = {
  done: ['merged'],
  partial: ['merged'],
  essence_pass: ['merged'],
  failure: ['essence_pass', 'merged'],
};

/** Closes all of the tasks or, if one is refused, none. */
export function decideClose(state: LedgerState, command: CloseCommand, env: DecisionEnv): Draft[] {
  return withDiagnoses(state, closesFor(state, command, env), env);
}

export function closesFor(
  state: LedgerState,
  command: CloseCommand,
  env: DecisionEnv,
): Draft<EventOf<'close'>>[] {
  const { task_ids, status, kind, cause, note, override, judged = [], at = env.now() } = command;
  return task_ids
    .map((id) => requireTask(state, id))
    .filter((task) => !isRepeat(task, status))
    .map((task) => {
      if (task.closure) assertAmendable(task.id, task.closure.status, command);
      const answer = judged.find((each) => each.task.id === task.id);
      if (answer) assertAsJudged(state, answer.task);
      const verified = answer
        ? supports(answer.verdict, status)
        : task.closure?.verified === true && task.closure.status !== 'failure';
      const branch = env.branchOf(task);
      const seen = task.closure ? undefined : classify(task, env.factsOf(task), env.stallAfterMs).seen;
      return {
        type: 'close',
        at,
        task_id: task.id,
        attempt: task.attempt,
        status,
        kind,
        cause,
        note,
        verified,
        override,
        seen,
        source: status === 'zero_source' ? answer?.source : undefined,
        work: isNewWork(task, branch?.work) ? branch.work : undefined,
        ...(status === 'merged' && branch && asGitShows(task, branch)),
      };
    });
}

/** A merge that we recorded ourselves must not turn the dispatcher's repeated close into an error. */
function isRepeat({ closure, branchSettled }: Task, status: CloseStatus): boolean {
  return (
    closure?.status === status ||
    (closure?.status === 'merged' && branchSettled === true && isSuccess(status))
  );
}

/** A bare `--branch` may be just a label, so only work that is seen to be outside its base counts against it. */
function asGitShows(task: Task, branch: BranchState): { verified?: false; branch_settled?: true } {
  if (!isBranchTask(task)) return !branch.problem && isUnmerged(branch) ? { verified: false } : {};
  return branch.work?.merged ? { branch_settled: true } : { verified: false };
}

function assertAmendable(id: string, closedAs: CloseStatus, { status, note }: CloseCommand): void {
  const refuse = (remedy: string): never => {
    throw new WatcherError('already_closed', `"${id}" is already closed as ${closedAs}: ${remedy}`);
  };
  if (!AMENDMENTS[closedAs]?.includes(status)) {
    refuse(`that cannot become ${status}; \`watcher reopen\` starts a new attempt`);
  }
  if (closedAs === 'failure' && note === undefined) refuse(`say with --note why it is ${status} after all`);
}
