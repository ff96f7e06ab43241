export const FORMAT_VERSION = 1;

export const DETECTED_STATUSES = ['done', 'failure', 'ready_for_adjudication', 'pending'] as const;

export const CLOSE_STATUSES = [
  'done',
  'failure',
  'essence_pass',
  'merged',
  'partial',
  'zero_source',
  'delegated',
  'cancelled',
] as const;

export const FAILURE_KINDS = ['infra', 'evidence', 'transient'] as const;

export const BREAKER_RULES = [
  'agent_infra',
  'agent_evidence',
  'series_failing',
  'series_zero_source',
] as const;

export const OUTCOMES = ['success', 'empty', ...FAILURE_KINDS] as const;

export const VERDICTS = ['done', 'partial', 'failed', 'rejected', 'zero_source', 'delegated'] as const;

export const SIGNALS = ['done', 'failure', 'result', 'broken_result', 'pr', 'artifacts', 'crash'] as const;

export type DetectedStatus = (typeof DETECTED_STATUSES)[number];

export type CloseStatus = (typeof CLOSE_STATUSES)[number];

export type FailureKind = (typeof FAILURE_KINDS)[number];

export type BreakerRule = (typeof BREAKER_RULES)[number];

export type Outcome = (typeof OUTCOMES)[number];

export type Verdict = (typeof VERDICTS)[number];

export type Signal = (typeof SIGNALS)[number];

export function isNewerVersion(version: unknown): boolean {
  return typeof version === 'number' && version > FORMAT_VERSION;
}

const SUCCESSES: readonly CloseStatus[] = ['done', 'merged', 'essence_pass', 'partial'];

export function isSuccess(status: CloseStatus): boolean {
  return SUCCESSES.includes(status);
}
