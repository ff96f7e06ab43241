import type { Judges } from './admission/admit.js';
import type { Facts } from './facts.js';
import type { ThisHost } from './hosts.js';
import type { Task } from './task.js';

/** All that a decision may know beyond the ledger. Tests pass a made-up one. */
export interface World extends Judges {
  /** In the ledger's form. */
  readonly eventsDir: string;
  readonly host: ThisHost;
  now(): string;
  factsOf(task: Task): Facts;
  /** The commit that the task's branch is at. */
  branchTipOf(task: Task): string | undefined;
}
