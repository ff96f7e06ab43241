import type { TaskEvent } from '../ledger/events.js';
import type { Task } from '../tasks/task.js';
import { DAY_MS, hasHappened, isoTime } from '../time.js';
import type { KeyValueStore } from './key-value-store.js';
import { Table } from './key-value-store.js';

/** Runs of one agent that ended within one minute, and whose costs are all known or all unknown. */
export interface Cost {
  /** Of the latest. */
  readonly at: string;
  readonly agent?: string;
  readonly usd?: number;
  readonly runs: number;
  /** The latest of their tasks. */
  readonly ids: readonly string[];
}

const HOUR_MS = 3_600_000;
const IDS_KEPT = 5;

/** What work has cost, by the hour in which it ended. Only a budget reads it. */
export class RecentCosts {
  readonly #byHour: Table<readonly Cost[]>;

  constructor(storage: KeyValueStore) {
    this.#byHour = new Table(storage, 'costs');
  }

  /** `ended` is the open attempt that the event has ended. */
  note(event: TaskEvent, task: Task, ended: Task | undefined): void {
    const usd = event.type === 'finish' ? event.worker.usage?.cost_usd : undefined;
    if (usd !== undefined) this.#add({ ...oneRunOf(task, event.at), usd });
    if (ended && hasUnknownCost(ended)) this.#add(oneRunOf(ended, ended.attempt.endedAt ?? event.at));
  }

  /** Of the 24 hours up to then, the oldest first. An open task that has told no cost counts as unknown. */
  ofDayBefore(nowMs: number, open: Iterable<Task>): Cost[] {
    const hours = Array.from({ length: DAY_MS / HOUR_MS + 2 }, (_, index) => hourOf(nowMs) + 1 - index);
    return [
      ...hours.flatMap((hour) => this.#byHour.get(String(hour)) ?? []),
      ...[...open].filter(hasUnknownCost).map((task) => oneRunOf(task, task.worker.since)),
    ]
      .filter(({ at }) => Date.parse(at) > nowMs - DAY_MS && hasHappened(at, nowMs))
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }

  #add(cost: Cost): void {
    const hour = String(hourOf(Date.parse(cost.at)));
    const costs = this.#byHour.get(hour) ?? [];
    const index = costs.findLastIndex((each) => belongTogether(each, cost));
    const earlier = costs[index];
    this.#byHour.set(hour, earlier ? costs.with(index, joined(earlier, cost)) : [...costs, cost]);
  }
}

function hasUnknownCost({ attempt, worker }: Task): boolean {
  return attempt.usage?.cost_usd === undefined && !worker.waiting && !worker.vacancy;
}

function oneRunOf({ id, assignment }: Task, at: string): Cost {
  return { at, agent: assignment.agent, runs: 1, ids: [id] };
}

function hourOf(epochMs: number): number {
  return Math.floor(epochMs / HOUR_MS);
}

function belongTogether(a: Cost, b: Cost): boolean {
  const minuteOf = ({ at }: Cost): string => at.slice(0, 'YYYY-MM-DDThh:mm'.length);
  return a.agent === b.agent && typeof a.usd === typeof b.usd && minuteOf(a) === minuteOf(b);
}

function joined(a: Cost, b: Cost): Cost {
  return {
    at: isoTime(Math.max(Date.parse(a.at), Date.parse(b.at))),
    agent: a.agent,
    usd: a.usd === undefined ? undefined : a.usd + (b.usd ?? 0),
    runs: a.runs + b.runs,
    ids: [...a.ids, ...b.ids].slice(-IDS_KEPT),
  };
}
