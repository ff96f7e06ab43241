import { listed } from '../domain/gate/rules/branch-rules.js';
import type { Obstacle } from '../domain/landing/chain.js';
import type { Refusal } from '../domain/landing/decide-landing.js';
import type { LeftReason } from '../domain/ledger/vocabulary.js';

export interface LandReport {
  /** Nothing is left. */
  ok: boolean;
  dry_run: boolean;
  /** In the order of their merges. `commit` is the task's merge, or its squash. */
  landed: { task_id: string; commit: string }[];
  left: { task_id: string; reason: LeftReason; message: string; next_command: string }[];
  /** Those that are in their base already, or that land only by name. */
  passed_over: { task_id: string; message: string }[];
  /** Each base that has moved. `to` is the commit on which the checks passed. */
  bases: { repo: string; base: string; from: string; to: string; undo_command: string }[];
  /** How often a check's command was run. */
  checks_run: number;
  warnings: string[];
}

const STORED_FILES = 50;

export function refusalFor(obstacle: Obstacle, base: string): Refusal {
  const after = 'after' in obstacle ? [...obstacle.after] : undefined;
  const merged = after?.length ? `${base} after the merge of ${after.join(', ')}` : base;
  const failing_tests = 'detail' in obstacle ? obstacle.failing_tests : undefined;
  const because = (message: string): Refusal => ({ reason: obstacle.reason, message, failing_tests, after });
  switch (obstacle.reason) {
    case 'conflict':
      return {
        ...because(`it conflicts with ${merged}, in ${listed(obstacle.files)}`),
        files: obstacle.files.slice(0, STORED_FILES),
      };
    case 'fails_with_base':
      return because(`it fails together with ${merged}: ${obstacle.detail}`);
    case 'flaky_check':
      return because(`the check failed and then passed on its merge with ${merged}: ${obstacle.detail}`);
    case 'base_failing':
      return because(`${base} fails without it: ${obstacle.detail}`);
    case 'parent_not_landed':
      if (obstacle.parent === undefined)
        return because(`it began on commits that ${base} does not have, and would bring them in; rebase it`);
      return {
        ...because(`it is stacked on ${obstacle.parent}, which has to land first`),
        parent: obstacle.parent,
      };
    case 'base_busy':
      return because(obstacle.why);
  }
}
