import type { Cause } from '../tasks/causes.js';
import { ledgerTime } from '../time.js';
import { type Clock, resetTimeIn } from './reset-time.js';
import type { Failure } from './run-ending.js';

/** An error as an agent client reports it. */
export interface ClientError {
  readonly text?: string;
  /** Of the provider's HTTP response. */
  readonly status?: number;
  /** Whatever names the client or the provider gave it. */
  readonly codes?: readonly unknown[];
  readonly retryAtMs?: number;
  /** A hook or a policy kept the prompt from the model. */
  readonly wasBlocked?: boolean;
}

type Signs = readonly (readonly [Cause, RegExp])[];

const SEARCHED_CHARS = 4000;

const BY_CODE: Signs = [
  ['turn_limit', /max_turns|TurnLimited/],
  ['context_limit', /prompt_too_long|context_(length|window)_exceeded|ContextOverflow/],
  ['auth', /authentication|ProviderAuth|billing_error|insufficient_quota|invalid_api_key/i],
  ['not_started', /model_not_(found|supported)|ModelNotFound/],
  ['usage_limit', /usage_limit|TerminalQuota|\bquota\b/],
];

/** The first match counts. These come before `OVERLOAD`, whose words their messages often have too. */
const BY_WORDS: Signs = [
  ['auth', /credit balance|insufficient[ _](credit|balance|funds|quota)|out of credits|payment required/i],
  [
    'usage_limit',
    /(?<!not your )usage.limit|(hit|reached) your (?!rate)[\w -]{0,30}(limit|cap\b)|out of (extra )?usage/i,
  ],
  [
    'usage_limit',
    /(hour|daily|weekly|monthly|session|spending) (limit|cap) (reached|exceeded)|limit will reset/i,
  ],
  ['usage_limit', /exhausted your|quota (will reset|exceeded for|exhausted)|(daily|no) quota/i],
  [
    'auth',
    /plan and billing|(invalid|incorrect|missing|no) (x-)?api.key|api.key (is )?(not valid|missing|expired)/i,
  ],
  [
    'auth',
    /unauthori[sz]ed|authenticat|not logged in|\/login|(log|sign) in again|token (has |was |is )?(expired|revoked)/i,
  ],
  ['auth', /disabled .{0,20}subscription access|to use .{0,40} plan, upgrade|missing .{0,40}_API_KEY/i],
  ['not_started', /\bmodels?\b[^,;\n]{0,80} (is not (supported|found)|does not exist|may not exist)/i],
  ['not_started', /\b(unknown|unsupported|invalid) model\b|model not found|--model flag is not available/i],
  ['context_limit', /(prompt|input) is too long|context (window|length|limit)|token count.{0,40}exceeds/i],
  ['turn_limit', /max(imum)? (number of |session )?turns/i],
];

const OVERLOAD = [
  /rate.?limit|too many requests|overload|resource.?(has been )?exhausted|high demand|capacity|limiting requests/i,
  /server.error|service unavailable|bad gateway|gateway time|timed out|fetch failed|error sending request/i,
  /stream (disconnected|closed|idle)|connection (error|reset|closed|refused|lost)|unable to connect|socket|ECONN|ETIMEDOUT/i,
];
const STATUS_IN_TEXT = /(?:^|status|error|code|http|rejected)[\s":(]*([45]\d\d)\b/i;

export function failureFrom(title: string, error: ClientError, clock: Clock): Failure {
  const { text } = error;
  if (error.wasBlocked) {
    const reason = `${title} never ran the prompt, which was blocked${text ? `: ${text}` : ''}`;
    return { reason, cause: 'not_started' };
  }
  return { reason: `${title} failed: ${text || 'it gave no reason'}`, ...diagnose(error, clock) };
}

export function diagnose(error: ClientError, clock: Clock): Pick<Failure, 'cause' | 'retry_at'> {
  const cause = causeOfError(error);
  if (cause !== 'usage_limit' && cause !== 'overload') return { cause };
  const retryAtMs = error.retryAtMs ?? resetTimeIn(wordsOf(error), clock);
  return { cause, retry_at: retryAtMs === undefined ? undefined : ledgerTime(retryAtMs) };
}

/** By the client's own fields first. The words come before a status that has several meanings, as 429 has. */
function causeOfError(error: ClientError): Cause | undefined {
  const words = wordsOf(error);
  const codes = (error.codes ?? []).filter((code) => typeof code === 'string').join(' ');
  const status = error.status ?? Number(words.match(STATUS_IN_TEXT)?.[1]);
  const firstIn = (signs: Signs, text: string): Cause | undefined =>
    signs.find(([, sign]) => sign.test(text))?.[0];

  const named = firstIn(BY_CODE, codes);
  if (named) return named;
  if (status === 401) return 'auth';
  if (status >= 500 && status < 600) return 'overload';
  const told = firstIn(BY_WORDS, words);
  if (told) return told;
  if (status === 402 || status === 403) return 'auth';
  if (status === 408 || status === 429) return 'overload';
  // The error for a bad request may quote that request, so its words prove nothing.
  const searched = status >= 400 && status < 500 ? codes : `${codes} ${words}`;
  return OVERLOAD.some((sign) => sign.test(searched)) ? 'overload' : undefined;
}

function wordsOf({ text = '' }: ClientError): string {
  return text.slice(0, SEARCHED_CHARS);
}
