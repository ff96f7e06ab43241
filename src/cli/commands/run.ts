import { type Command, Option } from 'commander';
import { reportsFailure } from '../../domain/tasks/phase.js';
import { type RunReport, type RunRequest, WatcherError, type WriteReport } from '../../index.js';
import { failureOf, verdictInWords } from '../../views/wording.js';
import { defineCommand, ownFlags } from '../command.js';
import { type Invocation, withWatcher } from '../invocation.js';
import { printReport } from '../output.js';
import { outliveOutput, printError, warn } from '../terminal/terminal.js';
import { recordRequest, withRecordFlags } from './record.js';

export function addRun(program: Command): void {
  const command = defineCommand(
    program,
    'run',
    'ask the breakers, record a task, run its worker, and leave the markers for it',
    [
      'watcher run t1 --agent make --expect out/report.md --timeout 30m -- make report',
      'watcher run t2 --agent claude --worktree --detach -- claude -p "Fix the login test" --output-format json',
    ],
  );
  withRecordFlags(command)
    .usage('[options] <id> -- <command...>')
    .argument('<command...>', 'the worker; no shell reads it')
    .option('--worktree', 'make the branch task/ID (or --branch) and its worktree, and run there')
    .option('--timeout <duration>', 'end the worker after this, as a crash, and exit 124')
    .option('--idle-timeout <duration>', 'the same, after this long with no output, commit or other activity')
    .option('--verify', "store the gate's verdict when the worker has ended, and close nothing")
    .option('--tty', "give the worker this terminal; an agent client's hooks then report for the task")
    .option('--detach', 'return once the worker has started; it outlives the terminal')
    .option(
      '--override <reason>',
      'for the owner: run it although a breaker refuses it or a worker lives; the reason is stored',
    )
    .addOption(new Option('--if-admitted', 'as it always is').hideHelp())
    .option('--best-effort', 'run the command even if the task cannot be recorded')
    .action((id: string, words: string[]) =>
      withWatcher(command, async (invocation) => {
        assertIdBeforeDashes(words);
        const { idleTimeout, detach, ...flags } = ownFlags<{ idleTimeout?: string; detach?: boolean }>(
          command,
        );
        const request: RunRequest = {
          ...recordRequest(id, flags),
          command: words,
          idle_timeout: idleTimeout,
          attach: true,
        };
        if (process.stdin.isTTY && !request.tty) await hintAtTty(words);
        if (!detach) return runInForeground(invocation, request);
        const { detachSupervisor, isDetachedSupervisor } = await import('../detach.js');
        if (isDetachedSupervisor()) return superviseDetached(invocation, request);
        const report = await detachSupervisor();
        printReport(invocation, report, describeStart);
        if ('exit_code' in report) endAs(report);
      }),
    );
}

/** In `run -- make report` the id is missing, and must not be taken to be `make`. */
function assertIdBeforeDashes(words: readonly string[]): void {
  const dashes = process.argv.indexOf('--');
  if (dashes !== -1 && process.argv.length - dashes - 1 !== words.length) {
    throw new WatcherError('bad_input', 'give one task id before `--` and the whole command after it');
  }
}

async function hintAtTty(words: readonly string[]): Promise<void> {
  if ((await import('../../clients/wants-terminal.js')).wantsTerminal(words))
    warn(`${words[0]} gets no terminal, so you cannot talk with it; for that, use \`run --tty\``);
}

/** Standard output is the worker's, so all that we have to say goes to standard error. */
async function runInForeground({ watcher }: Invocation, request: RunRequest): Promise<void> {
  outliveOutput();
  let early: readonly string[] = [];
  const on_start = ({ warnings }: WriteReport): void => {
    early = warnings;
    warnings.forEach(warn);
  };
  const report = await watcher.run({ ...request, on_start });
  report.warnings.filter((warning) => !early.includes(warning)).forEach(warn);
  endAs(report);
}

async function superviseDetached({ watcher }: Invocation, request: RunRequest): Promise<void> {
  const { tellParent } = await import('../detach.js');
  try {
    tellParent(await watcher.run({ ...request, on_start: tellParent }));
  } catch (error) {
    if (!(error instanceof WatcherError)) throw error;
    tellParent(error);
  }
}

/** Exits as the worker did, and warns of what its exit code does not show. */
function endAs({ exit_code, cause, events, tasks: [task] }: RunReport): void {
  process.exitCode = exit_code;
  if (task && events.some(({ type }) => type === 'verdict'))
    printError(`${task.task_id}: ${verdictInWords(task)}`);
  if (cause) warn(cause);
  else if (exit_code === 0 && events.length > 0 && task && reportsFailure(task)) {
    warn(
      `${task.task_id} has failed although its command exited 0: ${failureOf(task) || 'it left a failure envelope'}`,
    );
  }
}

function describeStart({ events, tasks }: WriteReport): string[] {
  if (!events.some(({ type }) => type === 'launch')) return [];
  return tasks.map(
    (task) =>
      `started ${task.task_id} (attempt ${task.attempt}, process ${task.pid}); its output is in ${task.log_path}`,
  );
}
