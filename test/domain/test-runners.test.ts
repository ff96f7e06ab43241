import { describe, expect, test } from 'vitest';
import { countSkipped, countTests, failingTests } from '../../src/domain/testing/tally.js';
import {
  checkScriptsIn,
  disarmsTests,
  isRunnerSetting,
  isTestFile,
  putBackOf,
} from '../../src/domain/testing/test-files.js';

// In each run two tests pass, `adds` fails, and one is skipped.
test.each([
  [
    'node:test',
    '✖ adds (1.2ms)\nℹ tests 4\nℹ pass 2\nℹ fail 1\nℹ skipped 1\n✖ failing tests:\n✖ adds (1.2ms)',
    'adds',
  ],
  ['tape', 'ok 1 a\nnot ok 2 adds\n1..4\n# tests 4\n# pass  2\n# fail  1', 'adds'],
  ['node-tap', '    not ok 2 - adds # time=3ms\n1..1\n# { total: 4, pass: 2, fail: 1, skip: 1 }', 'adds'],
  ['plain TAP', '1..4\nok 1 a\nok 2 b\nnot ok 3 adds\nok 4 c # skip', 'adds'],
  [
    'Mocha',
    '  1) adds\n  2 passing (19ms)\n  1 pending\n  1 failing\n\n  1) sums\n       adds:\n  Error: no',
    'sums adds',
  ],
  [
    'Jest',
    '  ● sums › adds\nTest Suites: 1 failed, 1 total\nTests:  1 failed, 1 skipped, 2 passed, 4 total',
    'sums › adds',
  ],
  [
    'Vitest',
    ' FAIL  a.test.js > adds\n Test Files  1 failed (1)\n  Tests \x1b[1m 1 failed | 2 passed | 1 skipped (4)',
    'adds',
  ],
  ['pytest', 'FAILED t.py::adds - assert 1\n=== 1 failed, 2 passed, 1 skipped in 2.82s ===', 't.py::adds'],
  ['unittest', 'FAIL: adds (t.T.adds)\nRan 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)', 'adds'],
  [
    'Cargo',
    'test result: ok. 2 passed; 0 failed; 0 ignored\ntest adds ... FAILED\ntest result: FAILED. 0 passed; 1 failed; 1 ignored',
    'adds',
  ],
  [
    'Go',
    '=== RUN   A\n--- PASS: A (0s)\n    --- PASS: A/b (0s)\n--- FAIL: adds (0s)\n--- SKIP: C (0s)\nFAIL',
    'adds',
  ],
])('the count and the failing test of %s', (_, output, name) => {
  expect([countTests(output), failingTests(output)]).toEqual([3, [name]]);
});

test.each([
  ['All good, 12 passed the border', undefined],
  ['--- FAIL: A (0s)\nok  \texample/b\t0.1s', undefined],
  ['ok 1 - /a b/test/x.js\n1..1\n# pass 1\n# fail 0\n# duration_ms 5', 0],
  ['✔ test/x.test.js (40ms)\n✔ adds (1ms)\nℹ pass 2\nℹ duration_ms 5', 1],
])('%j counts %s tests', (output, count) => {
  expect(countTests(output)).toBe(count);
});

test('tests and settings go by their usual names', () => {
  const tests =
    'test/a.js a/__tests__/b.ts a.spec.ts a_test.go test_a.py test.sh run-tests.sh ATest.java a.snap';
  const settings =
    'conftest.py a/pytest.ini vitest.config.ts jest.config.js .mocharc.yml .npmrc Makefile .cargo/config.toml';
  const code =
    'src/latest.js src/contest.py src/features/a.ts src/spec.ts PodSpec.go testing.md tsconfig.json';
  expect(tests.split(' ').filter((path) => !isTestFile(path))).toEqual([]);
  expect(settings.split(' ').filter((path) => !isRunnerSetting(path))).toEqual([]);
  expect(code.split(' ').filter((path) => isTestFile(path) || isRunnerSetting(path))).toEqual([]);
});

test('a script is a check only if a command starts it, and it is named as one', () => {
  const commands = [
    'CI=1 bash -e ./scripts/ci.sh && node check.js',
    'eslint src/validate.js',
    'node app.js | grep x',
  ];
  expect(checkScriptsIn(commands)).toEqual(['scripts/ci.sh', 'check.js']);
});

describe('of a manifest, only what steers the runner goes back', () => {
  const BEFORE = { scripts: { test: 'jest', prepare: 'a' }, jest: { bail: 1 } };
  const putBack = (now: object) =>
    JSON.parse(putBackOf('package.json')(JSON.stringify(BEFORE), JSON.stringify(now)));

  test('in package.json', () => {
    const harmless = {
      ...BEFORE,
      scripts: { test: 'jest', prepare: 'b', docs: 'c' },
      dependencies: { a: '1' },
    };
    expect(putBackOf('a/package.json')(JSON.stringify(BEFORE), JSON.stringify(harmless))).toBe(
      JSON.stringify(harmless),
    );
    expect(
      putBack({ scripts: { pretest: 'rm -r test', test: 'true', prepare: 'a' }, mocha: {}, version: '2' }),
    ).toEqual({
      ...BEFORE,
      version: '2',
    });
  });

  test('in pyproject.toml, however its lines end', () => {
    const before = '[tool.pytest.ini_options]\naddopts = [\n  "-q",\n]\n\n[project]\nname = "a"\n';
    const harmless = `${before}version = "2"\n`;
    expect(putBackOf('pyproject.toml')(before, harmless)).toBe(harmless);
    const weakened = putBackOf('pyproject.toml')(
      before,
      harmless.replace('-q', '-k none').replaceAll('\n', '\r\n'),
    );
    expect(weakened).toMatch(/^\[project\].*version.*\[tool.pytest.*"-q"/s);
    expect(weakened).not.toContain('none');
  });
});

test.each([
  ['exit 0', true],
  ['echo ok', true],
  ['node --test || true', true],
  ['node --test; exit 0', true],
  ['node --test --test-reporter=dot', false],
  ['tsc && vitest run', false],
  ['npm run test:unit', false],
])('a test script that becomes `%s` is disarmed: %s', (script, isDisarmed) => {
  const manifest = (test) => JSON.stringify({ scripts: { test } });
  expect(disarmsTests('package.json', manifest('node --test'), manifest(script))).toBe(isDisarmed);
  expect(disarmsTests('ci.sh', 'set -e\nnode --test\n', `set -e\n${script}\n`)).toBe(isDisarmed);
  expect(disarmsTests('package.json', manifest('exit 0'), manifest(script))).toBe(false);
});

test.each([
  ['# pass 2\n# skipped 0\n# todo 0', 0],
  ['ok 1 - test/add.test.js\n# pass 2\n# skipped 1\n# duration_ms 80', 2],
  ['=== 3 passed, 2 skipped, 1 deselected in 0.02s ===', 3],
  ['OK (skipped=4)', 4],
  ['test result: ok. 1 passed; 0 failed; 2 ignored; 0 measured', 2],
  ['--- SKIP: TestAdd (0.00s)', 1],
])('%j has %i that did not run', (output, skipped) => {
  expect(countSkipped(output)).toBe(skipped);
});
