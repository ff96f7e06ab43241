import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import { firstIssue } from '../../domain/input/fields.js';
import { about, bulkParser } from '../../domain/input/schema-tools.js';
import { EVENT_SCHEMAS } from '../../domain/ledger/event-schemas.js';
import type { StoredEvent } from '../../domain/ledger/stored-events.js';
import { parseStored } from '../../domain/ledger/stored-events.js';
import { FORMAT_VERSION, isNewerVersion } from '../../domain/ledger/vocabulary.js';
import { LIMITS, mebibytes } from '../../domain/limits.js';
import type { AppendMode } from '../store.js';

/** What the file adds to each event. `log` leaves it out. */
export const frameSchema = z.object({
  write: about('Shared by the lines of one append, which win or lose together.', z.optional(z.string())),
  more: about(
    'How many lines must follow before this one takes effect.',
    z.optional(z.int().check(z.positive())),
  ),
  crc: about('CRC-32, in hex, of the line up to `,"crc"`. Always last.', z.optional(z.string())),
});

const parseFrame = bulkParser(frameSchema);

export interface Line {
  readonly event: StoredEvent;
  readonly write: string | undefined;
  readonly more: number;
  /** It has a checksum that does not match. */
  readonly altered: boolean;
}

export type Decoded = Line | { readonly problem: string } | { readonly newer: string };

/** A quote inside a JSON string is escaped, so this can only begin a record. */
export const RECORD_START = '{"v":';
const CRC_KEY = ',"crc":"';

export function checksum(text: string): string {
  return crc32(text).toString(16).padStart(8, '0');
}

export function encodeLines(events: readonly StoredEvent[], write: string, mode: AppendMode): string {
  return events
    .map((event, index) => {
      const more = mode === 'whole' ? events.length - index - 1 : 0;
      const body = `${JSON.stringify(event).slice(0, -1)},"write":"${write}"${more ? `,"more":${more}` : ''}`;
      const line = `${body}${CRC_KEY}${checksum(body)}"}\n`;
      if (Buffer.byteLength(line) >= LIMITS.lineBytes) {
        const limit = mebibytes(LIMITS.lineBytes);
        throw new WatcherError(
          'bad_input',
          `the event would pass the ledger's limit of ${limit} a line; shorten it`,
        );
      }
      return line;
    })
    .join('');
}

export function decodeLine(text: string): Decoded {
  let value: Record<string, unknown>;
  try {
    value = Object(JSON.parse(text));
  } catch {
    return { problem: 'is not valid JSON' };
  }
  if (isNewerVersion(value.v)) {
    if (hasDamagedVersion(text, value.crc)) return { problem: 'does not match its checksum' };
    return { newer: `format version ${value.v}` };
  }

  const signed = value.crc !== undefined || value.write !== undefined;
  const altered = signed && value.crc !== checksum(text.slice(0, text.lastIndexOf(CRC_KEY)));
  // The checksum tells what a later release wrote from what was damaged.
  const isIntact = signed && !altered;
  if (isIntact && !Object.hasOwn(EVENT_SCHEMAS, String(value.type))) {
    return { newer: `the event type ${JSON.stringify(value.type)}` };
  }
  const unreadable = (issue: string): Decoded =>
    isIntact
      ? { newer: `a value that is unknown here (${issue})` }
      : { problem: `is not an event (${issue})` };

  const event = parseStored(value);
  if (!event.success) return unreadable(firstIssue(event.error));
  const frame = parseFrame(value);
  if (!frame.success) return unreadable(firstIssue(frame.error));
  return { event: event.data, write: frame.data.write, more: frame.data.more ?? 0, altered };
}

/** One flipped bit makes a 3 of a 2, which must not shut the ledger. The checksum is then still that of the 2. */
function hasDamagedVersion(text: string, crc: unknown): boolean {
  const rest = text.slice(text.indexOf(','), text.lastIndexOf(CRC_KEY));
  const known = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);
  return known.some((version) => crc === checksum(`${RECORD_START}${version}${rest}`));
}

/** Finds the records in a line where a newline is missing, as when a write lands behind a torn one. */
export function splitGlued(text: string): string[] {
  return text.split(new RegExp(`(?=\\${RECORD_START})`));
}
