import type { Clock } from '../domain/run/reset-time.js';

/** The zone is looked up only when it is asked for, because `Intl` is slow to start. */
export function localClock(now: string): Clock {
  return {
    nowMs: Date.parse(now),
    get timeZone() {
      return new Intl.DateTimeFormat().resolvedOptions().timeZone;
    },
  };
}
