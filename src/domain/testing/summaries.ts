import type { RunKind } from './runners.js';

// What test runners and builds say of their own result. Every pattern is for a whole line, to pass over a test's name.

export interface Summary {
  /** `none` if it ran no test, or never started. */
  readonly result: 'green' | 'red' | 'none';
  readonly line: string;
}

/** The start of a line of totals. */
const TOTALS =
  /^(=+ |\[\w+\] |[#ℹ✓✔✖✗] )?(\d+%? (?!\|)|(tests?( files| suites| run| finished| result)?|results?|summary|examples|suites|total|passed|failed|ok|executed|ran)[:!\s])/i;
const FAILED_COUNT =
  /(?<![\w.])[1-9]\d* (tests? )?(failed|failing|fail|failures?|errors?|exceptions?)\b|(?<!expected )\b(failed|failures|errors)[:=] *[1-9]/i;
const PASSED_COUNT =
  /(?<![\w.])[1-9]\d* (tests? )?(passed|passing|pass\b)|[1-9]\d* (examples?|specs?|tests?|assertions)(,|, with) 0 failures|\b(passed|tests run): +[1-9]|^100% tests passed/i;

const RED = [
  /^FAILED( \(|\s+\S+::|$)/, // unittest, pytest
  /^[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$/, // pytest, told to be very quiet
  /^(--- )?FAIL(\s|:|$)/, // Go, Jest, Vitest
  /^(Type )?Errors +[1-9]\d* (errors?|failed)$/, // Vitest, of what went wrong outside its tests
  /^(ERROR: Coverage for .* does not meet|Jest: .*coverage threshold .* not met)/,
  /^(not ok \d+(?!.*# TODO)|[#ℹ] (fail|cancelled) +[1-9])/, // TAP, Node
  /^(\[\w+\] )?BUILD FAIL|^(FAILURES|ERRORS)!|^Result: FAIL|^\*\* TEST FAILED/, // Maven, Gradle, PHPUnit, prove, Xcode
  /^(test result: FAILED|error: (test failed|could not compile))/, // Cargo
  /^(g?make(\[\d+\])?: \*\*\* |npm (ERR!|error) (Test failed|Lifecycle script)|ELIFECYCLE|evaluation failed)/,
  /^(DO \*NOT\* COMMIT|!+ Interrupted|ERROR: (coverage failure|.*commands failed))/i, // SymPy, pytest, tox
];
const GREEN = [
  /^OK( \(.*\))?$|^OK, but /, // unittest, PHPUnit
  /^ok\s+\S+\s+(\(cached\)|[\d.]+s)(?!.*no tests to run)|^PASS$/, // Go
  /^\.[.sxX]* +\[100%\]$/, // pytest, told to be very quiet
  /^[#ℹ] fail +0$/, // Node
  /^(\[\w+\] )?BUILD SUCCESS|^Result: PASS|^\*\* TEST SUCCEEDED|^congratulations :\)/,
  /^\[ +PASSED +\] [1-9]|^(\S+ ){0,3}all (\d+ )?tests (passed|successful)/i, // GoogleTest, Catch2, Dart, scripts
];
const RED_BUILD = [/\berror( TS\d+|\[E\d+\])?: /, /^Found [1-9]\d* errors?|^✖ \d+ problems? \([1-9]/];
const GREEN_BUILD = [
  /^(Finished .*target\(s\)|All checks passed|Success: no issues|Build succeeded|\[100%\] Built target)/,
  /^(✓ )?(built in |compiled successfully)/i,
];
const NONE = [
  /^(=+ )?no tests? (ran|found|were found|files found|executed|to run)|^No examples found|^NO TESTS RAN/i,
  /^(Ran 0 tests|[#ℹ] (tests|pass) 0$|0 (passing|examples|runs,)(?!.* [1-9]\d* error)|(test result: ok\.|ok \|) 0 passed)|\[no test(s to run| files)\]$/,
  /^(=+ )?(\d+ (skipped|deselected|warnings?),? )+in [\d.]+s/,
  /^Tests:? +((\d+ (skipped|todo)[,| ]+)+(\(\d+\)|\d+ total)|no tests)$/, // Vitest, Jest
  /^(testing: warning: no tests to run|No test matches the given|Error: No tests found)/, // Go, .NET, Playwright
  /^(npm (ERR!|error) Missing script|Error: no test specified|g?make: \*\*\* No (rule to make target|targets specified))/i,
  /^(ERROR: (file or directory )?not found: |Command running in background)|: error: unrecognized arguments/,
  /^\S*python[\d.]*: (No module named|can't open file)|^error: Failed to spawn/,
];
const NOT_FOUND = /^\S*(sh|env|timeout):.*(not found|No such file or directory)/;

const LACKS_MODULE =
  /^(E +)?(ModuleNotFound|Import)Error: No module named|^Error: Cannot find (module|package) '[@\w]/;
const RAN_TESTS = /\b[1-9]\d* (passed|passing|failed|failing)\b|^Ran [1-9]|^[#ℹ] tests [1-9]/;

const LINE_CHARS = 500;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it takes colours out
const COLOUR = /\x1b\[[\d;]*m/g;

export function plainLines(output: string): string[] {
  return output
    .replace(COLOUR, '')
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, LINE_CHARS));
}

/** Whether it is a runner's line of totals, with failures among them. */
export function countsFailures(line: string): boolean {
  return TOTALS.test(line) && FAILED_COUNT.test(line);
}

/** The line with which a run stopped for want of a module, before its first test. */
export function lackedModule(lines: readonly string[]): string | undefined {
  return lines.some((line) => RAN_TESTS.test(line))
    ? undefined
    : lines.find((line) => LACKS_MODULE.test(line));
}

/** In the order of the output. `program` is the name that a shell would report as not found. */
export function summariesIn(lines: readonly string[], kind: RunKind, program: string): Summary[] {
  const summaries = lines.flatMap((line): Summary | [] => {
    const isAbsent = NOT_FOUND.test(line) && line.includes(program);
    const result = isAbsent ? 'none' : resultOf(line, kind);
    return result ? { result, line } : [];
  });
  // unittest, Node and Go close a run of no tests as they close a good one.
  return summaries.filter(
    ({ result }, at) =>
      result !== 'green' || !/^(Ran 0 tests|. pass 0$|testing: warning)/.test(summaries[at - 1]?.line ?? ''),
  );
}

function resultOf(line: string, kind: RunKind): Summary['result'] | undefined {
  const matches = (patterns: readonly RegExp[]): boolean => patterns.some((pattern) => pattern.test(line));
  if (matches(NONE)) return 'none';
  if (matches(RED) || countsFailures(line) || (kind === 'build' && matches(RED_BUILD))) return 'red';
  const countsPasses = TOTALS.test(line) && PASSED_COUNT.test(line);
  return countsPasses || matches(GREEN) || (kind === 'build' && matches(GREEN_BUILD)) ? 'green' : undefined;
}
