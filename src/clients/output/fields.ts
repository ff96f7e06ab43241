import type { Usage } from '../../domain/ledger/events.js';

// Clients change their output from one version to the next, so a field of the wrong type is a missing one.

export type Fields = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function integer(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? Number(value) : undefined;
}

/** The sum of those that are amounts, if any is. */
export function total(...values: unknown[]): number | undefined {
  const amounts = values
    .filter((value) => typeof value === 'number')
    .filter((value) => value >= 0 && value <= Number.MAX_SAFE_INTEGER);
  return amounts.length > 0 ? amounts.reduce((sum, amount) => sum + amount) : undefined;
}

export function tokensIn(usage: Fields): Usage {
  return { input_tokens: total(usage.input_tokens), output_tokens: total(usage.output_tokens) };
}

/** A message's content, which is a string or a list of blocks. */
export function contentText(content: unknown): string {
  const blocks = list(content).map(fields);
  return text(content) ?? blocks.flatMap((block) => text(block.text) ?? []).join('\n');
}

export function isOneOf(value: unknown, ...names: string[]): boolean {
  return names.some((name) => name === value);
}

/** The number that the pattern's first group finds. */
export function numberIn(output: string, pattern: RegExp): number | undefined {
  return integer(Number(output.match(pattern)?.[1]));
}
