import type { Classification } from '../../domain/detection/classify.js';
import { classify, classifyClosed } from '../../domain/detection/classify.js';
import { standingOf } from '../../domain/detection/standing.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import type { Refusal } from '../../domain/landing/decide-landing.js';
import type { LeftReason } from '../../domain/ledger/vocabulary.js';
import { isSuccess } from '../../domain/ledger/vocabulary.js';
import type { LedgerState, OpenState } from '../../domain/state/state.js';
import { requireTask } from '../../domain/state/state.js';
import { isAcceptedAt, whyOnlyByName } from '../../domain/tasks/landing.js';
import type { Task } from '../../domain/tasks/task.js';
import type { BranchState } from '../../domain/tasks/work.js';
import { isBranchTask, isUnmerged } from '../../domain/tasks/work.js';
import { namesPullRequest } from '../../system/git/pull-request.js';
import { stateWord } from '../../views/groups.js';
import { commandsOf, objectionTo } from '../branch/check-commands.js';
import type { Context } from '../context.js';
import { reportOf } from '../gate/investigate.js';
import { branchStateIn, Stacks } from './stacks.js';
import type { Candidate } from './trials.js';

// Which tasks of a repository may land, and in which base.

/** The tasks of one repository that a `land` has taken on. */
export interface Batch {
  readonly repo: string;
  readonly ids: readonly string[];
  readonly areNamed: boolean;
  /** Tasks with the new verdicts that a dry run has reached, and does not store. */
  readonly judged: Map<string, Task>;
}

/** A task that was asked for, and what there is to do with it. */
export type Choice = { readonly task: Task; readonly base: string } & (
  | { readonly candidate: Candidate }
  | { readonly refusal: Refusal }
  | { readonly passedOver: string }
);

/** The open and the unmerged branch tasks of this host. */
function liveTasks({ env }: Context, state: OpenState): Task[] {
  return [...state.awaitingMerge(), ...state.openTasks()].filter(
    (task) => isBranchTask(task) && !otherHostOf(task, env.host),
  );
}

/** The named ones in that order. With no ids, all that were accepted, the oldest first. */
export function wantedTasks(context: Context, state: LedgerState, ids: readonly string[]): Task[] {
  if (ids.length > 0) return ids.map((id) => requireTask(state, id));
  const since = ({ closure, review }: Task): string => closure?.at ?? review?.at ?? '';
  return liveTasks(context, state)
    .filter(({ closure, review }) => closure ?? (review?.verdict === 'done' && !review.sentBack))
    .sort((a, b) => since(a).localeCompare(since(b)));
}

export async function choose(context: Context, { repo, ids, areNamed, judged }: Batch): Promise<Choice[]> {
  const { wanted, live } = await context.view((state) => ({
    wanted: ids.map((id) => judged.get(id) ?? requireTask(state, id)),
    live: liveTasks(context, state).filter((task) => context.branches.folderOf(task) === repo),
  }));
  const repository = context.branches.patientRepository(repo);
  const stacks = await Stacks.of(context, repository, [...live, ...wanted]);
  return wanted.map((task): Choice => {
    const branch = branchStateIn(repository, task);
    const { work, problem } = branch;
    const { base, parents, footing } = stacks.stackingOf(task, problem ? undefined : work);
    const refused = (reason: LeftReason, message: string): Choice => ({
      task,
      base,
      refusal: { reason, message },
    });
    if (!problem && work?.merged)
      return { task, base, passedOver: `it is in ${branch.mergedInto?.name ?? base} already` };

    const facts = { ...context.env.factsOf(task), branch };
    const now = task.closure ? classifyClosed(task, facts) : classify(task, facts, context.env.stallAfterMs);
    const hasPullRequest = now.prUrl !== undefined || namesPullRequest(reportOf(context, task).text ?? '');
    const restraint = !areNamed && whyOnlyByName(task, hasPullRequest);
    if (restraint) return { task, base, passedOver: `${restraint}, so it lands only by name` };
    if (problem) return refused('base_busy', problem);
    const doubt = whyNotAccepted(task, now, branch);
    if (doubt || !work) return refused('not_accepted', doubt ?? 'its branch is gone');

    const checks = commandsOf(context, task);
    const objection = checks.map((check) => objectionTo(context, task, check)).find(Boolean);
    if (checks.length === 0)
      return refused('no_check', 'it has no check to run on the merge; set gate.check');
    if (objection) return refused('no_check', `its check is not run here: ${objection}`);
    const passedAt = task.review?.verdict === 'done' ? task.review.at : undefined;
    const { tip, fork } = work;
    return {
      task,
      base,
      candidate: { id: task.id, task, work, tip, fork, parents, footing, checks, passedAt },
    };
  });
}

function whyNotAccepted(task: Task, now: Classification, branch: BranchState): string | undefined {
  const { closure, review } = task;
  const standing = standingOf(task, now);
  const isSettled = closure ? isSuccess(closure.status) : standing.kind === 'judged' && !standing.mayBeAtWork;
  if (!isSettled)
    return standing.kind === 'delivered'
      ? 'its work has not been judged as it is now'
      : `it is not accepted, and its state is ${stateWord(standing)}`;
  if (!branch.work || !isUnmerged(branch)) return 'its branch is gone, or changes nothing';
  if (isAcceptedAt(task, branch.work.tip)) return undefined;
  return review?.tip === branch.work.tip
    ? `its verdict is ${review.verdict}`
    : 'its branch has changed since it was accepted';
}
