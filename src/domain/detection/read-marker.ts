import { whyNotJson, whyNotUtf8 } from '../input/unreadable.js';
import type { Observation } from '../ledger/events.js';
import type { Signal } from '../ledger/vocabulary.js';
import { DAY_MS, epochMsOf, hasHappened, ledgerTime } from '../time.js';
import type { PresentFile } from './facts.js';
import { summaryOf } from './summary.js';

export const HALF_WRITTEN_MS = 2000;
const SUMMARY_KEYS = ['summary', 'result_note', 'result', 'message'];
const ENVELOPE_FIELD_CHARS = 1000;
/** The longest limit of a provider is weekly. A wrong date must not hold an agent for longer. */
export const LONGEST_RETRY_MS = 8 * DAY_MS;

/** What one file says. A file with no signal does not count yet. */
export interface Reading {
  readonly signal?: Signal;
  /** Worded to follow the file's name. */
  readonly problem?: string;
}

export function readMarker(file: PresentFile, nowMs: number): Reading {
  switch (file.role) {
    case 'done':
    case 'crash':
      return { signal: file.role, problem: file.problem };
    case 'failure':
      return { signal: 'failure', problem: file.problem ?? whyEnvelopeIsUnread(file) };
    case 'result':
      return readResult(file, nowMs);
    case 'pr':
      return readPullRequest(file);
    case 'heartbeat':
      return { problem: whyHeartbeatIsWrong(file, nowMs) };
    case 'artifact':
      return {};
  }
}

function whyHeartbeatIsWrong({ mtimeMs }: PresentFile, nowMs: number): string | undefined {
  if (hasHappened(mtimeMs, nowMs)) return undefined;
  return `is dated ${ledgerTime(mtimeMs) ?? 'far ahead'}, in the future, so the task cannot stall before then; check the worker's clock`;
}

/** An empty envelope is fine: it is a plain marker. */
function whyEnvelopeIsUnread({ text = '' }: PresentFile): string | undefined {
  try {
    if (text.trim() !== '') JSON.parse(text);
    return undefined;
  } catch (error) {
    return `${whyNotJson(text, error)}; it counts as a failure, but its kind and reason are not read`;
  }
}

function readResult(file: PresentFile, nowMs: number): Reading {
  if (file.text === undefined) return { signal: 'broken_result', problem: file.problem };
  try {
    JSON.parse(file.text);
    return { signal: 'result' };
  } catch (error) {
    // It may be half written. `abs`, or a file dated next year would seem so until then.
    if (Math.abs(nowMs - file.mtimeMs) < HALF_WRITTEN_MS) return {};
    return { signal: 'broken_result', problem: whyNotJson(file.text, error) };
  }
}

/** `gh pr create > t1.pr` makes the file before there is a pull request, and leaves it if there never is. */
function readPullRequest(file: PresentFile): Reading {
  return pullRequestUrl(file)
    ? { signal: 'pr' }
    : { problem: file.problem ?? whyNotUtf8(file.text) ?? "holds no pull request's URL" };
}

export function pullRequestUrl(file: PresentFile | undefined): string | undefined {
  return file?.text?.match(/https?:\/\/[^\s"'<>]{1,2000}/)?.[0];
}

/** The optional fields of a failure envelope. The file counts as a failure whatever it holds. */
export function failureDetails(file: PresentFile): Observation['failure'] {
  const envelope = jsonOf(file);
  const exitCode = Number(shortText(envelope.exit_code));
  const details = {
    kind: shortText(envelope.kind),
    kind_from_cause: envelope.kind_from_cause === true || undefined,
    reason: shortText(envelope.reason),
    exit_code: Number.isSafeInteger(exitCode) ? exitCode : undefined,
    ...causeIn(envelope, file),
  };
  return Object.values(details).some((value) => value !== undefined) ? details : undefined;
}

export function crashDetails(file: PresentFile): Observation['failure'] {
  const details = causeIn(jsonOf(file), file);
  return details.cause === undefined ? undefined : details;
}

/** One line of a result that is text, or has some under one of the usual keys. */
export function resultSummary(file: PresentFile): string | undefined {
  const fields = jsonOf(file);
  const values = [
    fields instanceof String ? String(fields) : undefined,
    ...SUMMARY_KEYS.map((key) => fields[key]),
  ];
  return summaryOf(values.flat().find((value) => typeof value === 'string'));
}

export function jsonOf({ text = '' }: PresentFile): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

function causeIn(
  fields: Record<string, unknown>,
  { mtimeMs }: PresentFile,
): { cause?: string; retry_at?: string } {
  const cause = shortText(fields.cause)?.toLowerCase();
  const retryMs = epochMsOf(fields.retry_at);
  const latestMs = Math.floor(mtimeMs) + LONGEST_RETRY_MS;
  return { cause, retry_at: retryMs === undefined ? undefined : ledgerTime(Math.min(retryMs, latestMs)) };
}

function shortText(value: unknown): string | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  return String(value).trim().slice(0, ENVELOPE_FIELD_CHARS) || undefined;
}
