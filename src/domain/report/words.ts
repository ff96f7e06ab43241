// The few places where wording matters, in Korean and English.

const LOOK_ALIKES: Record<string, string> = {
  '“': '"',
  '”': '"',
  '「': '"',
  '」': '"',
  '‘': "'",
  '’': "'",
  '【': '[',
  '】': ']',
  '、': ',',
  '。': '.',
  '〜': '~',
  '∼': '~',
  '⇒': '→',
  '➜': '→',
  '➡': '→',
  '⟶': '→',
  '\u00a0': ' ',
  '\u3000': ' ',
  '\u200b': '',
  '\ufeff': '',
  '\ufe0f': '',
};
const ODD_CHARACTER = new RegExp(`[\\uff01-\\uff5e]|${Object.keys(LOOK_ALIKES).join('|')}`, 'g');

/** One form for the ways to type the same thing: composed letters, and plain punctuation. */
export function plainText(text: string): string {
  return text.normalize('NFC').replace(ODD_CHARACTER, (char) => LOOK_ALIKES[char] ?? char.normalize('NFKC'));
}

/** For comparing: letter case and spacing make no difference either. */
export function comparable(text: string): string {
  return plainText(text).toLowerCase().replace(/\s+/g, ' ').trim();
}

const WRAPPING = ' \t*`"\'()[].,;:!';

/** Takes off what is around a value: emphasis, quotes, brackets, a full stop. */
export function bare(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && WRAPPING.includes(text.charAt(start))) start++;
  while (end > start && WRAPPING.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

const NOTHING =
  /^(|[-–—]{1,3}|none|no|nothing|nil|null|n\/?a|not applicable|(해당 ?)?(사항 ?)?없(음|다|습니다))$/i;

export function saysNothing(text: string): boolean {
  return NOTHING.test(bare(text.trim()));
}

/** "none", also with a remark after it: "none (all done here)". */
export function beginsWithNothing(text: string): boolean {
  return saysNothing(bare(text).split(/[(,;:—–]|\. | - /, 1)[0] ?? '');
}

export function isDeletionWord(text: string): boolean {
  return /^(deleted?|removed|d|(파일 ?)?(삭제|제거) ?(됨|함|했다|했음|완료)?)$/i.test(bare(text));
}

const UNCONFIRMED = new RegExp(
  [
    '미확인|미검증',
    '(확인|검증|테스트)[은는을를이가도]? ?(하지|되지|해 ?보지)[는도]? ?(못|않)',
    '(확인|검증)[은는을를이가도]? ?(못 ?[했함하해]|안 ?[됐됨되했함]|불가|할 수 ?[가는]? ?없)',
    '테스트[은는를가도]? ?(실행하|돌리|돌려 ?보)지[는도]? ?(못|않)',
    "(\\bnot|n't|\\bcannot|\\bunable to) ((yet|been|able to) ){0,3}(run|execute) ((the|any|its) )?(tests|test suite|them)\\b",
    "\\btests (were |have |could )?(not|weren't|haven't|couldn't) (be |been )?(run|executed)\\b",
    '\\bun(confirmed|verified|tested)\\b',
    "(\\bnot|n't|\\bcannot|\\bnever|\\bunable to) ((yet|be|been|able to|fully|actually|independently) ){0,3}(verif(y|ied)|confirm(ed)?|tested)\\b",
  ].join('|'),
  'gi',
);
const QUOTED = /`[^`\n]{0,2000}`|"[^"\n]{0,2000}"|(?<!\w)'[^'\n]{0,200}'(?!\w)/g;

/** The phrase with which a text admits that it has not checked something. Quotes and names are not claims. */
export function unconfirmedPhrase(text: string): string | undefined {
  if (text.search(UNCONFIRMED) === -1) return undefined;
  const own = text.replace(QUOTED, ' ');
  for (const { 0: phrase, index } of own.matchAll(UNCONFIRMED)) {
    const before = own.slice(Math.max(0, index - 30), index);
    const after = own.slice(index + phrase.length, index + phrase.length + 30);
    const isName = /[/_]$/.test(before) || /^([/_]|[\w-]*\.[a-z]{1,5}\b)/.test(after);
    const isDenied =
      /\b(no|0|zero|nothing( is| was| remains| left)?) $/i.test(before) ||
      (/^(미|un)/i.test(phrase) &&
        /^ ?(항목|사항|건수?|items?)?[은는이가:]? ?(없|0(?![\d.])|none\b)/i.test(after));
    if (!isName && !isDenied) return phrase;
  }
  return undefined;
}

const FAILURES = [
  /^\W{0,6}(fail(ed|ure)?\b|실패(?![가-힣])|실패(함|했|하였))(?!\W{0,3}(0|없|none))/,
  /^\W{0,6}(fails|failing)\b(?!.{0,80}\b(pass(es|ed)|as (expected|intended))\b)|\bstill (fails?|failing|red)\b(?!.{0,80}\bas (expected|intended))|(여전히|아직) ?실패/,
  /(?<![\d.])[1-9]\d{0,6} ?(tests? )?(failed|failing|failures?|[개건] ?실패)/,
  /^(❌|timed out|traceback \(most recent call last|found [1-9]\d* errors?)|: command not found$|\berror ts\d{4}:/,
];
const FAILURE = new RegExp(FAILURES.map(({ source }) => source).join('|'), 'i');

/** "failed before the change, and passes now" */
const MENDED =
  /^\W{0,6}failed (before|without|initially|at first)\b.{0,80}\b(now pass(es)?|pass(es|ed) (now|after))\b/i;
/** "passed; the full suite still fails" tells of another command. */
const OF_WIDER_RUN =
  /^\W{0,6}(\d+ )?passed[;.,( ]{1,3}(but )?(the |a )?(broader|wider|full|whole) (test )?(suite|run)\b.*/i;

/** For a result with no exit code: it opens with the word, counts failures, or is a crash in a tool's own words. */
export function saysFailed(result: string): boolean {
  return FAILURE.test(result) && FAILURE.test(result.replace(MENDED, '').replace(OF_WIDER_RUN, ''));
}

/** Whether it speaks of passes, a wider suite or old faults, so that a failure in it may be of another run. */
export function tellsOfOtherRuns(text: string): boolean {
  return /\b(pass(es|ed|ing)|broader|wider|full|whole|unrelated|pre-?existing)\b|통과/i.test(text);
}

export function tellsOutcome(text: string): boolean {
  return /\b(pass(es|ed)?|ok|succeed(s|ed)|fail(s|ed)|print(s|ed)|show(s|ed))\b|통과|성공|실패|결과|출력/i.test(
    text,
  );
}

export function tellsOfRerun(text: string): boolean {
  return /\b(ran|re-?r[au]n|retr(y|ied)|again|after|then|now|final(ly)?)\b|재실행|재시도|다시|수정 ?후|고친 ?[뒤후]/i.test(
    text,
  );
}

/** "If you want, I can add docs." */
export function isOffer(text: string): boolean {
  return /^\W{0,4}(if you|let me know|(do you )?want me|shall i|happy to|feel free|i (can|could) |(원하|필요하)(시|신다)?면)/i.test(
    text,
  );
}

export function isHypothetical(text: string): boolean {
  return /\b(should|would|will|might|ought to|going to)\b|[될할날일] ?(것|겁|거)|예정|예상/i.test(
    text.includes('`') ? text.replace(QUOTED, '') : text,
  );
}
