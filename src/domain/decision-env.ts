import type { AdmissionEnv } from './admission/admit.js';
import type { Facts } from './detection/facts.js';
import type { ThisHost } from './hosts/hosts.js';
import type { Task } from './tasks/task.js';

/** All that a decision may know beyond the ledger. Tests pass a made-up one. */
export interface DecisionEnv extends AdmissionEnv {
  /** In the ledger's form. */
  readonly eventsDir: string;
  readonly host: ThisHost;
  now(): string;
  factsOf(task: Task): Facts;
  /** The commit that the task's branch is at. */
  branchTipOf(task: Task): string | undefined;
}
