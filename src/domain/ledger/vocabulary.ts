export const FORMAT_VERSION = 2;

export const DETECTED_STATUSES = ['done', 'failure', 'ready_for_adjudication', 'pending'] as const;
export type DetectedStatus = (typeof DETECTED_STATUSES)[number];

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
export type CloseStatus = (typeof CLOSE_STATUSES)[number];

export const FAILURE_KINDS = ['infra', 'evidence', 'transient'] as const;
export type FailureKind = (typeof FAILURE_KINDS)[number];

export const BREAKER_RULES = [
  'agent_infra',
  'agent_evidence',
  'series_failing',
  'series_zero_source',
  'max_running',
  'max_cost',
] as const;
export type BreakerRule = (typeof BREAKER_RULES)[number];

export const OUTCOMES = ['success', 'empty', ...FAILURE_KINDS] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const VERDICTS = [
  'done',
  'partial',
  'failed',
  'rejected',
  'needs_review',
  'zero_source',
  'delegated',
] as const;
export type Verdict = (typeof VERDICTS)[number];

export const BASES = ['check', 'observed', 'claimed'] as const;
/** The strongest thing that a verdict rests on. Only `check` speaks of substance. */
export type Basis = (typeof BASES)[number];

/** Where a check ran. Only a `work_folder` and a `worktree` are the worker's own; the others are check folders. */
export const CHECK_PLACES = [
  'work_folder',
  'merge',
  'base_tests',
  'base_and_new_tests',
  'worktree',
  'merge_again',
  'tip',
  'base',
] as const;
export type CheckPlace = (typeof CHECK_PLACES)[number];

/** Why `land` has left a task. */
export const LEFT_REASONS = [
  'conflict',
  'fails_with_base',
  'flaky_check',
  'not_accepted',
  'no_check',
  'base_failing',
  'parent_not_landed',
  'base_busy',
] as const;
export type LeftReason = (typeof LEFT_REASONS)[number];

export const SIGNALS = ['done', 'failure', 'result', 'broken_result', 'pr', 'artifacts', 'crash'] as const;
export type Signal = (typeof SIGNALS)[number];

/** Whether the worker has left a result, readable or not. */
export function hasResult(signals: Iterable<Signal>): boolean {
  return [...signals].some((signal) => signal === 'result' || signal === 'broken_result');
}

export function isNewerVersion(version: unknown): boolean {
  return typeof version === 'number' && version > FORMAT_VERSION;
}

export function isSuccess(status: CloseStatus): boolean {
  return status === 'done' || status === 'merged' || status === 'essence_pass' || status === 'partial';
}

interface Meaning {
  /** Whether it is for the work or against it. */
  readonly side: 'accepted' | 'adverse' | 'neither';
  /** With none, the task stays open for its worker to mend. */
  readonly closesAs: CloseStatus | undefined;
}

const MEANINGS: Record<Verdict, Meaning> = {
  done: { side: 'accepted', closesAs: 'done' },
  zero_source: { side: 'accepted', closesAs: 'zero_source' },
  delegated: { side: 'accepted', closesAs: 'delegated' },
  partial: { side: 'neither', closesAs: 'partial' },
  needs_review: { side: 'neither', closesAs: undefined },
  rejected: { side: 'adverse', closesAs: undefined },
  failed: { side: 'adverse', closesAs: 'failure' },
};

export function isAccepted(verdict: Verdict): boolean {
  return MEANINGS[verdict].side === 'accepted';
}

export function isAdverse(verdict: Verdict | undefined): boolean {
  return verdict !== undefined && MEANINGS[verdict].side === 'adverse';
}

export function closeStatusFor(verdict: Verdict): CloseStatus | undefined {
  return MEANINGS[verdict].closesAs;
}

/** Whether the verdict bears out a close that the owner has chosen. */
export function supports(verdict: Verdict, status: CloseStatus): boolean {
  if (status === 'zero_source') return verdict === 'zero_source';
  return verdict === 'done' || verdict === 'zero_source' || (verdict === 'partial' && status === 'partial');
}
