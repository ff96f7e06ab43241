import { WatcherError } from '../../domain/errors.js';
import type { CheckFinding } from '../../domain/gate/findings.js';
import { lastWords } from '../../domain/run-ending.js';
import type { Task } from '../../domain/task.js';
import { thisHost } from '../../probe/host.js';
import { runWorker } from '../../probe/worker.js';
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
  const { command, host } = check;
  const notRun = (detail: string): CheckFinding => ({ command, state: 'not_run', detail });
  if (host === undefined) return notRun('it came with an import');
  if (host !== thisHost()) return notRun(`it was recorded on ${host}`);
  if (process.env[INSIDE_CHECK] === task.id) return notRun('it would call itself');
  if (!context.runsChecks) {
    throw new WatcherError(
      'gate_refused',
      `"${task.id}" has a check, and none is run from here: judge it with \`watcher verify\` or \`watcher adjudicate\` in a shell`,
    );
  }

  const { stop, end: release } = context.lifetime(signal);
  let output = '';
  try {
    const end = await runWorker({
      command: ['sh', '-c', command],
      cwd: context.workDirOf(task),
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
