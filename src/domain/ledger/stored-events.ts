import type * as z from 'zod/mini';
import { parseEvent } from './event-schemas.js';
import type { Draft, LedgerEvent } from './events.js';
import { fromVersion1, parseVersion1, type Version1 } from './version-1.js';
import { FORMAT_VERSION } from './vocabulary.js';

// What only keeps or copies lines sees them as they were stored. What gives them a meaning sees `upcast`'s events.

/** One entry of the ledger, in the format version `v`. Later releases add types, so pass over those that you do not know. */
export type StoredEvent = LedgerEvent | Version1;

export function parseStored(value: { readonly v?: unknown }): z.util.SafeParseResult<StoredEvent> {
  return value.v === 1 ? parseVersion1(value) : parseEvent(value);
}

export function upcast(stored: StoredEvent): LedgerEvent[] {
  return stored.v === FORMAT_VERSION ? [stored] : fromVersion1(stored);
}

/** Gives drafts their places after `headSeq`. One that came from another ledger keeps its id and its version. */
export function placeEvents<Event extends StoredEvent = LedgerEvent>(
  drafts: readonly Draft<NoInfer<Event>>[],
  headSeq: number,
  newId: () => string,
): Event[] {
  return drafts.map((draft, index) => {
    const { type, at, event_id = newId() } = draft;
    const seq = headSeq + index + 1;
    // These keys come first in the line, and its place in another ledger does not count here.
    return Object.assign({ v: FORMAT_VERSION, seq, type, at, event_id }, draft, {
      seq,
      event_id,
    }) as unknown as Event;
  });
}

/** Drops the fields that let a dispatcher's check run, because it may run only from the ledger that recorded it. */
export function withoutCheckOrigin(event: StoredEvent): StoredEvent {
  if (!('check_host' in event)) return event;
  const { check_host: _host, check_seal: _seal, ...rest } = event;
  return rest;
}
