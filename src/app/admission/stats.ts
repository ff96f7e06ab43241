import * as z from 'zod/mini';
import * as field from '../../domain/input/fields.js';
import { isoTime } from '../../domain/time.js';
import { withScratch } from '../../store/cache/scratch.js';
import { type Statistics, Tally } from '../../views/stats.js';
import type { Context } from '../context.js';
import { eachAttempt } from '../ledger/whole-history.js';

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
    let tally = new Tally(scratch.newStore());
    const warnings = await eachAttempt(context, {
      onAttempt(attempt) {
        if (since === null || attempt.task.dispatchedAt >= since) tally.count(attempt);
      },
      onVerdict(task, { verdict, reasons }) {
        const codes = reasons.map(({ code }) => code);
        if (verdict === 'rejected' || verdict === 'failed') tally.noteRejection(task, codes);
      },
      onRestart: () => (tally = new Tally(scratch.newStore())),
    });
    return { since, ...tally.statistics(limit), warnings };
  });
}
