import { isBranchTask } from '../../tasks/work.js';
import type { BranchFinding, Findings } from '../findings.js';

/** Shown with a verdict. It refuses nothing. */
export interface Caution {
  code: string;
  message: string;
}

const NAMED_PATHS = 5;

function listed(paths: readonly string[]): string {
  const more = paths.length - NAMED_PATHS;
  return paths.slice(0, NAMED_PATHS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** What rejects a branch task's work, by reason code. For a bare `--branch`, each is a caution. */
export const BRANCH_FAULTS = {
  no_commits: ({ name, exists, work }) => {
    if (work?.files) return false;
    if (!exists) return `the branch ${name} does not exist`;
    return `the branch ${name} ${work ? 'changes nothing against' : 'shares no history with'} its base`;
  },
  uncommitted_changes: ({ uncommitted, work }) =>
    uncommitted.length > 0 && !work?.merged && `not committed: ${listed(uncommitted)}`,
  protected_path_changed: ({ protectedPaths }) =>
    protectedPaths.length > 0 && `protected, and changed: ${listed(protectedPaths)}`,
  outside_allowed_paths: ({ strayPaths }) =>
    strayPaths.length > 0 && `outside --only, and changed: ${listed(strayPaths)}`,
} satisfies Record<string, (branch: BranchFinding) => string | false>;

/** A branch task that has committed nothing. */
export function isEmptyBranch({ task, branch }: Pick<Findings, 'task' | 'branch'>): boolean {
  return isBranchTask(task) && branch !== undefined && !branch.work?.files;
}

export function isMergedBranch({ task, branch }: Pick<Findings, 'task' | 'branch'>): boolean {
  return isBranchTask(task) && branch?.work?.merged === true;
}

export function branchFault(code: keyof typeof BRANCH_FAULTS, { task, branch }: Findings): string | false {
  return isBranchTask(task) && branch !== undefined && BRANCH_FAULTS[code](branch);
}

export function branchCautions({ task, branch, gitProblem }: Findings): Caution[] {
  if (gitProblem) return [{ code: 'git_unavailable', message: gitProblem }];
  if (!branch?.work) return [];
  const faults = isBranchTask(task) ? [] : Object.entries(BRANCH_FAULTS);
  return [
    ...faults.map(([code, find]) => ({ code, message: find(branch) })),
    { code: 'test_removed', message: listed(branch.removedTests) },
    {
      code: 'conflicts_with_base',
      message: branch.conflicts && `${branch.name} no longer merges cleanly into ${branch.work.base}`,
    },
  ].flatMap(({ code, message }) => (message ? { code, message } : []));
}
