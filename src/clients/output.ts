import * as z from 'zod/mini';
import { type HeadlessOutcome, kindOfApiError } from '../domain/run/run-ending.js';

// Helpers for reading the JSON of a headless run. The exit code is not enough: a client can exit 0 having done nothing.

/** The JSON values in each stream. */
export type JsonOutput = Record<'stdout' | 'stderr', readonly unknown[]>;

export const maybeText = z.nullish(z.string());
export const apiError = z.object({ message: maybeText, type: maybeText, code: z.optional(z.unknown()) });

export function failed(title: string, text?: string | null, codes: readonly unknown[] = []): HeadlessOutcome {
  const kind = kindOfApiError([text, ...codes].join(' '));
  return { error: { reason: `${title} failed: ${text || 'it gave no reason'}`, kind } };
}

export function blocked(title: string, detail?: string | null): HeadlessOutcome {
  return {
    error: { reason: `${title} never ran the prompt, which was blocked${detail ? `: ${detail}` : ''}` },
  };
}

export function lastOf<Value>(schema: z.ZodMiniType<Value>, values: readonly unknown[]): Value | undefined {
  return schema.safeParse(values.findLast((value) => schema.safeParse(value).success)).data;
}

/** Whole lines of JSON, and the last indented object, among whatever else was printed. A list gives its items. */
export function jsonValuesIn(output: string): unknown[] {
  const lines = output.split(/\r?\n/);
  const indented = lines.slice(lines.lastIndexOf('{'), lines.lastIndexOf('}') + 1).join('\n');
  return [...lines, indented].flatMap((text) => {
    try {
      return /^\s*(\{\s*"|\[\{")/.test(text) ? JSON.parse(text) : [];
    } catch {
      return [];
    }
  });
}
