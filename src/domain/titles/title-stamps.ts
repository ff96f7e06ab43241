// A routine stamps each title with the day's date, a time or a run id. None of them says what the work is.
import { DAY_MS } from '../time.js';

/** Enough for any time zone, and for a report on yesterday. A date further off is the topic, as in a backfill. */
const NEAR_DAYS = 2;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH_NAME = String.raw`(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|(?:octo|novem|decem)ber|oct|nov|dec)\.?`;
const WEEKDAY = String.raw`(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun|[월화수목금토일]요일)\.?`;
const YEAR = String.raw`(?<year>\d{4})`;
const MONTH = String.raw`(?<month>\d\d?)`;
const DAY = String.raw`(?<day>\d\d?)`;
const NTH_DAY = `${DAY}(?:st|nd|rd|th)?`;
const ANY_YEAR = String.raw`(?<year>\d{4}|\d\d)`;

/** No part of a longer word, number or version, nor the number of an issue. */
const START = String.raw`(?<![a-z\d#]|\d[.:/])`;
const END = String.raw`(?![a-z\d]|[.:/]\d)`;
const PREPOSITION = String.raw`(?:\b(?:for|on|at|(?:as )?of) )?`;

const ZONE = String.raw`(?:z|[+-]\d\d:?\d\d| ?(?:utc|gmt)(?:[+-]\d\d?(?::?\d\d)?)?| (?:[ecmp][sd]?t|[kjib]st|[cew]es?t|ae[sd]t))?`;
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?`;
/** Only a date before it shows that this is a time. */
const CLOCK_IN_A_NAME = String.raw`(?:[01]\d|2[0-3])[-_h]?[0-5]\d(?:[-_]?[0-5]\d)?`;
const HALF_DAY = String.raw` ?[ap]\.?m\.?`;

/** Those with a year come first, so that no shorter form takes a part of them. */
const DATE_FORMS = [
  String.raw`${YEAR}(?:[-/_]|\. ?)${MONTH}(?:[-/_]|\. ?)${DAY}`,
  String.raw`${YEAR}(?<month>\d\d)(?<day>\d\d)`,
  `${MONTH}[-/.]${DAY}[-/]${ANY_YEAR}`,
  `${DAY}[-/.]${MONTH}[-/.]${ANY_YEAR}`,
  String.raw`(?<year>\d\d)[-/.](?<month>\d\d)[-/.](?<day>\d\d)`,
  `(?:${YEAR} ?[년年] ?)?${MONTH} ?[월月] ?${DAY} ?[일日](?:자(?![가-힣]))?`,
  `(?:${YEAR}[- ])?${MONTH_NAME}[- ]?${NTH_DAY}(?:(?:, ?|[- ])(?<yearAfter>\\d{4}))?`,
  `${NTH_DAY}(?: of |[- ])?${MONTH_NAME}(?:,?[- ]?${YEAR})?`,
  `${MONTH}/${DAY}`,
  String.raw`(?<day>\d\d)/(?<month>\d\d)`,
  String.raw`(?<!\d-)(?<month>\d\d)-(?<day>\d\d)(?!-\d)`,
];
const MAY_HAVE_A_DATE = new RegExp(String.raw`\d(?:[-/._] ?\d|\d{7}| ?[월月])|${MONTHS.join('|')}`, 'i');
const DATES = DATE_FORMS.map((form) => new RegExp(String.raw`${START}${form}(?!\d|[./]\d)`, 'gi'));
// Apart from the forms, because compiling them into each would take longer than all the rest of a `record`.
const BEFORE_A_DATE = new RegExp(String.raw`${PREPOSITION}(?:\b${WEEKDAY},? )?$`, 'i');
const AFTER_A_DATE = new RegExp(
  String.raw`^(?:[-_t ]?(?:${CLOCK}(?:${HALF_DAY})?|${CLOCK_IN_A_NAME})${ZONE})?${END}(?: ?\((?:${WEEKDAY}|[월화수목금토일])\)|,? ${WEEKDAY}${END})?`,
  'i',
);

const TIME = new RegExp(
  [
    String.raw`${PREPOSITION}(?<![a-z\d]:)${START}(?:${CLOCK}(?:${HALF_DAY})?|(?:1[0-2]|0?[1-9])${HALF_DAY})${ZONE}${END}`,
    String.raw`(?:오[전후] ?)?${START}(?:[01]?\d|2[0-4])시(?: ?[0-5]?\d분)?(?![가-힣])`,
  ].join('|'),
  'gi',
);
const UNIX_TIME = new RegExp(String.raw`${START}(\d{10})(?:\d{3})?${END}`, 'gi');

const RUN_ID = new RegExp(
  [
    String.raw`\brun[-_ ]?id\b[ :=#]*[\w-]*\d[\w-]*`,
    String.raw`(?:\brun[-_ :=#]+)?${START}[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}${END}`,
    String.raw`\brun[-_ :=#]+(?=[a-f]*\d)[\da-f]{6,}${END}`,
    // "Run 12 tests" counts things, and "Run 12" alone has no other topic.
    String.raw`\brun ?#\d+${END}|(?<=.)\brun[-_ :=]+\d+${END}(?! ?[a-z가-힣])`,
    // A long number that stands apart, as the id of a CI run does. After a word it is that word's: "order 1234567890".
    String.raw`(?<=[(\[]| [-–—|] |: )\d{10,}${END}`,
  ].join('|'),
  'gi',
);

/** The title without its stamps, for a dispatch at `at`. */
export function withoutStamps(title: string, at: string): string {
  const atMs = Date.parse(at);
  let rest = title;
  const forms = MAY_HAVE_A_DATE.test(title) ? DATES : [];
  for (const form of forms) {
    const dates = [...rest.matchAll(form)].filter(({ groups = {} }) => isNear(groups, atMs));
    rest = dates.reduceRight(withoutDate, rest);
  }
  // The hours of another day are parts of a backfill too.
  const namesOtherDay = forms.some((form) => [...rest.matchAll(form)].some(({ groups }) => groups?.year));
  if (!namesOtherDay) rest = rest.replace(TIME, ' ');
  rest = rest
    .replace(UNIX_TIME, (text, seconds) => (daysApart(seconds * 1000, atMs) <= NEAR_DAYS ? ' ' : text))
    .replace(RUN_ID, ' ');
  return rest === title ? title : tidied(rest);
}

function withoutDate(title: string, { 0: date, index }: RegExpExecArray): string {
  const [before, after] = [title.slice(0, index), title.slice(index + date.length)];
  if (!AFTER_A_DATE.test(after)) return title;
  return `${before.replace(BEFORE_A_DATE, '')} ${after.replace(AFTER_A_DATE, '')}`;
}

function isNear(date: Partial<Record<string, string>>, atMs: number): boolean {
  const { yearAfter, year = yearAfter, month = '', day } = date;
  const monthIndex = Number(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  for (let offset = -NEAR_DAYS; offset <= NEAR_DAYS; offset++) {
    const near = new Date(atMs + offset * DAY_MS);
    const isThatYear = String(near.getUTCFullYear()).endsWith(year ?? '');
    if (isThatYear && near.getUTCMonth() === monthIndex && near.getUTCDate() === Number(day)) return true;
  }
  return false;
}

function daysApart(oneMs: number, otherMs: number): number {
  return Math.abs(oneMs - otherMs) / DAY_MS;
}

/** Without the brackets and separators that the stamps have left empty. */
function tidied(title: string): string {
  return title
    .replace(/\([-\s,]*\)|\[[-\s,]*\]/g, ' ')
    .replace(/\s+/g, ' ')
    .replace(/^[-–—_|:,/@· ]+|[-–—_|:,/@· ]+$/g, '')
    .replace(/ [-–—|](?= [-–—|] )| (?=[:,)\]])/g, '');
}
