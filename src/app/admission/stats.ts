import * as z from 'zod/mini';
import * as field from '../../domain/input/fields.js';
import { seriesTitleOf } from '../../domain/tasks/series.js';
import { isoTime } from '../../domain/time.js';
import { type Statistics, Tally } from '../../views/stats/tally.js';
import type { Context } from '../context.js';
import { attemptsSince, tasksStartedAt } from '../ledger/period.js';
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
  const tally = new Tally(since);
  for await (const attempt of attemptsSince(context, since ?? '')) tally.count(attempt);
  const tallied = tally.statistics(limit);
  const latest = await tasksStartedAt(
    context,
    tallied.series.map(({ lastSeq }) => lastSeq),
  );
  const series = tallied.series.flatMap(({ lastSeq, figures }) => {
    const task = latest.get(lastSeq);
    return task ? { series: task.series, title: seriesTitleOf(task) ?? null, ...figures } : [];
  });
  return { since, ...tallied, series, warnings: warningsOf(context) };
}
