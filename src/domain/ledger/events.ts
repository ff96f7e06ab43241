import type * as z from 'zod/mini';
import type * as schemas from './event-schemas.js';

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

/** One entry of the ledger. Later releases add types, so pass over those that you do not know. */
export type LedgerEvent = z.infer<typeof schemas.eventSchema>;
export type TaskEvent = Extract<LedgerEvent, { task_id: string }>;
export type EventOf<Type extends LedgerEvent['type']> = Extract<LedgerEvent, { type: Type }>;
export type Observation = z.infer<typeof schemas.observation>;
export type HostReport = z.infer<typeof schemas.bulletin>;
export type AttemptFact = z.infer<typeof schemas.attemptFact>;
export type EmptyScope = z.infer<typeof schemas.emptyScope>;
export type Leftover = z.infer<typeof schemas.leftover>;
export type RecordedProcess = z.infer<typeof schemas.recordedProcess>;

/** An event that has been decided on but has no place in a ledger yet. */
export type Draft<Event extends LedgerEvent = LedgerEvent> = Event extends unknown
  ? Omit<Event, 'v' | 'seq' | 'event_id'> & { event_id?: string }
  : never;

/** Gives drafts their places after `headSeq`. A draft that came from another ledger keeps its id. */
export function placeEvents(drafts: readonly Draft[], headSeq: number, newId: () => string): LedgerEvent[] {
  return drafts.map((draft, index) => {
    const { type, at, event_id = newId() } = draft;
    const head = { v: FORMAT_VERSION, seq: headSeq + index + 1, type, at, event_id } as const;
    // The first `head` puts its keys in front, and the second wins over a place in another ledger.
    return Object.assign({}, head, draft, head) as LedgerEvent;
  });
}

/** A check stays on record wherever its event goes, but runs only from the ledger in which it was recorded. */
export function withoutCheckOrigin(event: LedgerEvent): LedgerEvent {
  if (event.type !== 'dispatch' || event.check_host === undefined) return event;
  const { check_host: _host, check_seal: _seal, ...rest } = event;
  return rest;
}

export function isNewerVersion(version: unknown): boolean {
  return typeof version === 'number' && version > FORMAT_VERSION;
}
