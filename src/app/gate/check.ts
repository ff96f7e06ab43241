import { existsSync } from 'node:fs';
import { WatcherError } from '../../domain/errors.js';
import { failingLines } from '../../domain/gate/failing-lines.js';
import type { CheckFinding, Findings } from '../../domain/gate/findings.js';
import { storedCheck } from '../../domain/gate/stored-check.js';
import { lastWords } from '../../domain/run/run-ending.js';
import type { Check, Task } from '../../domain/tasks/task.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { BoundedLog } from '../../system/files/bounded-log.js';
import { sealCheck } from '../../system/gate/seal.js';
import { platform, USE_WSL } from '../../system/platform.js';
import { RUN_VARIABLE } from '../../system/processes/process-tree.js';
import { runWorker } from '../../system/processes/worker.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { folderEnv } from '../folder/environment.js';

const INSIDE_CHECK = 'WATCHER_INSIDE_CHECK';

/** Runs the task's check, the only command of a user's that the gate ever runs. */
export async function runCheck(
  context: Context,
  findings: Findings,
  check: Check,
  signal: AbortSignal | undefined,
): Promise<CheckFinding> {
  const { task, branch } = findings;
  const { command } = check;
  const notRun = (detail: string): CheckFinding => ({ command, state: 'not_run', detail });
  const objection = objectionTo(context, task, check);
  if (objection) return notRun(objection);
  if (process.env[INSIDE_CHECK] === task.id) return notRun('it would call itself');
  if (!context.options.runsChecks) {
    const stored = storedCheck(findings, command);
    if (stored) return stored;
    throw new WatcherError(
      'gate_refused',
      `"${task.id}" has a check, and none is run from here: judge it with \`watcher verify\` or \`watcher adjudicate\` in a shell`,
    );
  }

  const runIn = (cwd: string): Promise<CheckFinding> => runLogged(context, task, command, cwd, signal);
  const workDir = context.paths.workDirOf(task);
  const followsGit = branch && (isBranchTask(task) || (branch.mergedInto && !existsSync(workDir)));
  return followsGit
    ? (await import('./check-place.js')).onJudgedCode(context, task, branch, runIn, signal)
    : runIn(workDir);
}

async function runLogged(
  context: Context,
  task: Task,
  command: string,
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<CheckFinding> {
  const { workspace } = context;
  const { id, attempt } = task;
  const logPath = logPathsOf(workspace, id).check;
  const log = new BoundedLog(logPath);
  // With `end`, so that the log's folder is there before the output comes.
  log.write(`[watcher: the check of attempt ${attempt.number} started at ${context.env.now()} in ${cwd}]\n`);
  log.end();
  const { stop, end: release } = context.lifetimes.begin(signal);
  let output = '';
  try {
    const end = await runWorker({
      command: ['sh', '-c', command],
      cwd,
      env: {
        WATCHER_TASK_ID: id,
        WATCHER_ATTEMPT: String(attempt),
        WATCHER_WORKSPACE: workspace.root,
        ...(await folderEnv(cwd)),
        [INSIDE_CHECK]: id,
        // So that `cancel` finds it, even if whoever started it has died.
        [RUN_VARIABLE]: task.assignment.runId ?? process.env[RUN_VARIABLE],
      },
      attach: false,
      timeoutMs: context.branches.settingsOf(task).gate.check_timeout,
      stop,
      onOutput: (chunk) => log.write(chunk),
      onEnd: async ({ stdout, stderr }) => {
        output = `${stdout}\n${stderr}`;
      },
    });
    // A check that we cut short says nothing about the work.
    stop.throwIfAborted();
    if (end.kind === 'not_started')
      return {
        command,
        state: 'not_run',
        detail: platform().isUnix ? end.cause : `${end.cause}; ${USE_WSL}`,
      };
    const hasPassed = end.kind === 'exited' && end.exitCode === 0;
    const how = end.kind === 'exited' ? `gave exit ${end.exitCode}` : end.cause;
    const lines = hasPassed ? lastWords(output) : failingLines(output);
    return {
      command,
      state: hasPassed ? 'passed' : 'failed',
      detail: lines ? `${how}: ${lines}` : how,
      log: log.problem ? undefined : logPath,
    };
  } finally {
    log.end();
    release();
  }
}

/** Why the check must not run here, if so. Write access to a ledger must not run commands on every machine. */
function objectionTo(context: Context, task: Task, { command, host, seal }: Check): string | undefined {
  if (host === undefined) return 'it came with an import';
  const { workspace, store } = context;
  if (
    context.branches
      .settingsOf(task)
      .gate.allowed_checks.some((allowed) => allowed === '*' || allowed === command)
  )
    return undefined;
  const notAllowed = 'and gate.allowed_checks here does not list it';
  if (!context.env.host.is(host)) return `it was recorded on ${host}, ${notAllowed}`;
  const isOurs =
    !store.shared ||
    (seal !== undefined && seal === sealCheck(workspace, task.id, task.assignment.check?.command));
  return isOurs ? undefined : `it was not recorded in this workspace, ${notAllowed}`;
}
