import * as z from 'zod/mini';
import { WatcherError } from '../errors.js';
import * as field from '../input/fields.js';
import { bulkParser } from '../input/schema-tools.js';
import { whyNotJson } from '../input/unreadable.js';
import type { StoredEvent } from '../ledger/stored-events.js';
import { parseStored, withoutCheckOrigin } from '../ledger/stored-events.js';
import { CLOSE_STATUSES, type CloseStatus, FAILURE_KINDS, isNewerVersion } from '../ledger/vocabulary.js';
import { CAUSES } from '../tasks/causes.js';

const ERROR_CHARS = 500;

const STATUS_SYNONYMS = new Map<string, CloseStatus | 'pending'>([
  ['dispatched', 'pending'],
  ['running', 'pending'],
  ['in_progress', 'pending'],
  ['reopened', 'pending'],
  ['ready_for_adjudication', 'pending'],
  ['failed', 'failure'],
  ['canceled', 'cancelled'],
]);

const plainLine = z.object({
  task_id: field.taskId,
  status: z.optional(field.wordOf(['pending', ...CLOSE_STATUSES], STATUS_SYNONYMS)),
  agent: field.name,
  bot: field.name,
  team: field.name,
  branch: field.name,
  title: field.title,
  series: field.name,
  note: field.note,
  // Other ledgers have these names for other things, so a word that we do not know is passed over.
  kind: z.catch(z.optional(field.wordOf(FAILURE_KINDS)), undefined),
  cause: z.catch(z.optional(field.wordOf(CAUSES)), undefined),
  dispatch_time: z.optional(field.time),
  closed_at: z.optional(field.time),
  expected_result_paths: z.optional(field.paths),
});

const parsePlainLine = bulkParser(plainLine);

/** A line of a home-made ledger. */
export type PlainLine = z.infer<typeof plainLine>;

export type ImportLine = { readonly plain: PlainLine } | { readonly event: StoredEvent };

/** Only known keys are kept, and no command in a foreign line can come to be run. */
export function parseImportLine(text: string, where: string): ImportLine {
  const refusal = (problem: string): WatcherError => new WatcherError('bad_input', `${where} ${problem}`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refusal(`${whyNotJson(text, error)}; write one JSON object a line`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw refusal('is not a JSON object; write one JSON object a line');
  if ('error' in value && Object.keys(value).length === 1 && Object(value.error).message) {
    const message = String(Object(value.error).message).slice(0, ERROR_CHARS);
    throw refusal(`is the error of the command that wrote it: ${message}`);
  }
  if (!('v' in value && 'seq' in value && 'type' in value))
    return { plain: field.accepted(parsePlainLine(tidy(value)), `${where}: `) };
  if (isNewerVersion(value.v)) throw refusal(`is in the newer format ${value.v}; upgrade delegation-watcher`);
  const asItIs = parseStored(value);
  const event = asItIs.success ? asItIs : parseStored(withLedgerTime(value, where));
  return { event: withoutCheckOrigin(field.accepted(event, `${where}: `)) };
}

/** A log that has been through a script or a database may spell its times another way. */
function withLedgerTime(event: object, where: string): object {
  return 'at' in event ? { ...event, at: field.validate(field.time, event.at, `${where}: at: `) } : event;
}

/** Home-made ledgers write null or "" for what they do not know, numbers for names, and one path bare. */
function tidy(line: object): Record<string, unknown> {
  const tidied: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(line)) {
    const text = typeof value === 'string' || Number.isSafeInteger(value) ? String(value).trim() : value;
    const name = key.trim().toLowerCase();
    if (text === null || text === '' || !Object.hasOwn(plainLine.shape, name)) continue;
    tidied[name] = name === 'expected_result_paths' ? [text].flat() : text;
  }
  return tidied;
}
