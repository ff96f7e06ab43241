import type { BreakerRule } from '../ledger/vocabulary.js';

export interface Admission {
  admitted: boolean;
  series: string | null;
  /** It is let in to find out whether the summary is over, and the others wait for its end. */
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
  /** Exactly one of `agent` and `series` is set. */
  agent: string | null;
  series: string | null;
  /** That of the series' last task, if the series is known by its titles. */
  title: string | null;
  message: string;
  /** The latest of the tasks that tripped it. */
  task_ids: string[];
  /** When to ask again. A success, a probe's end or new data can release it sooner. */
  retry_at: string;
  /** The probe whose end the others wait for. Null during the wait. */
  probe_task_id: string | null;
  diagnosis_task_id: string | null;
}
