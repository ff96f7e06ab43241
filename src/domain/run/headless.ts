import * as z from 'zod/mini';
import type { FailureKind } from '../ledger/events.js';
import { kindOfApiError } from './failure.js';

// The JSON that agent clients print when they run without a terminal. It is known by its shape, not by the
// command's name, so a wrapper script makes no difference. All three can exit 0 having done nothing.

export interface HeadlessOutcome {
  readonly message?: string;
  readonly error?: { readonly reason: string; readonly kind?: FailureKind };
}

const optionalText = z.nullish(z.string());
const apiError = z.object({ message: optionalText, type: optionalText, code: z.optional(z.unknown()) });

const claudeResult = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  result: optionalText,
  subtype: optionalText,
  num_turns: z.nullish(z.number()),
  errors: z.nullish(z.array(z.unknown())),
  api_error_status: z.optional(z.unknown()),
  api_error_type: optionalText,
  prompt_ending: z.nullish(z.object({ kind: optionalText })),
});

const codexMessage = z.object({
  type: z.literal('item.completed'),
  item: z.object({ type: z.literal('agent_message'), text: z.string() }),
});
const codexEnd = z.object({
  type: z.enum(['turn.completed', 'turn.failed']),
  error: z.nullish(apiError),
  usage: z.nullish(z.object({ input_tokens: z.nullish(z.number()) })),
});

const geminiOutput = z
  .object({
    session_id: optionalText,
    stats: z.optional(z.unknown()),
    response: optionalText,
    error: z.nullish(apiError),
    warnings: z.nullish(z.array(z.unknown())),
  })
  .check(
    z.refine((output) =>
      Boolean(output.session_id || (output.stats && (output.response || output.error || output.warnings))),
    ),
  )
  .check(z.refine((output) => typeof output.response === 'string' || Boolean(output.error)));

/** Undefined if the output is not an agent client's. */
export function readHeadlessOutput(stdout: string, stderr: string): HeadlessOutcome | undefined {
  const values = jsonValuesIn(stdout);
  // Gemini prints its error at the end of the error output.
  return fromClaude(values) ?? fromCodex(values) ?? fromGemini(values) ?? fromGemini(jsonValuesIn(stderr));
}

function fromClaude(values: readonly unknown[]): HeadlessOutcome | undefined {
  const output = lastOf(claudeResult, values);
  if (!output) return undefined;
  const text = output.result || output.errors?.join('; ') || output.subtype;
  // `subtype` says "success" even for an API error.
  if (output.is_error) return failed('Claude Code', text, [output.api_error_status, output.api_error_type]);
  const wasBlocked = output.prompt_ending
    ? output.prompt_ending.kind === 'blocked_by_hook'
    : output.num_turns === 0 && !output.result;
  return wasBlocked ? blocked('Claude Code', output.result) : { message: output.result ?? undefined };
}

/** Items of the type `error` are often only warnings, so just the end of the turn counts. */
function fromCodex(values: readonly unknown[]): HeadlessOutcome | undefined {
  const end = lastOf(codexEnd, values);
  if (!end) return undefined;
  if (end.type === 'turn.failed') return failed('Codex', end.error?.message, [end.error?.code]);
  const message = lastOf(codexMessage, values)?.item.text;
  return message === undefined && !end.usage?.input_tokens ? blocked('Codex') : { message };
}

function fromGemini(values: readonly unknown[]): HeadlessOutcome | undefined {
  const output = lastOf(geminiOutput, values);
  if (!output) return undefined;
  if (output.error) return failed('Gemini CLI', output.error.message, [output.error.code, output.error.type]);
  if (output.response?.trim()) return { message: output.response };
  return output.warnings?.length
    ? blocked('Gemini CLI', output.warnings.join('; '))
    : failed('Gemini CLI', 'it gave no answer', []);
}

function failed(client: string, text: string | null | undefined, codes: readonly unknown[]): HeadlessOutcome {
  return {
    error: {
      reason: `${client} failed: ${text || 'it gave no reason'}`,
      kind: kindOfApiError([text, ...codes].join(' ')),
    },
  };
}

function blocked(client: string, detail?: string | null): HeadlessOutcome {
  return {
    error: { reason: `${client} never ran the prompt, which was blocked${detail ? `: ${detail}` : ''}` },
  };
}

function lastOf<Value>(schema: z.ZodMiniType<Value>, values: readonly unknown[]): Value | undefined {
  return schema.safeParse(values.findLast((value) => schema.safeParse(value).success)).data;
}

/** Whole lines of JSON, and the last indented object, among whatever else was printed. A list gives its items. */
function jsonValuesIn(output: string): unknown[] {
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
