import * as field from '../../domain/input/fields.js';
import type { WriteReport } from '../tasks/write-report.js';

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
  on_wait: field.listener<WriteReport>(),
  on_start: field.listener<WriteReport>(),
} satisfies Record<keyof RunOptions, unknown>;
