import type { StatsReport } from '../../index.js';
import { type Figures, SMALL_SAMPLE } from '../../views/stats/figures.js';
import { costCell, spendingOf, tokensCell } from '../../views/stats/spending.js';
import { oneLine, plural, shorten, span } from '../../views/text.js';
import { type Column, table, wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';

const REASONS_NAMED = 3;

export function statsText(
  { total, agents, series, series_omitted, since }: StatsReport,
  screen: Screen,
): string[] {
  if (total.attempts === 0)
    return [since === null ? 'No attempt has been recorded.' : 'No attempt in that time.'];
  const tableOf = <Row extends Figures>(
    heading: string,
    rows: Row[],
    nameOf: (row: Row) => string,
  ): string[] => (rows.length === 0 ? [] : [...table(columns(heading, nameOf), rows, screen), '']);
  const notes = [
    `${plural(total.attempts, 'attempt')}: ${listed(total.outcomes)}.`,
    spendingOf(total),
    series_omitted > 0 && `${series_omitted} more series, with fewer failures, are not shown; see --limit.`,
    [...agents, ...series].some((row) => row.small_sample && row.sample_size > 0) &&
      `* A small sample: fewer than ${SMALL_SAMPLE} successes and failures.`,
  ];
  return [
    ...tableOf('AGENT', agents, (row) => row.agent ?? '(none)'),
    ...tableOf('SERIES', series, (row) => row.title ?? row.series),
    ...notes.flatMap((note) => (note ? wrap(note, screen) : [])),
  ];
}

function columns<Row extends Figures>(heading: string, nameOf: (row: Row) => string): Column<Row>[] {
  return [
    { heading, text: (row) => shorten(oneLine(nameOf(row)), 32), shrinksTo: 12 },
    { heading: 'TRIES', text: ({ attempts }) => String(attempts) },
    { heading: 'FAILED', text: failureRate },
    { heading: 'COST', text: costCell },
    { heading: 'TOKENS', text: tokensCell, shrinksTo: 7 },
    { heading: 'CHECKED', text: ({ checked_share }) => percent(checked_share), shrinksTo: 7 },
    {
      heading: 'TO CLOSE',
      text: ({ result_to_close: wait }) => (wait ? span(wait.median_ms) : ''),
      shrinksTo: 8,
    },
    { heading: 'OUTCOMES', text: ({ outcomes }) => listed(outcomes), shrinksTo: 16 },
    {
      heading: 'REJECTED FOR',
      text: (row) => oneLine(listed(row.rejection_reasons, REASONS_NAMED)),
      shrinksTo: 16,
    },
  ];
}

function failureRate({ failure_rate, sample_size, small_sample }: Figures): string {
  return failure_rate === null ? '' : `${percent(failure_rate)} of ${sample_size}${small_sample ? '*' : ''}`;
}

function percent(share: number | null): string {
  return share === null ? '' : `${Math.round(share * 100)}%`;
}

function listed(counts: Partial<Record<string, number>>, limit?: number): string {
  return Object.entries(counts)
    .slice(0, limit)
    .map(([name, count]) => `${count} ${name}`)
    .join(', ');
}
