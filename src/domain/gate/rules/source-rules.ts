import { whyNotUtf8 } from '../../input/unreadable.js';
import { commandKey } from '../../report/commands.js';
import type { EmptySource } from '../../report/report.js';
import { DAY_MS, isoTime } from '../../time.js';
import type { Findings, SourceFinding } from '../findings.js';

// Checks a worker's claim that its source had nothing new against the files and the dates.

const MIN_WINDOW_DAYS = 7;
/** Files that one delivery wrote are equally new. */
const SAME_DELIVERY_MS = 60_000;

/** A day in a report has no zone, so a time is on the local day and on the UTC day. Earlier first. */
function daysOf(epochMs: number): string[] {
  const local = epochMs - new Date(epochMs).getTimezoneOffset() * 60_000;
  return [epochMs, local].map((time) => isoTime(time).slice(0, 10)).sort();
}

export function windowTooShort({ window }: EmptySource, { task }: Findings): string | undefined {
  if (!window) return undefined;
  const [earlier = '', later = ''] = daysOf(Date.parse(task.attempt.dispatchedAt));
  const span = `the window ${window.from}~${window.to}`;
  if (Date.parse(window.to) - Date.parse(window.from) < MIN_WINDOW_DAYS * DAY_MS)
    return `${span} is under ${MIN_WINDOW_DAYS} days`;
  return window.to < earlier || window.from > later
    ? `${span} does not reach the day of the dispatch, ${later}`
    : undefined;
}

/** What the gate saw for itself that the claim does not allow. */
export function arrivalInScope(
  claim: EmptySource,
  { newest, latest }: SourceFinding,
  nowMs: number,
): string | undefined {
  if (!newest) return undefined;
  if (nowMs - newest.mtimeMs < DAY_MS) return `${newest.path} is in scope and under a day old`;
  if (claim.latest === 'none') return `the scope is said to have no item, but has ${newest.path}`;
  const isNewer = latest?.state === 'present' && newest.mtimeMs > latest.mtimeMs + SAME_DELIVERY_MS;
  return isNewer ? `${newest.path} is in scope and newer than ${latest.path}` : undefined;
}

export function proofMismatches(claim: EmptySource, { logs, source }: Findings): string[] {
  const mismatches: string[] = [];
  const query = claim.query && commandKey(claim.query);
  if (query && !logs.some(({ text = '' }) => commandKey(`log ${text}`).includes(query))) {
    const notText = logs.map(({ text }) => whyNotUtf8(text)).find(Boolean);
    mismatches.push(
      logs.length === 0
        ? 'no source log is cited'
        : `the source log ${notText ?? 'does not contain the query'}`,
    );
  }
  const day = typeof claim.latest === 'object' && claim.latest.day;
  if (day && !source?.isDatabase && source?.latest?.state === 'present') {
    const days = daysOf(source.latest.mtimeMs);
    if (days.every((actual) => Math.abs(Date.parse(actual) - Date.parse(day)) > DAY_MS)) {
      mismatches.push(`${source.latest.path} was last changed on ${days[0]}, not on ${day}`);
    }
  }
  return mismatches;
}
