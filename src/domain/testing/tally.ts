import { plainLines } from './summaries.js';

// How many tests a runner says that it ran, and which of them failed. Skipped tests do not count.

/** Of each line of totals, the tests that passed or failed. */
const TOTALS = [
  /^[#ℹ] (?:pass|fail|cancelled) +\d+$/, // node:test, tape
  /^# \{ total: \d+,/, // node-tap
  /^Tests:? +\d+ \w+.*(?:\(\d+\)|\d+ total)$/, // Vitest, Jest
  /^\d+ (?:passing(?: \(\w+\))?|failing)$/, // Mocha
  /^(?:=+ )?\d+ \w+(?:, \d+ [\w ]+)* in [\d.]+s\b/, // pytest
  /^test result: (?:ok|FAILED)\. /, // Cargo
];
const RAN =
  /(\d+) (?:passed|failed|passing|failing)\b|(?:^[#ℹ]|[,{]) (?:pass|fail|cancelled):? +(\d+)(?=$|,| \})/g;

const SKIPPED =
  /\b(\d+) (?:skipped|deselected|pending|ignored|todo)\b|\b(?:skip|skipped|todo)[:= ] ?(\d+)|--- SKIP: /g;
const FAILING = [
  /^not ok \d+ (?:- )?(?!.*# TODO)(.+?)(?: # time=.*)?$/, // TAP
  /^✖ (.+) \([\d.]+ms\)$/, // node:test
  /^● (?!Console$)(.+)/, // Jest
  /^FAIL +\S+ > (.+)/, // Vitest
  /^(?:FAILED|ERROR) (\S+\.py\S*)/, // pytest
  /^(?:FAIL|ERROR): (\w+) \(/, // unittest
  /^test (.+) \.\.\. FAILED$/, // Cargo
  /^--- FAIL: (\S+)/, // Go
];

/** Mocha puts each of a test's suites on a line of its own. */
const MOCHA_FAILURE = /^\d+\) ((?:.+\n){0,6}?.+):$/gm;

/** Node counts a file that reports no test, as after `process.exit(0)`, as one test with the file's name. */
const FILE_AS_TEST = /^(?:(?:not )?ok \d+ -|[✔✖]) ((?:\/.*|\S*test\S*)\.[cm]?[jt]s)(?: \([\d.]+ms\))?$/;

const MOST_NAMES = 20;
const NAME_CHARS = 200;

/** Undefined if no runner gave a count. Several runs, as of the packages of a workspace, add up. */
export function countTests(output: string): number | undefined {
  const lines = plainLines(output);
  const counts = [byTotals(lines) ?? byTap(lines), byUnittest(lines), byGo(lines)];
  return counts.every((count) => count === undefined) ? undefined : sum(counts);
}

/** The tests that were skipped, and the files that reported none. It is rough, and only ever calls for a further run. */
export function countSkipped(output: string): number {
  const lines = plainLines(output);
  const skipped = lines.flatMap((line) => [...line.matchAll(SKIPPED)].map(([, a, b]) => Number(a ?? b ?? 1)));
  return sum(skipped) + countEmptyFiles(lines);
}

export function failingTests(output: string): string[] {
  const lines = plainLines(output);
  const [, ofMocha = ''] = lines.join('\n').split(/^\d+ failing$/m);
  const names = [
    ...lines.flatMap((line) => FAILING.flatMap((pattern) => pattern.exec(line)?.[1] ?? [])),
    ...[...ofMocha.matchAll(MOCHA_FAILURE)].map(([, name = '']) => name.replaceAll('\n', ' ')),
  ];
  return [...new Set(names)].slice(0, MOST_NAMES).map((name) => name.slice(0, NAME_CHARS));
}

function byTotals(lines: readonly string[]): number | undefined {
  const totals = lines.filter((line) => TOTALS.some((pattern) => pattern.test(line)));
  if (totals.length === 0) return undefined;
  const ran = totals.flatMap((line) => [...line.matchAll(RAN)].map(([, a, b]) => Number(a ?? b)));
  return Math.max(sum(ran) - countEmptyFiles(lines), 0);
}

function countEmptyFiles(lines: readonly string[]): number {
  const isNode = lines.some((line) => /^[#ℹ] duration_ms /.test(line));
  return isNode ? new Set(lines.flatMap((line) => FILE_AS_TEST.exec(line)?.[1] ?? [])).size : 0;
}

function byTap(lines: readonly string[]): number | undefined {
  if (!lines.some((line) => /^1\.\.\d+/.test(line))) return undefined;
  return lines.filter((line) => /^(not )?ok \d+(?!.*# (skip|todo))/i.test(line)).length;
}

function byUnittest(lines: readonly string[]): number | undefined {
  const numbers = (pattern: RegExp): number[] =>
    lines.flatMap((line) => pattern.exec(line)?.[1] ?? []).map(Number);
  const ran = numbers(/^Ran (\d+) tests? in [\d.]+s$/);
  const skipped = numbers(/^(?:OK|FAILED|NO TESTS RAN) \(.*\bskipped=(\d+)/);
  return ran.length > 0 ? Math.max(sum(ran) - sum(skipped), 0) : undefined;
}

/** Go names the tests that pass only with `-v` or `-json`. */
function byGo(lines: readonly string[]): number | undefined {
  const ended = lines.flatMap((line) => /(?:^|"Output":" *)--- (PASS|FAIL): /.exec(line)?.[1] ?? []);
  return lines.some((line) => line.includes('=== RUN ')) ? ended.length : undefined;
}

function sum(numbers: readonly (number | undefined)[]): number {
  return numbers.reduce<number>((total, each) => total + (each ?? 0), 0);
}
