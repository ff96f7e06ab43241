import type { BreakerRule } from '../ledger/vocabulary.js';

/** The circuit breakers' answer to a request to dispatch. */
export interface Admission {
  admitted: boolean;
  series: string | null;
  /** It is a trial run after a hold, and other dispatches wait for its end. */
  probe: boolean;
  /** When to ask again. Null if it is admitted. */
  retry_at: string | null;
  /** An agent that the config allows instead, and that would be admitted. */
  fallback_agent: string | null;
  blocks: Hold[];
}

/** A breaker that refuses dispatches. */
export interface Hold {
  rule: BreakerRule;
  /** At most one of `agent` and `series` is set. With neither, it holds all work. */
  agent: string | null;
  series: string | null;
  /** A readable name, from the series' last title, if the series' key was made from titles. */
  title: string | null;
  /** `usage_limit` or `auth`, if one such failure is what holds the agent. */
  cause: string | null;
  message: string;
  /** The latest of the tasks that tripped it; for `max_running`, of those that are running; for `max_cost`, of those that spent it. */
  task_ids: string[];
  /** When to ask again. A success, a probe's end or new data can release it sooner.
   * Nobody knows when a running task will end, so for `max_running` it is simply soon. */
  retry_at: string;
  /** The trial run whose end other dispatches wait for. Null until one starts. */
  probe_task_id: string | null;
  diagnosis_task_id: string | null;
}
