// A series is the tasks that try the same thing. Retries get new ids and new titles, so the title is reduced
// to the words that say what the work is.

const EVENT_TAG = /\[\s*event\s*:[^\]]*\]/;
const REJECTION_REMARK =
  /[([{【](?=[^)\]}】]{0,300}?(?:reject(?:ed|ion)|sent back|반려|(?:거절|거부)[되됨돼된]))[^)\]}】]*[)\]}】]/;

/** A longer number, or one that goes on as a date or a version does, is part of the topic. */
const COUNT = String.raw`\d{1,2}(?:\s*(?:/|of)\s*\d{1,2})?(?![a-z가-힣\d]|[.:/-]\d)`;
const ATTEMPT_COUNTERS = [
  new RegExp(
    String.raw`\b(?:attempt|re-?try|try|re-?run|take)\s*(?:#|no\.|:(?=\s*\d+\s*(?:[)\]]|$)))?\s*${COUNT}`,
  ),
  /\b(?:\d{1,2}(?:st|nd|rd|th)|first|second|third|fourth|fifth|another|final|last)\s+(?:attempt|re-?try|try|re-?run)\b/,
  /(?:(?<!\d)\d{1,2}\s*(?:회차|차|회|번째)|[첫두세네]\s*번째)\s*(?:재?시도|재생성|재실행)/,
  new RegExp(
    String.raw`(?:재?시도|재생성|재실행)\s*#?\s*(?:\d{1,2}\s*(?:회차|차|회|번째)(?![가-힣])|${COUNT})`,
  ),
  /[([]\s*\d{1,2}\s*(?:회차|차)\s*[)\]]/,
];
const TODAY = [
  /\b(?:for\s+)?today(?:['’]?s)?\b/,
  /(?:오늘|(?<![가-힣])금일)(?:\s[의자](?![가-힣])|자의|[의자치])?/,
];
const RETRY = [
  /\b(?:re-?tr(?:y|ied|ying)(?:\s+of)?|re-?run(?:\s+of)?|re-?do|re-?attempt|resubmit(?:ted)?|(?:try\s+)?again)\b/,
  /재시도|재요청|재작업|재수행|리트라이|(?<![가-힣])다시(?![가-힣])|다시(?=생성|실행|작성)/,
];
/** "Regenerate X" is both "X, again" and "Generate X, again", so the plain verb has to go too. */
const GENERATION = [
  /\b(?:(?:re-?)?generat(?:e|ed|ion)|regen)\b/,
  /(?:재\s?)?(?:생성|실행)(?:하기)?(?![가-힣])|재생성|재실행/,
];
const LEADING_RUN = /^[^a-z\d가-힣]*run\b/;
const DONE_OVER = /\bre-?(?=(?:build|write|create)\b)|재(?=작성)/;

const NOISE = new RegExp(
  [EVENT_TAG, REJECTION_REMARK, ...ATTEMPT_COUNTERS, ...TODAY, ...RETRY, ...GENERATION, DONE_OVER]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Empty if the title says nothing but that it is a retry. */
export function normaliseTitle(title: string): string {
  // Compiling the classes of all scripts takes 2 ms, and most titles have no need of them.
  const isPlain = /^[ -~가-힣]*$/.test(title);
  const text = (isPlain ? title : title.normalize('NFKC')).toLowerCase();
  const words = text.replace(NOISE, ' ').replace(LEADING_RUN, '');
  // Numbers stay apart: versions 1.12 and 11.2 are two topics.
  return words
    .replace(isPlain ? /[^a-z\d가-힣]+/g : /(?:[^\p{L}\p{M}\p{N}]|\p{Variation_Selector})+/gu, ' ')
    .replace(/(?<=\d) (?=\d)/g, '.')
    .replaceAll(' ', '');
}

export interface SeriesClues {
  readonly series?: string;
  readonly parentSeries?: string;
  readonly title?: string;
}

/** Undefined if the clues name none. A task is then a series of its own. */
export function seriesFrom({ series, parentSeries, title }: SeriesClues): string | undefined {
  return series ?? parentSeries ?? (normaliseTitle(title ?? '') || undefined);
}

/** Agents and series are known by name in any letter case. */
export function foldName(name: string): string {
  return name.normalize('NFC').toLowerCase();
}
