import picomatch from 'picomatch';
import { plainText } from '../../domain/gate/report/words.js';
import { LIMITS } from '../../domain/limits.js';

/** Matching takes time that grows as a power of the number of stars. */
const MAX_STARS = 6;

/** Tests paths against a glob, or a list of them. One that cannot be used matches everything, so it hides nothing. */
export function matcher(pattern: string | undefined): (path: string) => boolean {
  if (!pattern || pattern.length > LIMITS.nameChars || pattern.split('*').length > MAX_STARS + 1)
    return () => true;
  const patterns = pattern.includes('{') ? [pattern] : pattern.split(/, ?/).filter(Boolean);
  const tests = patterns.map((each) =>
    picomatch(each, { nocase: true, noextglob: true, basename: !each.includes('/') }),
  );
  return (path) => tests.length === 0 || tests.some((test) => test(plainText(path)));
}
