import type { Task } from '../../tasks/task.js';
import { isBranchTask } from '../../tasks/work.js';
import type { BranchFinding, Findings } from '../findings.js';

/** Shown with a verdict. It refuses nothing. */
export interface Caution {
  code: string;
  message: string;
}

const NAMED_PATHS = 5;

export function listed(paths: readonly string[]): string {
  const more = paths.length - NAMED_PATHS;
  return paths.slice(0, NAMED_PATHS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** What rejects a branch task's work, by reason code. For a bare `--branch`, each is a caution. */
export const BRANCH_FAULTS = {
  unfinished_merge: ({ unfinished, unsettled = [] }) => {
    if (unfinished) return `its worktree is in the middle of a ${unfinished}`;
    return unsettled.length > 0 && `a merge has left its conflict markers in ${listed(unsettled)}`;
  },
  no_commits: ({ name, exists, work, unfinished, strayedTo }, { assignment, worker }) => {
    if (unfinished) return false;
    if (strayedTo) return `the commits are on ${strayedTo}, and not on ${name}: merge them into ${name}`;
    if (work?.files) {
      // Work that another dispatcher records may have been done before that.
      const isInherited = worker.supervisor !== undefined && work.tip === assignment.firstTip;
      return isInherited && `the branch ${name} has only the commits that it had before this task`;
    }
    if (!exists) return `the branch ${name} does not exist`;
    return `the branch ${name} ${work ? 'changes nothing against' : 'shares no history with'} its base`;
  },
  uncommitted_changes: ({ uncommitted, work, unfinished }) =>
    uncommitted.length > 0 && !unfinished && !work?.merged && `not committed: ${listed(uncommitted)}`,
  protected_path_changed: ({ protectedPaths }) =>
    protectedPaths.length > 0 && `protected, and changed: ${listed(protectedPaths)}`,
  outside_allowed_paths: ({ strayPaths }) =>
    strayPaths.length > 0 && `outside --only, and changed: ${listed(strayPaths)}`,
  link_leaves_repository: ({ linksLeaving }) =>
    linksLeaving.length > 0 && `a link leads out of the repository: ${listed(linksLeaving)}`,
} satisfies Record<string, (branch: BranchFinding, task: Task) => string | false>;

/** A branch task that has committed nothing. */
export function isEmptyBranch({ task, branch }: Pick<Findings, 'task' | 'branch'>): boolean {
  return isBranchTask(task) && branch !== undefined && !branch.work?.files;
}

export function isMergedBranch({ task, branch }: Pick<Findings, 'task' | 'branch'>): boolean {
  return isBranchTask(task) && branch?.work?.merged === true;
}

export function branchFault(code: keyof typeof BRANCH_FAULTS, { task, branch }: Findings): string | false {
  return isBranchTask(task) && branch !== undefined && BRANCH_FAULTS[code](branch, task);
}

/** A check would test no work of this task's, or its set-up could write through a link. */
export function isUnfitToCheck(findings: Findings): boolean {
  const faults = ['no_commits', 'unfinished_merge', 'link_leaves_repository'] as const;
  return faults.some((code) => branchFault(code, findings));
}

export function branchCautions({ task, branch, gitProblem }: Findings): Caution[] {
  if (gitProblem) return [{ code: 'git_unavailable', message: gitProblem }];
  if (!branch?.work) return [];
  const faults = isBranchTask(task) ? [] : Object.entries(BRANCH_FAULTS);
  return [
    ...faults.map(([code, find]) => ({ code, message: find(branch, task) })),
    {
      code: 'only_whitespace',
      message: branch.isOnlyWhitespace && `${branch.name} changes only white space`,
    },
    {
      code: 'conflicts_with_base',
      message: branch.conflicts && `${branch.name} no longer merges cleanly into ${branch.work.base}`,
    },
  ].flatMap(({ code, message }) => (message ? { code, message } : []));
}
