import { WatcherError } from '../errors.js';
import type { EventOf } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';
import { isBranchTask, type Tips } from '../tasks/work.js';

// What a dispatch stores of its place in git.

type Dispatch = EventOf<'dispatch'>;
type Asked = Pick<Dispatch, 'task_id' | 'branch' | 'base' | 'repo' | 'dir'> & { branch_here?: string };

/** A task that has a branch or a folder stays in its repository, wherever it is dispatched from again. */
export function placeInGit(before: Task | undefined, asked: Asked): Pick<Dispatch, 'branch' | 'repo'> {
  const known = before?.assignment;
  const branch = asked.branch ?? known?.branch ?? asked.branch_here;
  if (asked.base !== undefined && (branch === undefined || branch === asked.base))
    throw new WatcherError(
      'bad_input',
      `"${asked.task_id}" needs a branch other than its base ${asked.base}; give --branch, or run it with --worktree`,
    );
  const isPlaced = known?.repo !== undefined && (known.branch ?? known.dir) !== undefined;
  const stays = isPlaced && asked.dir === undefined && branch === known.branch;
  return {
    // A dispatch stores only what it was told, or what is new.
    branch: branch === known?.branch ? asked.branch : branch,
    repo: stays ? known.repo : asked.repo,
  };
}

/** Where the branch and its base stand before a worker starts, so that older commits cannot pass for its work. */
export function startingTips(task: Task, tips: Tips | undefined): Pick<Dispatch, 'branch_tip' | 'base_tips'> {
  if (!tips) return { branch_tip: undefined };
  // Work counts over all attempts, until it has been merged and the task is closed on that.
  const isFirst = task.assignment.baseTips === undefined && task.work === undefined;
  const startsAfresh = (isFirst || task.work?.merged) && tips.bases.length > 0;
  return {
    branch_tip: tips.branch ?? (isBranchTask(task) ? tips.bases[0] : undefined),
    base_tips: startsAfresh ? tips.bases : undefined,
  };
}
