// Retries get new ids and new titles, so a title is reduced to the words that say what the work is.
// Never change a result of this file: the first release stored no keys, so its events get theirs from here.
// A better rule goes in `keyOfTitle`, which may build on this one.

const EVENT_TAG = /\[\s*event\s*:[^\]]*\]/;
const REJECTED =
  /(?<!(?:promise|unhandled) )\breject(?:ed|ion|\s*:)|sent back|반려(?!동물|식물|[견묘인자])|(?:거절|거부)(?:[되됨돼된]|\s*(?:사유|:))/;
/** It may have one more pair of brackets inside. */
const REMARK = /[([{【](?:[^()[\]{}【】]|[([{【][^()[\]{}【】]*[)\]}】])*[)\]}】]/g;

/** A longer number, or one that goes on as a date or a version does, is part of the topic. */
const COUNT = String.raw`(?:\d{1,2}(?:\s*(?:/|of)\s*\d{1,2})?(?![a-z가-힣\d]|[.:/-]\d)|(?:two|three|four|five)\b)`;
const NO_WORD_NEXT = String.raw`(?!\s*[a-z가-힣])`;
const NUMBER_SIGN = String.raw`(?:#|no\.|=|x|-)`;
const AGAIN = 're-?(?:try|run|do|attempt|generat(?:e|ion))';
const AGAIN_KO = '(?:재?시도|재생성|재실행|재요청|재작업)';
const TIMES_KO = '(?:회차|차|회|번째|번)';
const ATTEMPT_COUNTERS = [
  String.raw`\b(?:attempt|${AGAIN})\s*${NUMBER_SIGN}\s*${COUNT}`,
  // Before a word, a number may count things: "Retry 12 failed jobs", "Take 5 screenshots".
  String.raw`\b(?:attempt|${AGAIN}|try|take)\s*(?::|${NUMBER_SIGN})?\s*${COUNT}${NO_WORD_NEXT}`,
  String.raw`\b(?:attempt|re-?try|re-?run)\s*(?=\d\b)${COUNT}`,
  String.raw`\b(?:\d{1,2}(?:st|nd|rd|th)|first|second|third|fourth|fifth|another|final|last)\s+(?:attempt|try|${AGAIN})\b`,
  String.raw`(?:(?<!\d)\d{1,2}\s*${TIMES_KO}|[첫두세네]\s*번째)\s*(?:${AGAIN_KO}|재(?=작성))`,
  String.raw`${AGAIN_KO}\s*[#:]?\s*\d{1,2}\s*${TIMES_KO}(?![가-힣])`,
  String.raw`재?시도\s*[#:]?\s*${COUNT}|(?:재생성|재실행)\s*(?:#\s*|(?=\d\b))${COUNT}`,
  String.raw`[([]\s*(?:\d{1,2}\s*차|(?:\d{1,2}|[두세네])\s*번째)\s*[)\]]`,
].map((source) => new RegExp(source));
const TODAY = [
  /\b(?:for\s+)?today(?:['’]?s)?\b/,
  /(?:오늘|(?<![가-힣])금일)(?:\s[의자](?![가-힣])|자의|의|자(?![료동산])|치)?/,
];
const RETRY = [
  /\b(?:re-?tr(?:y|ied|ying)(?:\s+of)?|re-?run(?:ning|\s+of)?|re-?do|re-?attempt|resubmit(?:ted)?|(?:try\s+)?again)\b/,
  /재시도|재요청|재작업|재수행|리트라이|(?<![가-힣])다시(?![가-힣])|다시(?=생성|실행|작성)/,
];
/** "Regenerate X" is both "X, again" and "Generate X, again", so the plain verb has to go too. */
const GENERATION = [
  /\b(?:(?:re-?)?generat(?:e|ed|ing|ion(?:\s+of)?)|regen)\b/,
  /(?:재\s?)?(?:생성|실행)(?:하기)?(?=$|[^가-힣]|요청|재시도)|재생성|재실행/,
];
const LEADING_RUN = /^[^a-z\d가-힣]*run\b/;
const DONE_OVER = /\bre-?(?=(?:build|write|create)\b)|재(?=작성)/;

/** C, C++ and C# are three topics. */
const LANGUAGE_SIGNS = /(?<=\b[cf])(?:\+\+|#(?!\d))/g;

const NOISE = new RegExp(
  [EVENT_TAG, ...ATTEMPT_COUNTERS, ...TODAY, ...RETRY, ...GENERATION, DONE_OVER]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Empty if the title says nothing but that it is a retry. */
export function keyByFirstRule(title: string): string {
  // Compiling the classes of all scripts takes 2 ms, and most titles have no need of them.
  const isPlain = /^[ -~가-힣]*$/.test(title);
  const text = (isPlain ? title : title.normalize('NFKC')).toLowerCase();
  const words = text
    .replaceAll('_', ' ')
    .replace(REMARK, (remark) => (REJECTED.test(remark) ? ' ' : remark))
    .replace(NOISE, ' ')
    .replace(LEADING_RUN, '')
    .replace(LANGUAGE_SIGNS, (sign) => (sign === '#' ? 'sharp' : 'pp'));
  // Numbers stay apart: versions 1.12 and 11.2 are two topics.
  return words
    .replace(isPlain ? /[^a-z\d가-힣]+/g : /(?:[^\p{L}\p{M}\p{N}]|\p{Variation_Selector})+/gu, ' ')
    .replace(/(?<=\d) (?=\d)/g, '.')
    .replaceAll(' ', '');
}
