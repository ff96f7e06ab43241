import { keyByFirstRule } from './first-title-rule.js';

const AGAIN = '(?:re-?try|re-?run|re-?do|resubmit|regenerate)';
const MECHANISM =
  '(?:logic|polic(?:y|ies)|button|loop|handl(?:er|ing)|mechanism|strategy|behaviou?r|count(?:er)?|limit|delay|backoff|queue|budget|support|storm)s?';
const TAKES_A_NOUN =
  '(?:an?|the|for|with|without|on|of|to|add|fix|implement|remove|test|document|support|enable|disable)';

/** A word for "again" is the topic inside a sentence, and where its neighbour makes it a noun. */
const AGAIN_AS_TOPIC = new RegExp(
  [
    String.raw`(?<=[a-z] )(?<!\bplease )${AGAIN}(?= (?!(?:attempt|again|of|(?:for )?today|x\d+|no|two|three|four|five)\b)[a-z])`,
    String.raw`(?<=\b${TAKES_A_NOUN} )${AGAIN}\b(?! ?#?\d)`,
    String.raw`\b${AGAIN}(?=[-_ ]${MECHANISM}\b|-after\b)`,
    '(?:재시도|재실행|재생성|리트라이)(?=[을를] | ?(?:로직|기능|정책|횟수|버튼|간격|설정|큐))',
  ].join('|'),
  'gi',
);

/** The words of a title that say what the work is. Empty if there are none. */
export function topicOf(title: string): string {
  // Spelt out, a word gets past the first rule, which then closes the gaps.
  return keyByFirstRule(title.replace(AGAIN_AS_TOPIC, (word) => [...word].join(' ')));
}
