import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';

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
