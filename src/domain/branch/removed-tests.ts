const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__)\/|(^|[/._-])(tests?|specs?)[._-][^/]*$|(Tests?|Spec)\.\w+$/;
const DECLARES_TEST =
  /^\s*((it|test)(\.\w+)*\s*[(`'"]|x(it|test)\b|(async )?def test|func Test|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\b)/;
const SKIPS_TEST =
  /\.(skip|todo)\b|\bx(it|test|describe)\s*[('"]|\b(skip|todo): *(true|['"])|mark\.(skip|xfail)|\bt\.Skip|#\[ignore|@(Disabled|Ignore|skip)\b/;

/** Rust keeps its tests beside the code. */
export function mayHoldTests(path: string): boolean {
  return TEST_PATH.test(path) || path.endsWith('.rs');
}

/** Reads a diff of such files, and names each that was deleted, lost tests or gained a skip. */
export function removedTests(diff: string): string[] {
  const files = diff
    .split(/^diff --git /m)
    .slice(1)
    .map((section) => {
      const lines = section.split('\n');
      const gained = (pattern: RegExp): number =>
        lines.reduce(
          (sum, line) =>
            sum + (/^[+-]/.test(line) && pattern.test(line.slice(1, 300)) ? (line[0] === '+' ? 1 : -1) : 0),
          0,
        );
      const path = /^"?a\/(.*?)"? "?b\//.exec(section)?.[1] ?? 'a test file';
      return {
        path,
        isDeleted: /^deleted file/m.test(section),
        tests: gained(DECLARES_TEST),
        skips: gained(SKIPS_TEST),
      };
    });
  return files.flatMap(({ path, isDeleted, tests, skips }) => {
    if (isDeleted && (tests < 0 || TEST_PATH.test(path))) return `${path} was deleted`;
    if (skips > 0) return `${path} now skips ${skips === 1 ? 'a test' : `${skips} tests`}`;
    return tests < 0 ? `${path} has ${-tests} fewer ${tests === -1 ? 'test' : 'tests'}` : [];
  });
}
