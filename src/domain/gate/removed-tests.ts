const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__)\/|(^|[/._-])(tests?|specs?)[._-][^/]*$|(Tests?|Spec)\.\w+$/;
const DECLARES_TEST =
  /^\s*((it|test)(\.\w+)*\s*[(`'"]|x(it|test)\b|(async )?def test|func Test|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\b)/;
const SKIPS_TEST =
  /\.(skip|todo)\b|\bx(it|test|describe)\s*[('"]|\b(skip|todo): *(true|['"])|mark\.(skip|xfail)|\bt\.Skip|#\[ignore|@(Disabled|Ignore|skip)\b/;
/** A test is declared near the start of its line, and a minified line may be very long. */
const LINE_CHARS = 300;

/** Rust keeps its tests beside the code. */
export function mayHoldTests(path: string): boolean {
  return TEST_PATH.test(path) || path.endsWith('.rs');
}

/** Reads a diff of such files, and names each that was deleted, lost tests or gained a skip. */
export function removedTests(diff: string): string[] {
  const files = diff.split(/^diff --git /m).slice(1);
  return files.flatMap((file) => {
    const path = /^"?a\/(.*?)"? "?b\//.exec(file)?.[1] ?? 'a test file';
    const lost = -linesGained(file, DECLARES_TEST);
    const skips = linesGained(file, SKIPS_TEST);
    if (/^deleted file/m.test(file) && (lost > 0 || TEST_PATH.test(path))) return `${path} was deleted`;
    if (skips > 0) return `${path} now skips ${skips === 1 ? 'a test' : `${skips} tests`}`;
    return lost > 0 ? `${path} has ${lost} fewer ${lost === 1 ? 'test' : 'tests'}` : [];
  });
}

/** The added lines that match, less the removed ones. */
function linesGained(diff: string, pattern: RegExp): number {
  const lines = diff.split('\n');
  const count = (sign: string): number =>
    lines.filter((line) => line.startsWith(sign) && pattern.test(line.slice(1, LINE_CHARS))).length;
  return count('+') - count('-');
}
