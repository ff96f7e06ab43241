import { existsSync } from 'node:fs';
import { WatcherError } from '../../domain/errors.js';
import type { Findings } from '../../domain/gate/findings.js';
import { storedTrial } from '../../domain/gate/stored-trial.js';
import { checkLabel } from '../../domain/gate/trial.js';
import type { CheckCommand, Trial } from '../../domain/ledger/events.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { RUN_VARIABLE } from '../../system/processes/process-tree.js';
import { requireBranch } from '../branch/branches.js';
import { objectionTo } from '../branch/check-commands.js';
import type { Context } from '../context.js';
import { BranchTrial, baseCommitOf } from './branch-trial.js';
import { type CheckOptions, type Outcome, runInFolder, runOnCommit, runsAt } from './run-check.js';
import { INSIDE_CHECK, withTurn } from './turn.js';

export interface TrialOptions {
  readonly signal?: AbortSignal;
  /** The check runs, although a verdict on the same code is stored. */
  readonly recheck?: boolean;
  /** Hears when a branch task's check has to wait for its turn, and when it starts. */
  readonly onTurn?: (waits: boolean) => Promise<void>;
}

/** Runs the task's checks. Apart from a set-up and a teardown, they are the only commands that the gate ever runs. */
export async function tryChecks(
  context: Context,
  findings: Findings,
  commands: CheckCommand[],
  { signal, recheck, onTurn }: TrialOptions,
): Promise<Trial> {
  const { task, branch } = findings;
  for (const command of commands) {
    const isLoop = process.env[INSIDE_CHECK] === task.id;
    const detail = objectionTo(context, task, command) ?? (isLoop ? 'it would call itself' : undefined);
    if (detail)
      return trialOf(commands, [{ ...command, result: 'not_run', detail, failing_tests: [], output: '' }]);
  }
  const stored = storedTrial(findings, commands);
  if (!context.options.runsChecks) {
    if (stored) return stored;
    throw new WatcherError(
      'gate_refused',
      `"${task.id}" has a check, and none is run from here: judge it with \`watcher verify\` or \`watcher adjudicate\` in a shell`,
    );
  }

  const env = {
    WATCHER_ATTEMPT: String(task.attempt.number),
    // So that `cancel` finds it, even if whoever started it has died.
    [RUN_VARIABLE]: task.assignment.runId ?? process.env[RUN_VARIABLE],
  };
  if (!isBranchTask(task) || !branch?.work) return inWorkFolder(context, findings, commands, { signal, env });
  const given = { task, branch, work: branch.work, commands };
  if (!recheck && stored?.code?.base === baseCommitOf(context, given)) return stored;
  const repo = requireBranch(context.branches, task).repository.git.folder;
  const onWait = async (): Promise<void> => {
    const notice = 'a check waits for its turn; gate.parallel sets how many run at once';
    context.options.onProgress?.({ step: 'waiting', share: 0, notice });
    await onTurn?.(true);
  };
  return withTurn(context, repo, { signal, onWait }, async (ticket) => {
    await onTurn?.(false);
    return new BranchTrial(context, given, { signal, env }).run(ticket);
  });
}

/** If that is gone and its branch is merged, on the merged code. */
async function inWorkFolder(
  context: Context,
  { task, branch }: Findings,
  commands: CheckCommand[],
  given: CheckOptions,
): Promise<Trial> {
  const workDir = context.paths.workDirOf(task);
  const repo = context.branches.folderOf(task);
  const job = { task_id: task.id, commands };
  const options = { ...given, label: checkLabel('work_folder'), mayLeaveProcesses: true };
  const commit = existsSync(workDir) ? undefined : branch?.mergedInto?.commit;
  const outcomes =
    repo && commit
      ? await runOnCommit(context, { ...job, repo, commit }, options)
      : await runInFolder(context, { ...job, repo }, workDir, options);
  return trialOf(commands, outcomes);
}

function trialOf(commands: CheckCommand[], outcomes: readonly Outcome[]): Trial {
  const result = outcomes.at(-1)?.result;
  const finding = result === 'passed' || result === 'not_run' ? result : 'check_failed';
  return { finding, commands, test_files: [], runs: runsAt('work_folder', outcomes) };
}
