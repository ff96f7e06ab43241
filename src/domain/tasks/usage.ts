import type { Usage } from '../ledger/events.js';

export const FIGURES = ['cost_usd', 'input_tokens', 'output_tokens'] as const;
export type Figure = (typeof FIGURES)[number];

export const NOTHING_SPENT: Usage = { cost_usd: 0, input_tokens: 0, output_tokens: 0 };

/** What a client reports of its whole session, the earlier runs included. */
export interface SessionTotals {
  readonly totals: Usage;
  /** The tokens that it says are this run's. They may lack those of subagents. */
  readonly own?: Usage;
  /** The model has answered in this run, so the totals must have grown. */
  readonly hasWorked?: boolean;
}

/** A figure that neither gives stays unknown. The model is the latest. */
export function addUsage(earlier: Usage | undefined, later: Usage | undefined): Usage | undefined {
  if (!earlier || !later) return earlier ?? later;
  const sum = eachFigure((figure) => {
    const [a, b] = [earlier[figure], later[figure]];
    return a === undefined || b === undefined ? (a ?? b) : rounded(a + b);
  });
  return { ...sum, model: later.model ?? earlier.model };
}

/**
 * One run's share of its session's totals, given what those were before it. Older versions of a client count each run
 * from zero, which shows in totals that have no room for the earlier ones. Undefined if the share cannot be known.
 */
export function shareOf(
  { totals, own, hasWorked }: SessionTotals,
  before: Usage | undefined,
): Usage | undefined {
  if (!before) return own?.input_tokens && own.input_tokens === totals.input_tokens ? totals : undefined;
  const growth = eachFigure((figure) => {
    const [now, then] = [totals[figure], before[figure]];
    return now === undefined || then === undefined ? undefined : rounded(now - then);
  });
  const hasRoom = FIGURES.every(
    (figure) => (growth[figure] ?? Number.POSITIVE_INFINITY) >= (own?.[figure] ?? 0),
  );
  const hasGrown = FIGURES.some((figure) => growth[figure]);
  return hasRoom && (hasGrown || !hasWorked) ? growth : totals;
}

function eachFigure(amountOf: (figure: Figure) => number | undefined): Usage {
  return Object.fromEntries(FIGURES.map((figure) => [figure, amountOf(figure)]));
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** Or 0.1 and 0.2 dollars would make 0.30000000000000004. */
export function rounded(amount: number): number {
  return Number(amount.toFixed(10));
}
