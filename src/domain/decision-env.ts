import type { Policy } from './config/config.js';
import type { Facts } from './detection/facts.js';
import type { ThisHost } from './hosts/hosts.js';
import type { EmptyScope } from './ledger/events.js';
import type { Task } from './tasks/task.js';
import type { BranchState, Tips } from './tasks/work.js';

// What a decision may know besides the ledger: config, clock, files and git. Tests pass a made-up one.

export interface BreakerEnv {
  readonly stallAfterMs: number;
  /** The time of a file in the scope that was written between the two times, if there is one. */
  arrivalIn(source: EmptyScope, afterMs: number, untilMs: number): string | undefined;
}

export interface AdmissionEnv extends BreakerEnv {
  readonly policy: Policy;
  /** A moment as the user's own clock shows it. */
  localTime(epochMs: number): string;
}

export interface DecisionEnv extends AdmissionEnv {
  /** Relative to the workspace if inside it, as all paths in the ledger are. */
  readonly eventsDir: string;
  readonly host: ThisHost;
  now(): string;
  factsOf(task: Task): Facts;
  /** Undefined if the task has no branch in a repository on this machine. */
  branchOf(task: Task): BranchState | undefined;
  tipsOf(task: Task): Tips | undefined;
}
