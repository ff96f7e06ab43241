import type { TaskStatus } from './task-status.js';

/** A bounded piece of a text, or why there is none. The problem is worded to follow the file's name. */
export type Excerpt = { readonly text: string; readonly isCut: boolean } | { readonly problem: string };

/** What a task's files hold, and which tasks came of it. Of a task on another host, only the latter is known. */
export interface Dossier {
  readonly result?: Excerpt;
  /** Why its worker crashed. */
  readonly crash?: string;
  /** The ends of its worker's output, and of the output of the checks of that worker's work. */
  readonly log?: Excerpt;
  readonly checkLog?: Excerpt;
  /** The expected files that this attempt has written. */
  readonly deliverables: readonly {
    readonly path: string;
    readonly bytes: number;
    readonly start: Excerpt;
  }[];
  readonly missingPaths: readonly string[];
  /** The latest ones. */
  readonly children: readonly TaskStatus[];
  /** The task that has its work now. */
  readonly delegate?: TaskStatus;
}
