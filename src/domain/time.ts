export const DAY_MS = 86_400_000;
/** Linux stamps files from a clock that can lag by up to this much. */
export const FILE_CLOCK_TICK_MS = 11;

/** How far ahead of the time of asking something may be dated and still have happened. */
export const CLOCK_SKEW_MS = 60_000;
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };
const DURATION_PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/gy;
const LONGEST_DURATION_MS = 100 * 365 * DAY_MS;

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/;

/** Reads `90s`, `45m`, `1h30m` or `7d`. A bare number could mean any unit, so it is no duration. */
export function parseDurationMs(text: string): number | undefined {
  const duration = text.trim().toLowerCase();
  let totalMs = 0;
  let consumed = 0;
  for (const [part, amount, unit] of duration.matchAll(DURATION_PART)) {
    totalMs += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
    consumed += part.length;
  }
  const whole = consumed > 0 && consumed === duration.length;
  return whole && totalMs <= LONGEST_DURATION_MS ? Math.round(totalMs) : undefined;
}

/**
 * Reads an ISO 8601 time, local if it has no zone, and gives it in UTC.
 * `Date.parse` alone would guess at `01/02/2026` and turn 30 February into March.
 */
export function parseTime(text: string): string | undefined {
  const match = ISO_TIME.exec(text.trim().toUpperCase());
  if (!match) return undefined;
  const [, day = '', minute = '00:00', second = ':00', fraction = '', zone = ''] = match;
  const millis = fraction.padEnd(3, '0').slice(0, 3);
  const time = new Date(`${day}T${minute}${second}.${millis}${isoZone(zone)}`);
  if (Number.isNaN(time.getTime()) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return ledgerTime(time.getTime());
}

/** Reads a time in a program's JSON: ISO 8601, or seconds or milliseconds since 1970. */
export function epochMsOf(value: unknown): number | undefined {
  const text = String(value);
  if (/^\d{10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{13}$/.test(text)) return Number(text);
  const time = parseTime(text);
  return time === undefined ? undefined : Date.parse(time);
}

function isoZone(zone: string): string {
  if (zone === 'UTC') return 'Z';
  return zone.length < 3 ? zone : `${zone.slice(0, 3)}:${zone.slice(3).replace(':', '') || '00'}`;
}

/** A file can claim any year, and the ledger's times have four digits. */
export function ledgerTime(epochMs: number): string | undefined {
  const time = isoTime(epochMs);
  return /^\d{4}-/.test(time) ? time : undefined;
}

/** What is dated later counts once its time has come, so a wrong clock can hold nothing for years. */
export function hasHappened(at: string | number, nowMs: number): boolean {
  return (typeof at === 'string' ? Date.parse(at) : at) <= nowMs + CLOCK_SKEW_MS;
}

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
