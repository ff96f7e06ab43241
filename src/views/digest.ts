import type { Refusal } from '../domain/admission/refusals.js';
import type { Statistics } from './stats/tally.js';
import type { TaskStatus } from './task-status.js';

/** What `status` adds for a period. `total` and `agents` are those of `stats` for it. */
export interface Digest extends Pick<Statistics, 'total' | 'agents'> {
  since: string;
  /** The attempts that ended in the period and were followed by another, the latest first. */
  earlier_attempts: EarlierAttempt[];
  /** The dispatches that the breakers refused on this host, the latest first. */
  refused: RefusedDispatch[];
}

/** A task as it was in that attempt. `close_status` is null if the next one began with no close. */
export interface EarlierAttempt extends TaskStatus {
  /** As the breakers count it. */
  failed: boolean;
}

export interface RefusedDispatch extends Refusal {
  admitted_later: boolean;
}
