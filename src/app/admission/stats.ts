import * as z from 'zod/mini';
import * as field from '../../domain/input/fields.js';
import { isoTime } from '../../domain/time.js';
import { withScratch } from '../../store/cache/scratch.js';
import { type Statistics, Tally } from '../../views/stats/tally.js';
import type { Context } from '../context.js';
import { attemptsSince } from '../ledger/period.js';
import { eachAttempt } from '../ledger/whole-history.js';
import { warningsOf } from '../warnings.js';

export interface StatsOptions {
  /** Only the attempts dispatched within this duration, such as `30d`. The default is all of them. */
  since?: string;
  /** How many series are listed. The default is 100. */
  limit?: number;
}

export interface StatsReport extends Statistics {
  since: string | null;
  warnings: string[];
}

const DEFAULT_SERIES = 100;

const optionsSchema = z.strictObject({
  since: z.optional(field.positiveDuration),
  limit: z.optional(field.wholeNumber(0)),
});

export async function stats(context: Context, options: StatsOptions = {}): Promise<StatsReport> {
  const { since: periodMs, limit = DEFAULT_SERIES } = field.validate(optionsSchema, options);
  const since = periodMs === undefined ? null : isoTime(Date.now() - periodMs);
  return withScratch(async (scratch) => {
    let tally = new Tally(scratch.newStore(), since);
    if (since !== null) {
      for await (const attempt of attemptsSince(context, since)) tally.count(attempt);
      return { since, ...tally.statistics(limit), warnings: warningsOf(context) };
    }
    const warnings = await eachAttempt(context, {
      onAttempt: (attempt) => tally.count(attempt),
      onRestart: () => (tally = new Tally(scratch.newStore(), since)),
    });
    return { since, ...tally.statistics(limit), warnings };
  });
}
