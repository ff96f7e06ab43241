import type { StoredEvent } from '../ledger/stored-events.js';
import { parseStored } from '../ledger/stored-events.js';
import { mapTexts, type Secrets } from './secrets.js';

/**
 * Masks every text of an event, whatever its type and fields, but keeps what would mean something else once masked:
 * - A text that the schema would no longer take has a fixed form, as an id, a commit or a time has.
 * - A text may name a folder, which makes it one of the work's names. So `secretsWith` is told of those in doubt.
 */
export function maskEvent<Event extends StoredEvent>(
  event: Event,
  secretsWith: (folders: string[]) => Secrets,
): Event {
  const suspects: string[] = [];
  const atFirst = secretsWith([]);
  const masked = mapTexts(event, (text) => {
    const safe = atFirst.mask(text);
    if (safe !== text) suspects.push(text);
    return safe;
  });
  if (suspects.length === 0) return event;
  const secrets = secretsWith(suspects);
  const fixed = new Set(parseStored(masked).error?.issues.map(({ path }) => path.join('.')));
  return mapTexts(event, (text, path) => (fixed.has(path.join('.')) ? text : secrets.mask(text)));
}
