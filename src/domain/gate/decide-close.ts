import { withDiagnoses } from '../admission/diagnosis.js';
import type { DecisionEnv } from '../decision-env.js';
import { classify } from '../detection/classify.js';
import { WatcherError } from '../errors.js';
import type { Draft, EmptyScope, EventOf, TaskEvent } from '../ledger/events.js';
import { type CloseStatus, type FailureKind, isSuccess, supports } from '../ledger/vocabulary.js';
import { assertAsJudged, type LedgerState, requireTask } from '../state/state.js';
import { evolveBy } from '../tasks/evolve.js';
import { isVerifiedAt } from '../tasks/review.js';
import type { Task } from '../tasks/task.js';
import { ofAttempt } from '../tasks/task.js';
import { type BranchState, isBranchTask, isUnmerged, newCommits } from '../tasks/work.js';
import { approves, isLateApproval } from './close-guard.js';
import { decideVerdict } from './decide-adjudicate.js';
import type { Judgement } from './judge.js';

export interface CloseCommand {
  readonly task_ids: readonly string[];
  readonly status: CloseStatus;
  readonly kind?: FailureKind;
  readonly cause?: string;
  readonly note?: string;
  readonly at?: string;
  readonly override?: string;
  /** What the gate made of the tasks that it was asked about. */
  readonly judged?: readonly { readonly judgement: Judgement; readonly source?: EmptyScope }[];
}

const AMENDMENTS: Partial<Record<CloseStatus, readonly CloseStatus[]>> = {
  done: ['merged'],
  partial: ['merged'],
  essence_pass: ['merged'],
  failure: ['essence_pass', 'merged'],
};

/** Closes all of the tasks or, if one is refused, none. */
export function decideClose(state: LedgerState, command: CloseCommand, env: DecisionEnv): Draft[] {
  const closes = closesFor(state, command, env);
  const verdicts = closes.flatMap((close) => verdictBehind(state, command, close, env));
  const ofBranches = closes.flatMap(({ task_id, at, status }): Draft[] => {
    const own = verdicts.filter((draft) => draft.task_id === task_id);
    const task = evolveBy(requireTask(state, task_id), own);
    const work = env.branchOf(task)?.work;
    const isSettled = status === 'merged' && isBranchTask(task) && work?.merged;
    return [
      ...newCommits(task, work, at),
      ...(isSettled ? [{ type: 'settle' as const, ...ofAttempt(task, at) }] : []),
    ];
  });
  return [...verdicts, ...withDiagnoses(state, closes, env), ...ofBranches];
}

/** The verdict by which a branch is accepted, since that names its commit. Where it needed review, the owner's decision too. */
function verdictBehind(
  state: LedgerState,
  command: CloseCommand,
  { task_id, at, status }: Draft<EventOf<'close'>>,
  env: DecisionEnv,
): Draft<TaskEvent>[] {
  const { judgement } = answerFor(command, task_id) ?? {};
  const { task, branch } = judgement?.given.findings ?? {};
  if (!judgement || !task || !isBranchTask(task) || !branch?.work) return [];
  const isApproval = judgement.verdict === 'needs_review' && approves(status);
  if (!isApproval && judgement.verdict !== 'done') return [];
  const approval = { type: 'approve', ...ofAttempt(task, at), tip: branch.work.tip } as const;
  return [...decideVerdict(state, judgement, [], env), ...(isApproval ? [approval] : [])];
}

function answerFor({ judged = [] }: CloseCommand, id: string): (typeof judged)[number] | undefined {
  return judged.find(({ judgement }) => judgement.given.findings.task.id === id);
}

export function closesFor(
  state: LedgerState,
  command: CloseCommand,
  env: DecisionEnv,
): Draft<EventOf<'close'>>[] {
  const { task_ids, status, kind, cause, note, override, at = env.now() } = command;
  return task_ids
    .map((id) => requireTask(state, id))
    .filter((task) => !isRepeat(task, status) || isLateApproval(task, status))
    .map((task) => {
      if (task.closure && !isLateApproval(task, status))
        assertAmendable(task.id, task.closure.status, command);
      const answer = answerFor(command, task.id);
      if (answer) assertAsJudged(state, answer.judgement.given.findings.task);
      const branch = env.branchOf(task);
      const verified = answer
        ? supports(answer.judgement.verdict, status)
        : isVerifiedAt(task, branch?.work) && task.closure?.status !== 'failure';
      const seen = task.closure ? undefined : classify(task, env.factsOf(task), env.stallAfterMs).seen;
      return {
        type: 'close',
        ...ofAttempt(task, at),
        status,
        kind,
        cause,
        note,
        verified: verified && !(status === 'merged' && branch && contradictsMerge(task, branch)),
        override,
        seen,
        source: status === 'zero_source' ? answer?.source : undefined,
      };
    });
}

/** A merge that we recorded ourselves must not turn the dispatcher's repeated close into an error. */
function isRepeat({ closure, attempt }: Task, status: CloseStatus): boolean {
  return (
    closure?.status === status ||
    (closure?.status === 'merged' && attempt.branchSettled === true && isSuccess(status))
  );
}

/** A bare `--branch` may be just a label, so only work that is seen to be outside its base counts against it. */
function contradictsMerge(task: Task, branch: BranchState): boolean {
  return isBranchTask(task) ? !branch.work?.merged : !branch.problem && isUnmerged(branch);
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
