import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import type { WriteReport } from '../tasks/write-report.js';

/** The options of `run` that `retry` repeats. One that is added here and to `limitFields` is stored with the rest. */
export interface RunLimits {
  /** A duration such as `45m`, after which the worker is ended and the task has crashed. */
  timeout?: string;
  /** The same, counted from its last output, heartbeat, commit or receipt. Waiting for an answer is not idle. */
  idle_timeout?: string;
  /** Stores the gate's verdict when the worker has ended well, and closes nothing. */
  verify?: boolean;
  /** Gives the worker this process's terminal. Its output is then not logged, and its hooks report for it. */
  tty?: boolean;
}

export const limitFields = {
  timeout: z.optional(field.positiveDuration),
  idle_timeout: z.optional(field.positiveDuration),
  verify: field.flag,
  tty: field.flag,
} satisfies Record<keyof RunLimits, unknown>;

/** The limits that a request gives, as they were typed. */
export function limitsIn(request: object): RunLimits {
  return Object.fromEntries(
    Object.entries(request).filter(
      ([name, value]) => Object.hasOwn(limitFields, name) && value !== undefined,
    ),
  );
}

export function assertCanBeMet({ tty, idle_timeout }: RunLimits): void {
  if (tty && idle_timeout)
    throw new WatcherError(
      'bad_input',
      '--idle-timeout cannot see the output of a worker under --tty: give --timeout instead',
    );
  if (!tty || process.stdin.isTTY) return;
  throw new WatcherError(
    'bad_input',
    '--tty needs a terminal: run it in one, such as a tmux window, and without --detach',
  );
}

/** The options that `run` and `retry` share, and that hold for one call only. */
export interface RunOptions {
  /** Shares this process's input and output with the worker, and forwards its signals. */
  attach?: boolean;
  /** Says that the caller has left this run in the background. Its retry is then offered with `--detach`. */
  detached?: boolean;
  /** Why it is to run although a breaker may refuse it, or an earlier worker lives. It is stored if a breaker does. */
  override?: string;
  /** Waits for the breakers instead of rejecting, and goes on after a usage limit has reset, up to three times. */
  when_admitted?: boolean;
  /** Ends the worker, or the wait for it. */
  signal?: AbortSignal;
  /** Called with a line for a person, which says how the worktree is being prepared. */
  on_notice?: (line: string) => void;
  /** Called each time that the task begins to wait. */
  on_wait?: (report: WriteReport) => void;
  /** Called once a worker runs and the ledger has its process. */
  on_start?: (report: WriteReport) => void;
}

export const runOptionFields = {
  attach: field.flag,
  detached: field.flag,
  override: field.note,
  when_admitted: field.flag,
  signal: field.abortSignal,
  on_notice: field.listener<string>(),
  on_wait: field.listener<WriteReport>(),
  on_start: field.listener<WriteReport>(),
} satisfies Record<keyof RunOptions, unknown>;

/** The argument that stands for the prompt of a list's line. */
export const PROMPT = '{prompt}';

export function withPrompt(command: readonly string[], prompt: string | undefined): string[] {
  return command.map((word) => (word === PROMPT ? (prompt ?? word) : word));
}
