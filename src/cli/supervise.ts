import type { Command } from 'commander';
import { reportsFailure } from '../domain/tasks/phase.js';
import { type RunReport, type RunRequest, WatcherError, type WriteReport } from '../index.js';
import { failureOf, verdictInWords, waitInWords } from '../views/wording.js';
import type { Invocation } from './command.js';
import { printReport } from './output.js';
import { outliveOutput, printError, warn } from './terminal/terminal.js';

// What `run` and `retry` share on the command line.

type Hooks = Pick<RunRequest, 'on_notice' | 'on_wait' | 'on_start'>;

export function withSupervisorFlags(command: Command): Command {
  return command
    .option('--tty', "give the worker this terminal; an agent client's hooks then report for the task")
    .option('--timeout <duration>', 'end the worker after this, as a crash, and exit 124')
    .option('--idle-timeout <duration>', 'the same, after this long with no output, commit or other activity')
    .option('--verify', "store the gate's verdict when the worker has ended, and close nothing")
    .option('--detach', 'return once the worker has started, or waits; it outlives the terminal')
    .option('--when-admitted', 'wait for the breakers instead of exiting 3, and go on after a usage limit')
    .option(
      '--override <reason>',
      'for the owner: run it although a breaker refuses it or a worker lives; the reason is stored',
    );
}

/** In `run -- make report` the id is missing, and must not be taken to be `make`. */
export function assertIdBeforeDashes(words: readonly string[]): void {
  const dashes = process.argv.indexOf('--');
  if (dashes !== -1 && process.argv.length - dashes - 1 !== words.length) {
    throw new WatcherError('bad_input', 'give one task id before `--` and the whole command after it');
  }
}

/** Makes the call here, or with `--detach` in a process of its own, and exits as the worker did. */
export async function supervise<Options extends { detached?: boolean }>(
  invocation: Invocation<Options>,
  call: (options: Options) => Promise<RunReport>,
): Promise<void> {
  const start = (hooks: Hooks): Promise<RunReport> => call({ ...invocation.flags, ...hooks, attach: true });
  if (!invocation.flags.detached) return inForeground(start);
  const report = await (await import('./detach.js')).detached<WriteReport | RunReport>(start);
  if (report) printReport(invocation, report, describeStart);
  if (report && 'exit_code' in report) endAs(report);
}

/** Standard output is the worker's, so all that we have to say goes to standard error. */
async function inForeground(start: (hooks: Hooks) => Promise<RunReport>): Promise<void> {
  outliveOutput();
  const told = new Set<string>();
  const warnOnce = ({ warnings }: WriteReport): void => {
    for (const warning of warnings.filter((each) => !told.has(each))) warn(warning);
    for (const warning of warnings) told.add(warning);
  };
  const on_wait = (report: WriteReport): void => describeStart(report).forEach(warn);
  const report = await start({ on_notice: printError, on_wait, on_start: warnOnce });
  warnOnce(report);
  endAs(report);
}

/** Exits as the worker did, and warns of what its exit code does not show. */
function endAs({ exit_code, cause, events, tasks: [task] }: RunReport): void {
  process.exitCode = exit_code;
  if (task && events.some(({ type }) => type === 'verdict'))
    printError(`${task.task_id}: ${verdictInWords(task)}`);
  if (task?.question)
    printError(`${task.task_id} asks ${JSON.stringify(task.question)}; next: ${task.next_command}`);
  if (cause) warn(cause);
  else if (exit_code === 0 && events.length > 0 && task && reportsFailure(task)) {
    warn(
      `${task.task_id} has failed although its command exited 0: ${failureOf(task) || 'it left a failure envelope'}`,
    );
  }
}

function describeStart({ events, tasks }: WriteReport): string[] {
  return tasks.flatMap((task) => {
    if (task.waiting) return `${task.task_id} is ${waitInWords(task.waiting)}`;
    if (!events.some(({ type }) => type === 'launch')) return [];
    return `started ${task.task_id} (attempt ${task.attempt}, process ${task.pid}); its output is in ${task.log_path}`;
  });
}
