import type { Admission } from './admission/answer.js';

/** Why a request failed. The command line and the library report the same codes. */
export type ErrorCode =
  | 'bad_input'
  | 'bad_config'
  | 'unknown_task'
  | 'marker_conflict'
  | 'already_closed'
  | 'already_running'
  | 'still_at_work'
  | 'needs_retry'
  | 'gate_refused'
  | 'task_changed'
  | 'other_host'
  | 'not_admitted'
  | 'store_unavailable'
  | 'git_unavailable'
  | 'newer_format'
  | 'timed_out';

/** An expected failure. Its message is one line that names the cause and the remedy. */
export class WatcherError extends Error {
  override readonly name = 'WatcherError';
  readonly code: ErrorCode;
  /** With `not_admitted`: the rules, and when to try again. */
  readonly admission: Admission | undefined;

  constructor(code: ErrorCode, message: string, admission?: Admission) {
    super(message);
    this.code = code;
    this.admission = admission;
  }

  /** By name, because each bundle has its own copy of the class. A subclass must override this. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === 'WatcherError';
  }
}

/** For what cannot happen. If it does, that is a fault in this program. */
export function assert(condition: unknown, expectation: string): asserts condition {
  if (!condition) throw new Error(`broken assumption: ${expectation}`);
}

export function hasCode(error: unknown, code: ErrorCode): error is WatcherError {
  return error instanceof WatcherError && error.code === code;
}

/** The request is sound: a reachable store, or a later release, would take it. */
export function isStoresFault(error: unknown): error is WatcherError {
  return hasCode(error, 'store_unavailable') || hasCode(error, 'newer_format');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` of a failed system call. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && 'syscall' in error && 'code' in error ? String(error.code) : undefined;
}

/** A system error without the call and the path, which the caller words better: "EACCES: permission denied". */
export function causeOf(error: unknown): string {
  return errnoOf(error) ? messageOf(error).replace(/, \w+( '.*)?$/s, '') : messageOf(error);
}
