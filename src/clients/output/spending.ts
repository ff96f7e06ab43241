import type { Usage } from '../../domain/ledger/events.js';
import {
  addUsage,
  FIGURES,
  type Figure,
  NOTHING_SPENT,
  type SessionTotals,
  shareOf,
} from '../../domain/tasks/usage.js';
import type { ClientSession } from '../command-line.js';

/** A session's totals from before this run. Undefined if they are not known. */
type TotalsBefore = (session: ClientSession) => Usage | undefined;

/** What one run has spent, over all the clients and sessions that it starts. A figure is whole, or it is unknown. */
export class Spending {
  readonly #totalsBefore: TotalsBefore;
  /** The latest that each session has reported in this run, by its id. */
  readonly #totals = new Map<string | undefined, Usage>();
  readonly #unknown = new Set<Figure>();
  #sum: Usage | undefined;

  constructor(totalsBefore: TotalsBefore = () => NOTHING_SPENT) {
    this.#totalsBefore = totalsBefore;
  }

  get usage(): Usage | undefined {
    const unknown = Object.fromEntries([...this.#unknown].map((figure) => [figure, undefined]));
    return this.#sum && { ...this.#sum, ...unknown };
  }

  add(usage: Usage): void {
    // A client that has no price for a model reports a cost of 0.
    if ((usage.input_tokens || usage.output_tokens) && !usage.cost_usd) this.#unknown.add('cost_usd');
    if (Object.values(usage).some((value) => value !== undefined)) this.#sum = addUsage(this.#sum, usage);
  }

  addTotals(session: ClientSession | undefined, report: SessionTotals): void {
    const { totals, own } = report;
    // Older versions give no tokens but the run's own.
    const tokens = totals.input_tokens === undefined ? own : undefined;
    // One that fails early may not have loaded its session's totals.
    if (FIGURES.every((figure) => !totals[figure])) {
      this.add({ ...totals, ...tokens });
      return;
    }
    const inThisRun = this.#totals.get(session?.id);
    const share = inThisRun
      ? shareOf({ totals }, inThisRun)
      : shareOf(report, session ? this.#totalsBefore(session) : NOTHING_SPENT);
    this.#totals.set(session?.id, totals);
    if (share) this.add({ ...share, ...tokens });
    else this.lacksSome();
  }

  /** The client has spent more than it reports. */
  lacksSome(): void {
    for (const figure of FIGURES) this.#unknown.add(figure);
  }

  totalsOf(session: ClientSession): Usage | undefined {
    return this.#totals.get(session.id) ?? this.#totalsBefore(session);
  }
}
