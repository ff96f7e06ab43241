import * as z from 'zod/mini';
import { messageOf, WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { runWorker } from '../../system/processes/worker.js';
import { secretsOf } from '../../system/secrets/secrets-of.js';
import { shellWord } from '../../views/text.js';
import type { Context } from '../context.js';
import { workersTask } from '../tasks/workers-task.js';
import { warningsOf } from '../warnings.js';
import type { RunReport } from './job.js';

export interface StepRequest {
  /** The default is `WATCHER_TASK_ID`. */
  task_id?: string;
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  /** Exit codes other than 0 that are no failure for this command. */
  ok_exit?: readonly number[];
  /** Shares this process's input and output with the command, and forwards its signals. */
  attach?: boolean;
  signal?: AbortSignal;
}

export type StepReport = Omit<RunReport, 'tasks'>;

const TAIL_CHARS = 2000;
/** A script passed as an argument can be longer than a line of the ledger. */
const COMMAND_CHARS = 16_000;

const requestSchema = z.strictObject(
  {
    task_id: z.optional(field.taskId),
    command: field.commandLine,
    ok_exit: z.optional(z.array(field.wholeNumber(0, 255), field.expecting('a list of exit codes'))),
    attach: field.flag,
    signal: field.abortSignal,
  },
  field.expecting('an object with a command'),
);

/** Runs a command, and records how it really ended. */
export async function step(context: Context, request: StepRequest): Promise<StepReport> {
  const { task_id, command, ok_exit, attach = false, signal } = field.validate(requestSchema, request);
  const task = await workersTask(context, task_id);
  if (task.closure) {
    throw new WatcherError(
      'already_closed',
      `"${task.id}" is already closed as ${task.closure.status}, so the command was not run`,
    );
  }

  const report: Pick<StepReport, 'events' | 'warnings'> = { events: [], warnings: warningsOf(context) };
  const startMs = performance.now();
  const { stop, end: release } = context.lifetimes.begin(signal);
  const work = { command, cwd: context.options.cwd, workspace: context.workspace.root };
  const end = await runWorker({
    ...work,
    env: {},
    attach,
    // So that whatever ends the worker's group ends its step too.
    inOurGroup: true,
    stop,
    async onEnd({ end, stdout, stderr }) {
      const receipt = {
        task_id: task.id,
        attempt: Math.min(ownAttemptAt(task.id) ?? task.attempt.number, task.attempt.number),
        command: secretsOf(work)
          .maskAll(command)
          .map((word) => shellWord(word.slice(0, COMMAND_CHARS)))
          .join(' ')
          .slice(0, COMMAND_CHARS),
        // A command that was told to stop has not passed, whatever it exits with.
        exit_code: end.kind === 'interrupted' ? end.exitCode || 1 : end.exitCode,
        ok_exit,
        duration_ms: Math.round(performance.now() - startMs),
        output_tail: tailOf(stdout) + tailOf(stderr) || undefined,
      };
      try {
        report.events = (
          await context.ledger.update(() => [{ type: 'receipt', at: context.env.now(), ...receipt }])
        ).events;
      } catch (error) {
        report.warnings.push(`the receipt was not recorded: ${messageOf(error)}`);
      }
    },
  }).finally(release);
  return { ...report, exit_code: end.exitCode, cause: 'cause' in end ? end.cause : null };
}

/** A worker that has outlived its attempt gives no evidence for a later one. */
function ownAttemptAt(taskId: string): number | undefined {
  const { WATCHER_TASK_ID, WATCHER_ATTEMPT = '' } = process.env;
  return WATCHER_TASK_ID === taskId && /^[1-9]\d*$/.test(WATCHER_ATTEMPT)
    ? Number(WATCHER_ATTEMPT)
    : undefined;
}

function tailOf(output: string): string {
  return output.slice(-TAIL_CHARS / 2);
}
