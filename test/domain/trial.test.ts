import { expect, test } from 'vitest';
import { nextInTrial } from '../../src/domain/gate/trial.js';

const commandFrom = (source) => ({ command: `check of ${source}`, folder: '', source });
const PLAIN = {
  commands: [commandFrom('gate')],
  changesTests: false,
  addsTests: false,
  changesCheck: false,
  hasWorktree: true,
  hasBaseMoved: false,
};
const PASS = { result: 'passed', tests: 3 };
const FAIL = { result: 'failed', tests: 3 };
const SKIPS = { ...PASS, skipped: 1 };
const LATE = { result: 'timed_out' };

const after = (runs, { place, commands }, outcome) => [
  ...runs.filter((run) => run.place !== place),
  { place, ...commands[0], detail: '', failing_tests: [], ...outcome },
];

/** The places that it runs in and its finding, if the check passes wherever `world` says nothing else. */
function tried(given: object, world: object) {
  const path = [];
  for (let runs = []; ; ) {
    const next = nextInTrial({ ...PLAIN, ...given }, runs);
    if (typeof next === 'string') return `${path.join(' ')}: ${next}`;
    const name = next.mayBeKept ? 'kept' : next.place;
    path.push(name);
    runs = after(runs, next, { ...(world[name] ?? PASS), kept: next.mayBeKept });
  }
}

const OWN = { commands: [commandFrom('task')] };
const TESTS = { changesTests: true };
const MOVED = { hasBaseMoved: true };
const twice = { merge: FAIL, merge_again: FAIL };

test.each([
  [{}, {}, 'merge kept: passed'],
  [{}, { kept: FAIL }, 'merge kept: passed'],
  [{}, { kept: LATE, merge: { ...PASS, tests: 2 } }, 'merge kept base: fewer_tests'],
  [{}, { kept: { result: 'failed' }, merge: { result: 'passed' } }, 'merge kept: passed'],
  [{ addsTests: true }, {}, 'merge kept: passed'],
  [{ addsTests: true }, { merge: SKIPS, kept: SKIPS }, 'merge kept: passed'],
  [{ addsTests: true }, { merge: SKIPS }, 'merge kept base_tests: passed'],
  [
    { addsTests: true },
    { merge: SKIPS, base_tests: { ...PASS, tests: 2 } },
    'merge kept base_tests base: fewer_tests',
  ],
  [TESTS, { base_tests: { ...PASS, tests: 2 } }, 'merge base_tests kept base: fewer_tests'],
  [TESTS, {}, 'merge base_tests kept: passed'],
  [TESTS, { base_tests: FAIL }, 'merge base_tests: tests_changed'],
  [{ ...TESTS, addsTests: true }, { base_tests: FAIL }, 'merge base_tests base_and_new_tests kept: passed'],
  [{ ...TESTS, changesCheck: true }, {}, 'merge: tests_changed'],
  [{}, { merge: { ...PASS, tests: 2 } }, 'merge kept base: fewer_tests'],
  [{}, { merge: { result: 'passed' } }, 'merge kept base: fewer_tests'],
  [{}, { kept: { ...PASS, tests: 9 } }, 'merge kept base: passed'],
  [{}, { merge: { result: 'passed' }, kept: { result: 'passed' } }, 'merge kept: passed'],
  [TESTS, { merge: { result: 'passed' } }, 'merge base_tests kept: passed'],
  [TESTS, { merge: { ...PASS, tests: 2 } }, 'merge base_tests kept base: fewer_tests'],
  [{}, { merge: LATE }, 'merge base: check_failed'],
  [{}, { merge: LATE, base: LATE }, 'merge base: base_failing'],
  [{}, { merge: FAIL, worktree: FAIL }, 'merge worktree base: check_failed'],
  [{}, { merge: FAIL, worktree: FAIL, base: FAIL }, 'merge worktree base: base_failing'],
  [OWN, { merge: FAIL, worktree: FAIL, base: FAIL }, 'merge worktree base: check_failed'],
  [
    OWN,
    { merge: FAIL, worktree: FAIL, base: { ...FAIL, source: 'setup' } },
    'merge worktree base: base_failing',
  ],
  [{}, { merge: FAIL }, 'merge worktree merge_again: flaky_check'],
  [{}, twice, 'merge worktree merge_again: passes_only_in_worktree'],
  [MOVED, { ...twice, tip: FAIL }, 'merge worktree merge_again tip: passes_only_in_worktree'],
  [MOVED, twice, 'merge worktree merge_again tip base: fails_with_base'],
  [MOVED, { ...twice, base: FAIL }, 'merge worktree merge_again tip base: base_failing'],
  [{ ...MOVED, ...OWN }, { ...twice, base: FAIL }, 'merge worktree merge_again tip base: fails_with_base'],
  [{ hasWorktree: false }, { merge: FAIL, tip: FAIL }, 'merge tip base: check_failed'],
  [{ hasWorktree: false }, twice, 'merge tip: flaky_check'],
  [{ hasWorktree: false, ...MOVED }, twice, 'merge tip merge_again base: fails_with_base'],
])('%j, where %j, is %s', (given, world, expected) => {
  expect(tried(given, world)).toBe(expected);
});

test('on every input it ends soon, accepts nothing red, and blames nobody on a kept result', () => {
  const outcomes = [
    PASS,
    SKIPS,
    { ...PASS, tests: 1 },
    { result: 'passed' },
    FAIL,
    LATE,
    { result: 'not_run' },
  ];
  const flags = Object.keys(PLAIN).slice(1);
  const findings = new Set();
  const explore = (given, runs, depth) => {
    const next = nextInTrial(given, runs);
    if (typeof next !== 'string') {
      if (depth >= 5) throw new Error(`a sixth run after ${JSON.stringify(runs)}`);
      for (const outcome of outcomes)
        explore(given, after(runs, next, { ...outcome, kept: next.mayBeKept }), depth + 1);
      return;
    }
    findings.add(next);
    const passes = (place) => runs.find((run) => run.place === place)?.result === 'passed';
    const byOwnersTests = !given.changesTests || passes('base_tests') || passes('base_and_new_tests');
    const holds =
      next === 'passed'
        ? passes('merge') && byOwnersTests && !given.changesCheck
        : !runs.some(({ kept }) => kept) &&
          (next !== 'check_failed' || passes('base') || given.commands[0].source === 'task');
    if (!holds) throw new Error(`${next} for ${JSON.stringify([given, runs])}`);
  };
  for (let bits = 0; bits < 2 ** flags.length; bits++)
    for (const source of ['gate', 'task']) {
      const given = Object.fromEntries(flags.map((flag, at) => [flag, Boolean(bits & (1 << at))]));
      explore({ ...given, commands: [commandFrom(source)] }, [], 0);
    }
  expect(findings.size).toBe(8);
});
