import { join } from 'node:path';
import { settingsOf } from '../../domain/config/repo-settings.js';
import { failingLines } from '../../domain/gate/failing-lines.js';
import type { CheckCommand, CheckRun } from '../../domain/ledger/events.js';
import type { CheckPlace } from '../../domain/ledger/vocabulary.js';
import { lastWords } from '../../domain/run/run-ending.js';
import { countSkipped, countTests, failingTests } from '../../domain/testing/tally.js';
import { BoundedLog } from '../../system/files/bounded-log.js';
import { ownCodeEnv } from '../../system/folder/own-code.js';
import { Git } from '../../system/git/git.js';
import { platform, USE_WSL } from '../../system/platform.js';
import { identifyProcess } from '../../system/processes/process.js';
import { ProcessTree } from '../../system/processes/process-tree.js';
import { runWorker } from '../../system/processes/worker.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Context } from '../context.js';
import { withCheckFolder } from '../folder/check-folder.js';
import { folderEnv } from '../folder/environment.js';
import { INSIDE_CHECK, type TurnOptions, withTurn } from './turn.js';

const TAIL_CHARS = 12_000;

/** How one command went, and the end of what it printed. */
export type Outcome = Omit<CheckRun, 'place'> & { readonly output: string };

export interface CheckJob {
  /** The main checkout. */
  readonly repo: string | undefined;
  /** The task whose check log gets the output. */
  readonly task_id: string;
  /** Those that this host vouches for. They run in order, up to the first that fails. */
  readonly commands: readonly CheckCommand[];
}

export interface CheckOptions {
  readonly signal?: AbortSignal;
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** What the log calls this run. */
  readonly label?: string;
  /** Every command runs, although one has failed. */
  readonly goesOn?: boolean;
  /** What a command leaves running is left alone. Otherwise it is ended, or its server might answer the next check. */
  readonly mayLeaveProcesses?: boolean;
  readonly onSpawn?: (pid: number) => void;
  /** Adds to a check folder, once that is set up. */
  readonly furnish?: (folder: string) => void;
}

/** Waits for its turn, and runs the commands on one commit in a check folder. It passed if every outcome did. */
export function checkCommit(
  context: Context,
  job: CheckJob & { repo: string; commit: string },
  options: CheckOptions & TurnOptions = {},
): Promise<Outcome[]> {
  return withTurn(context, job.repo, options, () => runOnCommit(context, job, options));
}

/** For a caller that has its turn. A set-up that fails is a check that fails. */
export function runOnCommit(
  context: Context,
  job: CheckJob & { repo: string; commit: string },
  options: CheckOptions,
): Promise<Outcome[]> {
  const ownCodeIn = ownCodeEnv(new Git(job.repo), job.commit);
  const envIn = (folder: string): CheckOptions['env'] => ({ ...options.env, ...ownCodeIn(folder) });
  const warn = (warning: string): void => void logOf(context, job, warning);
  return withCheckFolder(context, job, { signal: options.signal, envIn, warn }, async (lent) => {
    const { folder, failure, noteProcess } = lent;
    if (failure) {
      const { command, detail, log } = failure;
      logOf(context, job, `the set-up \`${command}\` ${detail}; its output is in ${log}`);
      const setUp = { command, folder: '', source: 'setup' } as const;
      return [{ ...setUp, result: 'failed', detail, failing_tests: [], output: detail }];
    }
    options.furnish?.(folder);
    const env = { ...envIn(folder), ...lent.env };
    return runInFolder(context, job, folder, { ...options, env, onSpawn: noteProcess });
  });
}

export async function runInFolder(
  context: Context,
  job: CheckJob,
  top: string,
  options: CheckOptions,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const command of job.commands) {
    const outcome = await runCommand(context, job, command, top, options);
    outcomes.push(outcome);
    if (outcome.result !== 'passed' && !options.goesOn) break;
  }
  return outcomes;
}

async function runCommand(
  context: Context,
  job: CheckJob,
  check: CheckCommand,
  top: string,
  { signal, env, label = 'the check', mayLeaveProcesses, onSpawn }: CheckOptions,
): Promise<Outcome> {
  const { root, config } = context.workspace;
  const cwd = join(top, check.folder);
  const log = logOf(context, job, `${label} started at ${context.env.now()} in ${cwd}`);
  const { stop, end: release } = context.lifetimes.begin(signal);
  let printed = '';
  let processes: ProcessTree | undefined;
  try {
    const end = await runWorker({
      command: ['sh', '-c', check.command],
      cwd,
      env: {
        WATCHER_TASK_ID: job.task_id,
        WATCHER_WORKSPACE: root,
        ...(await folderEnv(top)),
        [INSIDE_CHECK]: job.task_id,
        ...env,
      },
      attach: false,
      timeoutMs: settingsOf(config, job.repo).gate.check_timeout,
      stop,
      onOutput: (chunk) => log.write(chunk),
      onSpawn: async (pid) => {
        onSpawn?.(pid);
        if (!mayLeaveProcesses) processes = new ProcessTree({ worker: identifyProcess(pid) });
      },
      onEnd: async ({ stdout, stderr }) => {
        printed = `${stdout}\n${stderr}`;
        if (processes?.leftAtExit().length) await processes.end();
      },
    });
    // A check that we cut short says nothing about the work.
    stop.throwIfAborted();
    if (end.kind === 'not_started') {
      const detail = platform().isUnix ? end.cause : `${end.cause}; ${USE_WSL}`;
      return { ...check, result: 'not_run', detail, failing_tests: [], output: '' };
    }
    // The folder's name differs from run to run, and is gone when these lines are read.
    const output = printed.replaceAll(`${top}/`, '');
    const hasPassed = end.kind === 'exited' && end.exitCode === 0;
    const isLate = end.kind === 'interrupted' && end.by === 'timeout';
    const how = end.kind === 'exited' ? `gave exit ${end.exitCode}` : end.cause;
    const lines = hasPassed ? lastWords(output) : failingLines(output);
    return {
      ...check,
      result: hasPassed ? 'passed' : isLate ? 'timed_out' : 'failed',
      detail: lines ? `${how}: ${lines}` : how,
      tests: countTests(printed),
      skipped: countSkipped(printed) || undefined,
      failing_tests: hasPassed ? [] : failingTests(output),
      output: output.trim().slice(-TAIL_CHARS),
    };
  } finally {
    log.end();
    release();
  }
}

/** The task's check log, with a line of ours added. */
function logOf({ workspace }: Context, { task_id }: CheckJob, line: string): BoundedLog {
  const log = new BoundedLog(logPathsOf(workspace, task_id).check);
  log.write(`[watcher: ${line}]\n`);
  // So that the log's folder is there before the output comes.
  log.end();
  return log;
}

/** As the ledger keeps them. */
export function runsAt(place: CheckPlace, outcomes: readonly Outcome[]): CheckRun[] {
  return outcomes.map(({ output: _, ...outcome }) => ({ place, ...outcome }));
}
