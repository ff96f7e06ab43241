import type { Usage } from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import type { ClientError } from '../../domain/run/client-errors.js';
import { epochMsOf } from '../../domain/time.js';
import {
  contentText,
  type Fields,
  fields,
  integer,
  isObject,
  isOneOf,
  list,
  numberIn,
  text,
  tokensIn,
  total,
} from './fields.js';
import type { Transcript } from './transcript.js';
import { type ToolNames, type ToolResult, toolCall } from './transcript.js';

// The output of Claude Code, which Qwen Code has adopted: a `result`, alone or after the events that led to it.

const EXIT_CODE = /^(?:Error: )?Exit code:? (\d+)/im;
const REFUSAL = /requested permissions|requires? (approval|permission)|permission to use|was blocked/i;
const LEFT_RUNNING = /^Command (running in|.{0,80}(moved to|backgrounded)).{0,20}(background|ID)/;
/** Older versions report this as a success. */
const API_ERROR = /^\[?API Error: |^Claude AI usage limit reached\|/;

export function isInClaudeFormat(event: Fields): boolean {
  const hasSession = text(event.session_id) !== undefined;
  if (event.type === 'system') return hasSession && event.subtype === 'init';
  if (event.type === 'assistant') return hasSession && Array.isArray(fields(event.message).content);
  const signs = [hasSession, typeof event.is_error === 'boolean', 'num_turns' in event, 'subtype' in event];
  return event.type === 'result' && signs.filter(Boolean).length >= 2;
}

export function claudeFormatReader(run: Transcript, tools: ToolNames): (event: Fields) => void {
  /** An error's codes and reset time, which come in earlier events than its result. */
  let hints: Pick<ClientError, 'codes' | 'retryAtMs'> = {};

  function readResult(result: Fields): void {
    const error = errorOf(result, hints);
    readUsage(run, result, !error);
    readToolCounts(run, result, tools);

    const isNotification = fields(result.origin).kind === 'task-notification';
    const followsAnswer = Boolean(run.answer) && !run.error;
    const isRemark = followsAnswer && (isNotification || result.num_turns === 0);
    if (!error) run.answer = answerAfter(run.answer, text(result.result)?.trim() ?? '', isRemark);
    run.hasFailedLate = isRemark && error !== undefined;
    run.end(isRemark ? undefined : error);
    run.trouble = undefined;
    hints = {};
  }

  return (event) => {
    if (isInClaudeFormat(event) && !event.parent_tool_use_id) {
      const session = text(event.session_id) ?? run.session;
      // A wrapper has started the client again.
      if (session !== run.session) [run.answer, run.hasEnded] = [undefined, false];
      run.session = session;
      if (event.type === 'system') run.spent({ model: text(event.model) });
      if (event.type === 'result') readResult(event);
    }
    if (event.type === 'rate_limit_event') {
      const { status, resetsAt, isUsingOverage } = fields(event.rate_limit_info);
      const isOut = status === 'rejected' && !isUsingOverage;
      hints = isOut ? { codes: ['usage_limit_reached'], retryAtMs: epochMsOf(resetsAt) } : {};
    }
    if (event.type === 'assistant' && text(event.error) && !event.parent_tool_use_id) {
      hints = { ...hints, codes: [hints.codes?.[0], event.error] };
      run.trouble = { ...hints, text: contentText(fields(event.message).content) };
    }
    if (isOneOf(event.type, 'assistant', 'user')) readBlocks(run, event, tools);
  };
}

/** The cost is the whole session's. So are the tokens by model, which alone include those of subagents. */
function readUsage(run: Transcript, result: Fields, hasSucceeded: boolean): void {
  const usage = fields(result.usage);
  // Qwen Code's are the session's, and count cached tokens as input already.
  if ('total_tokens' in usage) {
    run.spentInSession({ totals: tokensIn(usage), hasWorked: hasSucceeded });
    return;
  }
  const own: Usage = {
    input_tokens: total(usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens),
    output_tokens: total(usage.output_tokens),
  };
  const models = Object.values(fields(result.modelUsage)).map(fields);
  const ofAll = (...names: string[]): number | undefined =>
    total(...models.flatMap((model) => names.map((name) => model[name])));
  // For a model that it does not know, it takes another's price.
  const isGuessed = models.some(({ costBasis }) => costBasis === 'unknown');
  const totals: Usage = {
    cost_usd: isGuessed ? undefined : total(result.total_cost_usd ?? result.cost_usd),
    input_tokens: ofAll('inputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens'),
    output_tokens: ofAll('outputTokens'),
  };
  run.spentInSession({ totals, own, hasWorked: Boolean(own.input_tokens ?? hasSucceeded) });
  run.spent({ model: run.spending.usage?.model ?? mainModel(result) });
}

function readBlocks(run: Transcript, event: Fields, tools: ToolNames): void {
  for (const block of list(fields(event.message).content).map(fields)) {
    if (block.type === 'text' && event.type === 'assistant' && !event.error) run.said(text(block.text));
    if (block.type === 'tool_use') run.called(block.id, toolCall(tools, block.name, fields(block.input)));
    if (block.type === 'tool_result') run.returned(block.tool_use_id, toolResult(block));
  }
}

function toolResult(block: Fields): ToolResult {
  const output = contentText(block.content);
  if (block.is_error !== true) return { output, isError: LEFT_RUNNING.test(output) ? undefined : false };
  const exitCode = numberIn(output, EXIT_CODE);
  const wasRefused = exitCode === undefined && REFUSAL.test(output.slice(0, LIMITS.nameChars));
  return { output, exitCode, isError: true, wasRefused };
}

/** A result that comes alone has only these to tell what the tools did. */
function readToolCounts(run: Transcript, result: Fields, tools: ToolNames): void {
  const denials = list(result.permission_denials);
  for (const denial of denials) run.refused(toolCall(tools, fields(denial).tool_name));
  // A stream has shown its commands, which is better than `may_change`: that counts nearly every command.
  if (run.commands > 0) return;
  const changes = integer(fields(fields(result.tool_calls).not_refused).may_change);
  if (changes !== undefined) run.hasWritten ||= changes > 0;
  // Each turn but the last calls a tool, so with more turns than refusals something ran.
  else run.hasRunCommands ||= (integer(result.num_turns) ?? 0) > denials.length + 1;
}

/** `subtype` says "success" even for an API error. */
function errorOf(result: Fields, hints: Pick<ClientError, 'codes' | 'retryAtMs'>): ClientError | undefined {
  const said = text(result.result);
  const subtype = text(result.subtype);
  if (result.is_error === true || subtype?.startsWith('error') || API_ERROR.test(said ?? '')) {
    const errors = list(result.errors).flatMap((error) => text(error) ?? []);
    return {
      text: said || errors.join('; ') || text(fields(result.error).message) || subtype,
      status: integer(result.api_error_status),
      codes: [
        result.terminal_reason,
        subtype,
        result.api_error,
        result.api_error_type,
        ...(hints.codes ?? []),
      ],
      retryAtMs: hints.retryAtMs,
    };
  }
  const wasBlocked = isObject(result.prompt_ending)
    ? result.prompt_ending.kind === 'blocked_by_hook'
    : result.num_turns === 0 && !said;
  return wasBlocked ? { text: said, wasBlocked } : undefined;
}

/**
 * When a background command outlasts the turn, the client remarks on it in a further result. The earlier one always
 * stays. A remark that says more than it is added, because the worker may have waited for that command to report.
 */
function answerAfter(earlier: string | undefined, later: string, isRemark: boolean): string {
  if (!earlier) return later;
  if (later === earlier || (isRemark && later.length <= earlier.length)) return earlier;
  return `${earlier}\n\n${later}`.slice(-LIMITS.clientTextChars);
}

/** The costliest, since the client also uses a small model for chores. */
function mainModel({ modelUsage }: Fields): string | undefined {
  const costOf = (usage: unknown): number => total(fields(usage).costUSD) ?? 0;
  return Object.entries(fields(modelUsage)).sort(([, a], [, b]) => costOf(b) - costOf(a))[0]?.[0];
}
