import { WatcherError } from '../../domain/errors.js';
import type { CheckFinding } from '../../domain/gate/findings.js';
import { lastWords } from '../../domain/run/run-ending.js';
import type { Task } from '../../domain/tasks/task.js';
import { sealCheck } from '../../system/gate/seal.js';
import { runWorker } from '../../system/processes/worker.js';
import type { Context } from '../context.js';

const INSIDE_CHECK = 'WATCHER_INSIDE_CHECK';

/** Runs the dispatcher's check, if the task has one. It is the only command that the gate ever runs. */
export async function runCheck(
  context: Context,
  task: Task,
  signal: AbortSignal | undefined,
): Promise<CheckFinding | undefined> {
  const { check } = task.assignment;
  if (!check) return undefined;
  const { command } = check;
  const notRun = (detail: string): CheckFinding => ({ command, state: 'not_run', detail });
  const objection = objectionTo(context, task.id, check);
  if (objection) return notRun(objection);
  if (process.env[INSIDE_CHECK] === task.id) return notRun('it would call itself');
  if (!context.options.runsChecks) {
    throw new WatcherError(
      'gate_refused',
      `"${task.id}" has a check, and none is run from here: judge it with \`watcher verify\` or \`watcher adjudicate\` in a shell`,
    );
  }

  const { stop, end: release } = context.lifetimes.begin(signal);
  let output = '';
  try {
    const end = await runWorker({
      command: ['sh', '-c', command],
      cwd: context.paths.workDirOf(task),
      env: { WATCHER_TASK_ID: task.id, WATCHER_WORKSPACE: context.workspace.root, [INSIDE_CHECK]: task.id },
      attach: false,
      timeoutMs: context.workspace.config.gate.check_timeout,
      stop,
      onEnd: async ({ stdout, stderr }) => {
        output = lastWords(`${stdout}\n${stderr}`);
      },
    });
    // A check that we cut short says nothing about the work.
    stop.throwIfAborted();
    if (end.kind === 'not_started') return notRun(end.cause);
    const how = end.kind === 'exited' ? `gave exit ${end.exitCode}` : end.cause;
    return {
      command,
      state: end.kind === 'exited' && end.exitCode === 0 ? 'passed' : 'failed',
      detail: output ? `${how}: ${output}` : how,
    };
  } finally {
    release();
  }
}

/** Why the check must not run here, if so. Write access to a ledger must not run commands on every machine. */
function objectionTo(
  context: Context,
  taskId: string,
  { command, host, seal }: NonNullable<Task['assignment']['check']>,
): string | undefined {
  if (host === undefined) return 'it came with an import';
  const { workspace, store } = context;
  if (workspace.config.gate.allowed_checks.some((allowed) => allowed === '*' || allowed === command))
    return undefined;
  const notAllowed = 'and gate.allowed_checks here does not list it';
  if (!context.env.host.is(host)) return `it was recorded on ${host}, ${notAllowed}`;
  const isOurs = !store.shared || (seal !== undefined && seal === sealCheck(workspace, taskId, command));
  return isOurs ? undefined : `it was not recorded in this workspace, ${notAllowed}`;
}
