import type { Usage } from '../ledger/events.js';

/** A figure that neither gives stays unknown. The model is the latest. */
export function addUsage(earlier: Usage | undefined, later: Usage | undefined): Usage | undefined {
  if (!earlier || !later) return earlier ?? later;
  return {
    cost_usd: sum(earlier.cost_usd, later.cost_usd),
    input_tokens: sum(earlier.input_tokens, later.input_tokens),
    output_tokens: sum(earlier.output_tokens, later.output_tokens),
    model: later.model ?? earlier.model,
  };
}

/** Rounded, or 0.1 and 0.2 dollars would make 0.30000000000000004. */
function sum(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Number((a + b).toPrecision(15));
}
