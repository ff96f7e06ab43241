import type { Draft, EventOf, Work } from '../ledger/events.js';
import { isSuccess } from '../ledger/vocabulary.js';
import type { Task } from './task.js';
import { ofAttempt } from './task.js';

/** What git shows of a task's branch. */
export interface BranchState {
  readonly exists: boolean;
  /** Undefined for a branch that shares no history with a base, or is gone without having been merged. */
  readonly work?: Work;
  readonly mergedInto?: { readonly name: string; readonly commit: string };
  /** It no longer merges cleanly into its base. */
  readonly conflicts?: boolean;
  /** Its base is a remote's branch, a tag or a commit, so nothing can land in it from here. */
  readonly hasForeignBase?: boolean;
  /** Why git could not be asked. The rest is then only what the ledger last saw. */
  readonly problem?: string;
}

/** The commits that a task's branch and its bases are at. */
export interface Tips {
  readonly branch: string | undefined;
  readonly bases: string[];
}

/** One whose deliverable is its branch. With a bare `--branch`, the name may be just a label. */
export function isBranchTask({ assignment }: Task): boolean {
  return assignment.base !== undefined;
}

/** Its checks as one command line, for a reader: a branch task's `gate.check`, and its own. */
export function checkOf(task: Task, projectCheck: string | undefined): string | undefined {
  const commands = [isBranchTask(task) && projectCheck, task.assignment.check?.command];
  return [...new Set(commands.filter(Boolean))].join(' && ') || undefined;
}

/** Whether a branch task's branch has changes that were committed in this attempt. */
export function hasNewCommits(task: Task, work: Work | undefined): work is Work {
  if (!isBranchTask(task) || !work?.files || work.tip === task.attempt.branchTip) return false;
  // Commits are dated in whole seconds.
  return (
    task.attempt.branchTip !== undefined ||
    Date.parse(work.committed_at ?? '') > Date.parse(task.attempt.dispatchedAt) - 1000
  );
}

/** An accepted branch task that the ledger has not yet seen merged or abandoned. */
export function awaitsMerge(task: Task): boolean {
  return (
    isBranchTask(task) &&
    task.closure !== undefined &&
    isSuccess(task.closure.status) &&
    !task.attempt.branchSettled
  );
}

/** Of a task that awaits its merge. While nothing else is known, it is taken to. */
export function isUnmerged({ exists, work, problem }: BranchState): boolean {
  return problem ? work?.merged !== true : exists && work !== undefined && work.files > 0 && !work.merged;
}

/** Whether it is listed as unmerged. With no word from git, as of another host's task, the ledger's last is taken. */
export function standsUnmerged(task: Task, branch: BranchState | undefined): boolean {
  return awaitsMerge(task) && (branch ? isUnmerged(branch) : task.work?.merged !== true);
}

/** Tells the ledger of work that it does not know. An empty branch must not replace the memory of a full one. */
export function newCommits(task: Task, work: Work | undefined, at: string): Draft<EventOf<'commits'>>[] {
  const isNew = work?.files && (work.tip !== task.work?.tip || work.merged !== task.work.merged);
  return isNew ? [{ type: 'commits', ...ofAttempt(task, at), work }] : [];
}
