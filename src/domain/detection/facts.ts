import type { ProcessState } from '../tasks/phase.js';
import type { TaskFile } from '../tasks/task-files.js';
import type { BranchState } from '../tasks/work.js';

export interface PresentFile extends TaskFile {
  readonly state: 'present';
  readonly mtimeMs: number;
  /** When it was created; 0 if the file system does not say. */
  readonly bornMs: number;
  readonly size: number;
  /** Reads the whole file, so call it only when time and size leave a doubt. Absent if the file is too large. */
  readonly sha256?: () => string | undefined;
  /** The content, for the markers whose content matters. */
  readonly text?: string;
  /** Why that content could not be had, worded to follow the file's name. */
  readonly problem?: string;
}

export type FileFact =
  | PresentFile
  | (TaskFile & { readonly state: 'absent' })
  | (TaskFile & { readonly state: 'unknown'; readonly problem: string });

/** A snapshot of one task's files and process. */
export interface Facts {
  readonly files: readonly FileFact[];
  /** The worker's, or its supervisor's while that lives. `unknown` if none was recorded, or it cannot be seen from here. */
  readonly process: ProcessState;
  /** The `ask` that waits for an answer, if one did. */
  readonly asker?: Facts['process'];
  /** When a client that asked in its terminal last wrote to its transcript. */
  readonly transcriptMs?: number;
  /** The worker itself, whatever its supervisor does. */
  readonly isWorkerAlive?: boolean;
  /** The task's `earlierWorker`, or its supervisor. */
  readonly isEarlierWorkerAlive?: boolean;
  readonly nowMs: number;
  /** When a worker under `run` last printed, or else started. */
  readonly outputMs?: number;
  readonly branch?: BranchState;
  /** The task is not on this machine, so what its host has published is all that counts. */
  readonly elsewhere?: boolean;
  /** The workspace was cleaned while the task was out, so a marker that is absent may have been there. */
  readonly markersLost?: boolean;
  /** When the workspace's folder and its `ledger/` were created. In a copy, that is the time of copying. */
  readonly foldersBornMs?: { readonly workspace?: number; readonly ledger?: number };
  /** When git last stashed or switched branches where this path is. */
  readonly gitSwitchedAtMs?: (path: string) => number;
}

export function isPresent(file: FileFact): file is PresentFile {
  return file.state === 'present';
}
