import { nameKey } from '../../domain/input/names.js';
import type { AttemptSummary, PeriodReport, Result } from '../../views/attempt-summary.js';
import type { Figures } from '../../views/stats/figures.js';
import { type Filters, RANGES, type Range } from './filters.js';
import { groupedByName, namesIn } from './matching.js';
import { type Period, partOf, type Timeline, timeline } from './timeline.js';

export interface ActivityQuery extends Pick<Filters, 'agent' | 'range'> {
  readonly nowMs: number;
  /** How far the reader's clock is ahead of UTC, so that columns begin at the reader's midnight. */
  readonly zoneOffsetMs: number;
}

export interface Column extends Record<Result, number> {
  readonly startMs: number;
}

/** An agent's figures, as `stats` gives them, and its attempts. */
export interface Lane extends Figures {
  /** Empty for the attempts whose agent is not known. */
  readonly agent: string;
  /** Only for the first agents. The others have theirs when they are chosen. */
  readonly timeline: Timeline | null;
}

/** The charts of the front page. They have the attempts that were dispatched in the period. */
export interface Activity extends Period {
  readonly range: Range;
  /** Of all agents, or of the chosen one. */
  readonly total: Figures | null;
  /** Those with the most failures first. */
  readonly lanes: Lane[];
  readonly omittedLanes: number;
  readonly outcomes: Column[];
  readonly agents: string[];
}

const MOST = { lanes: 200, timelines: 12 };

export function activity(report: PeriodReport, query: ActivityQuery): Activity {
  const period = periodOf(query);
  const isChosen = ({ agent }: { agent: string | null }): boolean =>
    query.agent === '' || nameKey(agent ?? '') === nameKey(query.agent);
  const agents = report.agents.filter(isChosen);
  const chosen = report.attempts.filter(isChosen);
  const byAgent = new Map(
    groupedByName(chosen, ({ agent }) => agent).map((each) => [nameKey(each.name), each.items]),
  );
  const lanes = agents.slice(0, MOST.lanes).map((figures, rank) => {
    const agent = figures.agent ?? '';
    const drawn = rank < MOST.timelines ? timeline(byAgent.get(nameKey(agent)) ?? [], period) : null;
    return { ...figures, agent, timeline: drawn };
  });
  return {
    ...period,
    range: query.range,
    total: query.agent === '' ? report.total : (agents[0] ?? null),
    lanes,
    omittedLanes: agents.length - lanes.length,
    outcomes: outcomes(chosen, period, query.range),
    agents: namesIn(report.agents, ({ agent }) => agent),
  };
}

/** In whole columns, so the answer stays the same until something happens. The first and the last are not full. */
function periodOf({ range, nowMs, zoneOffsetMs }: ActivityQuery): Period {
  const { columns, columnMs } = RANGES[range];
  const toMs = (Math.floor((nowMs + zoneOffsetMs) / columnMs) + 1) * columnMs - zoneOffsetMs;
  return { fromMs: toMs - (columns + 1) * columnMs, toMs };
}

function outcomes(attempts: readonly AttemptSummary[], period: Period, range: Range): Column[] {
  const { columnMs } = RANGES[range];
  const columns = Array.from({ length: (period.toMs - period.fromMs) / columnMs }, (_, index) => ({
    startMs: period.fromMs + index * columnMs,
    succeeded: 0,
    failed: 0,
    other: 0,
  }));
  for (const { startMs, result } of attempts) {
    const column = columns[partOf(startMs, period, columns.length)];
    if (column) column[result] += 1;
  }
  return columns;
}
