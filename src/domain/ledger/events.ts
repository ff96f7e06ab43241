import type * as z from 'zod/mini';
import type * as schemas from './event-schemas.js';
import { FORMAT_VERSION } from './vocabulary.js';

/** One entry of the ledger. Later releases add types, so pass over those that you do not know. */
export type LedgerEvent = z.infer<typeof schemas.eventSchema>;
export type TaskEvent = Extract<LedgerEvent, { task_id: string }>;
export type EventOf<Type extends LedgerEvent['type']> = Extract<LedgerEvent, { type: Type }>;
export type Observation = z.infer<typeof schemas.observation>;
export type HostReport = z.infer<typeof schemas.bulletin>;
export type AttemptFact = z.infer<typeof schemas.attemptFact>;
export type EmptyScope = z.infer<typeof schemas.emptyScope>;
export type Waiting = z.infer<typeof schemas.waiting>;
export type Work = z.infer<typeof schemas.work>;
export type WorkerRun = z.infer<typeof schemas.workerRun>;
export type Usage = z.infer<typeof schemas.usage>;
export type Leftover = z.infer<typeof schemas.leftover>;
export type EarlierWorker = z.infer<typeof schemas.earlierWorker>;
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

/** Drops the fields that let a dispatch's check run, because it may run only from the ledger that recorded it. */
export function withoutCheckOrigin(event: LedgerEvent): LedgerEvent {
  if (event.type !== 'dispatch' || event.check_host === undefined) return event;
  const { check_host: _host, check_seal: _seal, ...rest } = event;
  return rest;
}

export const NOTHING_SEEN: Observation = {
  status_detected: 'pending',
  crash: false,
  deliverable_ok: false,
  stalled: false,
  signals: [],
};

/** Events are indexed by segments of this many, so that reading can begin near any of them. */
const EVENTS_IN_A_SEGMENT = 256;

/** The first event, whose `seq` is 1, is in segment 0. */
export function segmentOf(seq: number): number {
  return Math.floor((seq - 1) / EVENTS_IN_A_SEGMENT);
}
