import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import { changedTests } from '../../system/git/changed-tests.js';
import { committedDiff, worktreeDiff } from '../../system/git/contents.js';
import { Git } from '../../system/git/git.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';
import { requireBranch } from './branches.js';
import { testRulesOf } from './check-commands.js';
import { checkoutOf } from './inspect.js';

export interface DiffOptions {
  /** Only the files, with how much each has changed. */
  stat?: boolean;
  /** Only what it has committed to the tests and the runner's settings. */
  tests?: boolean;
}

export interface DiffReport {
  task_id: string;
  branch: string;
  base: string;
  /** As git prints it. Empty if the task has changed nothing. */
  diff: string;
  warnings: string[];
}

const optionsSchema = z.strictObject({ stat: field.flag, tests: field.flag });

export async function diff(context: Context, id: string, options: DiffOptions = {}): Promise<DiffReport> {
  const { stat = false, tests } = field.validate(optionsSchema, options);
  const task = await context.view((state) => requireTask(state, field.validate(field.taskId, id)));
  const host = otherHostOf(task, context.env.host);
  if (host)
    throw new WatcherError(
      'other_host',
      `"${task.id}" belongs to the host ${host}, which has its branch: run this command there`,
    );

  const { repository, name } = requireBranch(context.branches, task);
  const { exists, work } = repository.stateOf(task, name);
  if (!work) {
    const cause = exists
      ? 'shares no history with a base; record the task with the --base that it started from'
      : `is not in ${repository.git.folder}; fetch it`;
    throw new WatcherError('bad_input', `the branch ${name} ${cause}`);
  }
  const folder = work.merged ? undefined : checkoutOf(context, task);
  const isCheckedOut = folder !== undefined && new Git(folder).commitOf('HEAD') === work.tip;
  const whole = (): string =>
    isCheckedOut ? worktreeDiff(folder, work, stat) : committedDiff(repository.git, work, stat);
  const ofTests = (): string => {
    const changed = changedTests(repository.git, work.fork, work.tip, testRulesOf(context, task));
    const paths = changed.map(({ path }) => path);
    return paths.length === 0 ? '' : committedDiff(repository.git, work, stat, paths);
  };
  const text = tests ? ofTests() : whole();
  return { task_id: task.id, branch: name, base: work.base, diff: text, warnings: warningsOf(context) };
}
