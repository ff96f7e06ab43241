import { lastWords } from '../run/run-ending.js';
import { plainLines } from '../testing/summaries.js';

/** How test runners and compilers name a failure, the most telling first. */
const TELLS_FAILURE = [
  /^\s*(not ok\b|[✖✗×●] (?!failing tests)|FAIL(ED)?\b|--- FAIL|ERROR:|\d+\) |rspec \.)|\.\.\. FAILED$/,
  /\b(\w*Error|error(\[\w+\]| TS\d+)?|panicked at|fatal)\b:? |: command not found/,
];
const MOST_LINES = 4;
const LINE_CHARS = 120;

/** The lines of a check's output that tell what failed. A runner's last lines are only its totals. */
export function failingLines(output: string): string {
  // In TAP, `error: |-` only announces the lines that follow.
  const lines = plainLines(output).filter((line) => !line.endsWith(': |-'));
  const telling = new Set(TELLS_FAILURE.flatMap((pattern) => lines.filter((line) => pattern.test(line))));
  return (
    [...telling]
      .slice(0, MOST_LINES)
      .map((line) => line.slice(0, LINE_CHARS))
      .join(' | ') || lastWords(output)
  );
}
