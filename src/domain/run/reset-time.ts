import { DAY_MS, epochMsOf, parseDurationMs } from '../time.js';

export interface Clock {
  readonly nowMs: number;
  /** The zone of a time that names none. */
  readonly timeZone: string;
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const MINUTE_MS = 60_000;
/** Clients round the time down, so one that has only just passed does not mean tomorrow. */
const JUST_PASSED_MS = 5 * MINUTE_MS;

const LEAD_IN = /\b(?:resets?|try again|retry|regain access|available again|until)\b[ :]*/gi;
const EPOCH = /(?:limit reached\||resets_?at"?: ?)(\d{10,13})/i;
const SPAN = /^(?:in|after) (?:about |~)?((?:\d+(?:\.\d+)? ?[a-z]+(?:,? and |,? )?)+)/i;
const SPAN_PART = /(\d+(?:\.\d+)?) ?(ms|milli|[dhms])/gi;
const MOMENT = new RegExp(
  [
    '^(?:at |on )?(?:today,? |(?<tomorrow>tomorrow),? )?',
    `(?:(?<weekday>${WEEKDAYS.join('|')})[a-z]*,? )?`,
    '(?:(?<isoDay>\\d{4}-\\d\\d-\\d\\d)[T ]?',
    `|(?<month>${MONTHS.join('|')})[a-z]*\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?\\b,? ?(?:(?<year>\\d{4}),? ?)?)?`,
    '(?:at )?(?:(?<hour>\\d\\d?)(?=:\\d\\d| ?[ap]\\.?m)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.\\d+)?)?)?',
    ' ?(?:(?<half>[ap])\\.?m\\b\\.?)?)?',
    ' ?(?:\\((?<zone>[\\w/+:-]+)\\)|(?<offset>(?:UTC|GMT)?[+-]\\d\\d?(?::?\\d\\d)?|(?:UTC|GMT|Z)\\b))?',
  ].join(''),
  'i',
);

/** When a provider's message says to come back: "resets 1pm (Europe/Lisbon)", "try again in 2 days 3 hours". */
export function resetTimeIn(message: string, clock: Clock): number | undefined {
  const text = message.replace(/\s+/g, ' ');
  const phrases = [...text.matchAll(LEAD_IN)].map((lead) => text.slice(lead.index + lead[0].length));
  const times = phrases.map((phrase) => afterSpan(phrase, clock) ?? atMoment(phrase, clock));
  return epochMsOf(text.match(EPOCH)?.[1]) ?? times.find((time) => time !== undefined);
}

function afterSpan(phrase: string, { nowMs }: Clock): number | undefined {
  const parts = [...(phrase.match(SPAN)?.[1] ?? '').replace(/month/gi, '?').matchAll(SPAN_PART)];
  const spanMs = parseDurationMs(
    parts.map(([, amount, unit]) => amount + (unit === 'milli' ? 'ms' : `${unit}`)).join(''),
  );
  return spanMs === undefined ? undefined : nowMs + spanMs;
}

function atMoment(phrase: string, clock: Clock): number | undefined {
  const said = phrase.match(MOMENT)?.groups ?? {};
  if (!said.hour && !said.day && !said.isoDay) return undefined;
  const offsetAt = offsetsOf(said.zone ?? said.offset ?? clock.timeZone);
  if (!offsetAt) return undefined;

  const { hour = 0, minute = 0, second = 0, half } = said;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  const timeOfDayMs = (hours * 60 + Number(minute)) * MINUTE_MS + Number(second) * 1000;
  const times = daysMeant(said, clock.nowMs + offsetAt(clock.nowMs))
    .map((dayMs) => dayMs + timeOfDayMs)
    .filter(Number.isFinite)
    // Twice, because the offset may change between the wall time taken as UTC and the real moment.
    .map((wallMs) => wallMs - offsetAt(wallMs - offsetAt(wallMs)));
  const time = times.find((each) => each > clock.nowMs - JUST_PASSED_MS) ?? times.at(-1);
  // "Resets 10:00", said at 10:00:30, means some time before 10:01.
  const isThisMinute =
    time !== undefined && !said.second && time <= clock.nowMs && clock.nowMs < time + MINUTE_MS;
  return isThisMinute ? time + MINUTE_MS : time;
}

/** The days that the words could mean, earliest first. Like `wallNowMs`, each is a wall time taken as UTC. */
function daysMeant(said: Record<string, string | undefined>, wallNowMs: number): number[] {
  const { isoDay, year, month, day, weekday, tomorrow } = said;
  if (isoDay) return [Date.parse(isoDay)];
  if (month) {
    const inYear = (each: number): number => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day));
    // A date with no year is the nearest such date, even if that has passed.
    const thisYear = new Date(wallNowMs).getUTCFullYear();
    const isLongPast = inYear(thisYear) < wallNowMs - 180 * DAY_MS;
    return [inYear(year ? Number(year) : thisYear + Number(isLongPast))];
  }
  const today = Math.floor(wallNowMs / DAY_MS) * DAY_MS;
  const week = Array.from({ length: 8 }, (_, days) => today + days * DAY_MS).slice(tomorrow ? 1 : 0);
  return week.filter((dayMs) => !weekday || WEEKDAYS[new Date(dayMs).getUTCDay()] === weekday.toLowerCase());
}

/** How far a zone's clocks are ahead of UTC at a given time. Undefined for a zone that is not known. */
function offsetsOf(zone: string): ((atMs: number) => number) | undefined {
  const fixed = fixedOffset(zone);
  if (fixed !== undefined) return () => fixed;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    return (atMs) => fixedOffset(format.formatToParts(atMs).at(-1)?.value ?? '') ?? 0;
  } catch {
    return undefined;
  }
}

function fixedOffset(zone: string): number | undefined {
  const match = /^(?:UTC|GMT|Z)?(?:([+-])(\d\d?):?(\d\d)?)?$/i.exec(zone);
  if (!match) return undefined;
  const [, sign, hours = 0, minutes = 0] = match;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}
