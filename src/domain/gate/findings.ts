import type { Observation, Trial } from '../ledger/events.js';
import type { CitedLog, NoReport, Report } from '../report/report.js';
import type { Task } from '../tasks/task.js';
import type { BranchState } from '../tasks/work.js';

/** A path that was looked for. For a folder, the time and size are those of the files under it. */
export type Found = { readonly path: string } & (
  | { readonly state: 'outside' }
  | { readonly state: 'absent'; readonly problem?: string }
  | { readonly state: 'present'; readonly realPath: string; readonly mtimeMs: number; readonly size: number }
);

export type ArtifactFinding = Found & { readonly expected: boolean; readonly deleted: boolean };

export type LogFinding = Found & {
  readonly cited: CitedLog;
  readonly text?: string;
  /** Why there is no text. */
  readonly unread?: string;
};

export interface SourceFinding {
  readonly scope: readonly Found[];
  /** The scope is a database, whose file tells nothing of the rows in it. */
  readonly isDatabase: boolean;
  /** The item that the report calls the newest, if it is in the scope. */
  readonly latest?: Found;
  /** The newest visible file in the scope that matches the pattern. */
  readonly newest?: { readonly path: string; readonly mtimeMs: number };
}

export interface BranchFinding extends BranchState {
  readonly name: string;
  /** Those of this attempt. */
  readonly newCommits: number;
  readonly uncommitted: readonly string[];
  /** The changed paths that are protected, and those that are outside `--only`. */
  readonly protectedPaths: readonly string[];
  readonly strayPaths: readonly string[];
  readonly linksLeaving: readonly string[];
  readonly isOnlyWhitespace?: boolean;
  /** What its worktree is in the middle of, such as a `rebase`. */
  readonly unfinished?: string;
  /** The files that were committed with the markers of a conflict. */
  readonly unsettled?: readonly string[];
  /** Where its worktree has commits, while the branch has none. */
  readonly strayedTo?: string;
}

export interface PullRequestFinding {
  readonly url: string;
  /** Why we have only the worker's word for it. The rest is then unknown. */
  readonly unconfirmed?: string;
  readonly state?: string;
  /** Its head, if that is not the branch's tip. Its checks then say nothing of the work. */
  readonly otherCommit?: string;
  /** The names of its checks. */
  readonly passed?: readonly string[];
  readonly running?: readonly string[];
  readonly failed?: readonly string[];
}

/** All that a verdict rests on. The same findings always give the same verdict. */
export interface Findings {
  readonly task: Task;
  readonly seen: Observation;
  readonly nowMs: number;
  readonly reportName: string;
  readonly report: Report | NoReport;
  /** The report has a field such as `"status": "failed"`. */
  readonly claimsFailure?: boolean;
  /** The task that has this one's work now. */
  readonly handoffTarget?: string;
  readonly child?: string;
  readonly artifacts: readonly ArtifactFinding[];
  /** The work of an agent client, whether or not its report names it. For a file outside the roots, on its word. */
  readonly written: readonly Found[];
  readonly staleExpected: readonly string[];
  readonly logs: readonly LogFinding[];
  readonly source?: SourceFinding;
  readonly branch?: BranchFinding;
  /** Why git could not be asked about a bare `--branch`. */
  readonly gitProblem?: string;
  readonly pullRequest?: PullRequestFinding;
  readonly trial?: Trial;
  /** The file with the check's output, if that ran just now. */
  readonly checkLog?: string;
  /** The files of the main checkout that an agent client in a worktree wrote. */
  readonly writtenOutside?: readonly string[];
}
