import { nameKey } from '../../domain/input/names.js';
import { BREAKER_RULES } from '../../domain/ledger/vocabulary.js';
import { DAY_MS } from '../../domain/time.js';
import type { StatusReport } from '../../index.js';
import { RESULTS } from '../../views/attempt-summary.js';
import { GROUPS } from '../../views/groups.js';
import type { Figures } from '../../views/stats/figures.js';
import type { Statistics } from '../../views/stats/tally.js';
import { groupedByName } from './matching.js';
import type { Recent } from './recent.js';
import { name } from './task-row.js';

export const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

interface Metric {
  readonly help: string;
  readonly samples: readonly Sample[];
}

interface Period extends Pick<Statistics, 'agents'> {
  readonly period: string;
}

const OPEN_GROUPS = GROUPS.filter((group) => group !== 'closed');
export const PERIODS_MS = { '1h': 3_600_000, '24h': DAY_MS };
/** Agents' names are free text, and each label value is a time series that Prometheus has to keep. */
const MOST_AGENTS = 50;

/** In Prometheus' text format. No label names a task or a series, which is often one task. */
export function metrics(
  { tasks, counts, unmerged, overdue, holds, warnings }: StatusReport,
  recent: Recent,
  periods: readonly Period[],
  nowMs: number,
): string {
  const oldestMs = (group: string): number =>
    tasks.reduce(
      (ms, task) => (task.group === group ? Math.min(ms, Date.parse(task.dispatched_at)) : ms),
      nowMs,
    );
  const endedWithin = (periodMs: number, result: string): number =>
    recent.endings.filter((attempt) => attempt.result === result && attempt.endMs > nowMs - periodMs).length;

  const all: Record<string, Metric> = {
    open_tasks: {
      help: 'Open tasks, by their group in the briefing.',
      samples: OPEN_GROUPS.map((group) => [{ group }, counts[group]]),
    },
    oldest_open_task_age_seconds: {
      help: 'Time since the dispatch of the oldest open task of a group, or 0 if it has none.',
      samples: OPEN_GROUPS.map((group) => [{ group }, Math.floor((nowMs - oldestMs(group)) / 1000)]),
    },
    tasks_needing_adjudication: {
      help: 'Open tasks that are ready, crashed, stalled, or marked both done and failed.',
      samples: [[{}, counts.needs_adjudication]],
    },
    unmerged_tasks: {
      help: 'Accepted branch tasks whose commits are not in their bases.',
      samples: [[{}, unmerged.length]],
    },
    overdue_routines: {
      help: 'Routines that have not been dispatched in their time.',
      samples: [[{}, overdue.length]],
    },
    agent_open_tasks: {
      help: `Open tasks of the ${MOST_AGENTS} agents that have the most.`,
      samples: byAgent(tasks),
    },
    holds: {
      help: 'Agents and series that the breakers refuse, by rule.',
      samples: BREAKER_RULES.map((rule) => [{ rule }, holds.filter((hold) => hold.rule === rule).length]),
    },
    agent_holds: {
      help: 'Breakers that refuse an agent.',
      samples: byAgent(holds.filter(({ agent }) => agent !== null)),
    },
    ended_attempts: {
      help: 'Attempts that were closed or retried within the period, among the latest events.',
      samples: Object.entries(PERIODS_MS).flatMap(([period, periodMs]) =>
        RESULTS.map((result): Sample => [{ period, result }, endedWithin(periodMs, result)]),
      ),
    },
    cost_usd: {
      help: 'What the attempts dispatched within the period cost, as their clients reported it.',
      samples: spent(periods, ({ cost_usd }) => cost_usd),
    },
    attempts_without_cost: {
      help: 'Attempts dispatched within the period whose cost is not known.',
      samples: spent(periods, ({ attempts_without_cost }) => attempts_without_cost),
    },
    tokens: {
      help: 'Tokens of the attempts dispatched within the period, as their clients reported them.',
      samples: [
        ...spent(periods, ({ input_tokens }) => input_tokens, { direction: 'input' }),
        ...spent(periods, ({ output_tokens }) => output_tokens, { direction: 'output' }),
      ],
    },
    attempts_without_tokens: {
      help: 'Attempts dispatched within the period whose tokens are not known.',
      samples: spent(periods, ({ attempts_without_tokens }) => attempts_without_tokens),
    },
    warnings: {
      help: 'Warnings about the ledger and the config, such as damaged lines.',
      samples: [[{}, warnings.length]],
    },
    events_total: { help: 'Events in the ledger.', samples: [[{}, recent.headSeq]] },
  };
  return Object.entries(all)
    .flatMap(([suffix, metric]) => linesOf(`watcher_${suffix}`, metric))
    .join('');
}

/** In lower case, so that a time series does not depend on which of an agent's tasks comes first. */
function byAgent(items: readonly { agent: string | null }[]): Sample[] {
  return groupedByName(items, ({ agent }) => name(agent))
    .slice(0, MOST_AGENTS)
    .map((group) => [{ agent: nameKey(group.name) }, group.items.length]);
}

/** Of the agents that have the most. What is not known has no sample, so that it does not pass for 0. */
function spent(
  periods: readonly Period[],
  amountOf: (figures: Figures) => number | null,
  labels: Sample[0] = {},
): Sample[] {
  return periods.flatMap(({ period, agents }) =>
    groupedByName(
      agents.filter((figures) => amountOf(figures) !== null),
      ({ agent }) => name(agent),
    )
      .map(
        (group): Sample => [
          { period, agent: nameKey(group.name), ...labels },
          group.items.reduce((sum, figures) => sum + (amountOf(figures) ?? 0), 0),
        ],
      )
      .sort(([, a], [, b]) => b - a)
      .slice(0, MOST_AGENTS),
  );
}

function linesOf(metric: string, { help, samples }: Metric): string[] {
  const labelled = (labels: Sample[0]): string => {
    const pairs = Object.entries(labels).map(
      ([label, value]) => `${label}="${value.replace(/["\\]/g, '\\$&')}"`,
    );
    return pairs.length === 0 ? metric : `${metric}{${pairs.join(',')}}`;
  };
  return [
    `# HELP ${metric} ${help}\n`,
    `# TYPE ${metric} ${metric.endsWith('_total') ? 'counter' : 'gauge'}\n`,
    ...samples.map(([labels, value]) => `${labelled(labels)} ${value}\n`),
  ];
}
