import type * as z from 'zod/mini';
import type { eventSchema } from './event-schemas.js';
import type * as values from './event-values.js';

/** A fact, as today's format names it. */
export type LedgerEvent = z.infer<typeof eventSchema>;
export type TaskEvent = Extract<LedgerEvent, { task_id: string }>;
export type EventOf<Type extends LedgerEvent['type']> = Extract<LedgerEvent, { type: Type }>;
export type Observation = z.infer<typeof values.observation>;
export type Failure = z.infer<typeof values.failure>;
export type HostReport = z.infer<typeof values.bulletin>;
export type AttemptFact = z.infer<typeof values.attemptFact>;
export type StoredAdmission = z.infer<typeof values.admission>;
export type EmptyScope = z.infer<typeof values.emptyScope>;
export type Turn = z.infer<typeof values.turn>;
export type Waiting = z.infer<typeof values.waiting>;
export type Work = z.infer<typeof values.work>;
export type CheckCommand = z.infer<typeof values.checkCommand>;
export type CheckRun = z.infer<typeof values.checkRun>;
export type Trial = z.infer<typeof values.trial>;
export type WorkerRun = z.infer<typeof values.workerRun>;
export type Usage = z.infer<typeof values.usage>;
export type Leftover = z.infer<typeof values.leftover>;
export type EarlierWorker = z.infer<typeof values.earlierWorker>;
export type RecordedProcess = z.infer<typeof values.recordedProcess>;

/** An event that has been decided on but has no place in a ledger yet. */
export type Draft<Event = LedgerEvent> = Event extends unknown
  ? Omit<Event, 'v' | 'seq' | 'event_id'> & { event_id?: string }
  : never;

/** The events that carry a dispatcher's orders. */
export type HandOut = EventOf<'dispatch' | 'amend' | 'send_back' | 'admit'>;

export function isHandOut<Event extends Draft>(
  event: Event,
): event is Extract<Event, { type: HandOut['type'] }> {
  const { type } = event;
  return type === 'dispatch' || type === 'amend' || type === 'send_back' || type === 'admit';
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
