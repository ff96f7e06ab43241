import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withTwins } from '../../scripts/ascii-first.mjs';

test.each([
  String.raw`/^[\p{L}\p{M}\p{N}._+@#/-]+$/u.test(text)`,
  String.raw`text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, '')`,
  String.raw`text.replace(/(?!\t|\r$)\p{Cc}/gu, '?')`,
  String.raw`text.replace(/[^\p{M}]\[?\P{L}|\p{Zl}/gu, '?')`,
])('the build changes no result of %s', (expression) => {
  const code = `return ${expression}`;
  expect(withTwins(code)).not.toBe(code);
  const [given, built] = [code, withTwins(code)].map((body) => new Function('text', body));
  const texts = (['binary-ascii', 'grapheme'] as const).map((unit) => fc.string({ unit, maxLength: 4 }));
  fc.assert(
    fc.property(fc.oneof(...texts), (text) => built(text) === given(text)),
    { seed: 1, numRuns: 1000 },
  );
});
