import type { ErrorCode } from '../index.js';

export const EXIT_NO = 1;
/** A fault in this program: EX_SOFTWARE of sysexits.h, so that it cannot pass for an answer. */
export const EXIT_INTERNAL = 70;

export const EXIT_CODES: Record<ErrorCode, number> = {
  bad_input: 2,
  bad_config: 2,
  unknown_task: 2,
  marker_conflict: 3,
  already_closed: 3,
  already_running: 3,
  still_at_work: 3,
  needs_retry: 3,
  gate_refused: 3,
  task_changed: 3,
  other_host: 3,
  not_admitted: 3,
  store_unavailable: 4,
  git_unavailable: 4,
  newer_format: 4,
  timed_out: 124,
};
