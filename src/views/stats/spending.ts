import { dollars } from '../../domain/tasks/usage.js';
import { plural } from '../text.js';
import type { Figures } from './figures.js';

// An unknown cost is never shown as 0, and a sum that lacks attempts says so.

/** "$4.20", or "$4.20+" if some attempts gave none. */
export function costCell({ cost_usd, attempts_without_cost }: Figures): string {
  return cost_usd === null ? '' : dollars(cost_usd) + (attempts_without_cost > 0 ? '+' : '');
}

export function tokensCell({ input_tokens, output_tokens, attempts_without_tokens }: Figures): string {
  if (input_tokens === null && output_tokens === null) return '';
  return roughly((input_tokens ?? 0) + (output_tokens ?? 0)) + (attempts_without_tokens > 0 ? '+' : '');
}

/** "Cost: $4.20, and unknown for 3 attempts. Tokens: 1.2M in, 80k out." */
export function spendingOf(figures: Figures): string {
  const { cost_usd, input_tokens, output_tokens } = figures;
  const lacking = (count: number): string =>
    count > 0 ? `, and unknown for ${plural(count, 'attempt')}` : '';
  const cost = cost_usd === null ? 'unknown' : dollars(cost_usd) + lacking(figures.attempts_without_cost);
  const tokens = [
    input_tokens !== null && `${roughly(input_tokens)} in`,
    output_tokens !== null && `${roughly(output_tokens)} out`,
  ].filter(Boolean);
  if (tokens.length === 0) return `Cost: ${cost}.`;
  return `Cost: ${cost}. Tokens: ${tokens.join(', ')}${lacking(figures.attempts_without_tokens)}.`;
}

function roughly(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1_000_000).toFixed(1)}M`;
}
