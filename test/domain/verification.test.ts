import { describe, expect, test } from 'vitest';
import { verificationAfter } from '../../src/domain/run/verification.js';

const folded = (...runs: [command: string, exitCode?: number, output?: string][]) =>
  runs.reduce(
    (earlier, [command, exitCode, output = '']) => verificationAfter(earlier, { command, exitCode, output }),
    undefined,
  );
const each = (text: string) => text.trim().split(/\s*¦\s*/);

describe('what a command is', () => {
  test.each([
    ...each(`pytest -q ¦ /bin/bash -lc 'cd /repo && PYTHONPATH=src python3 -m pytest tests/a.py -k "x or y"' ¦
      /usr/bin/zsh -lc "timeout -k 5 120s .venv/bin/python -W error -m unittest discover" ¦ uv run --with pytest pytest ¦
      poetry run pytest ¦ conda run -n env python -m pytest ¦ coverage run -m pytest ¦ env -u CI A=1 npx --yes jest a.test.js ¦
      python tests/runtests.py admin --parallel 1 ¦ ./tests/runtests.py ¦ bin/test sympy/core ¦ python bin/test ¦ tox -e py39 ¦
      python manage.py test ¦ ./gradlew :core:test --tests Foo ¦ ./mvnw -q -pl core -Dtest=Foo test ¦ mvn verify ¦
      make -C build -j 4 check ¦ make test ¦ go test ./... ¦ cargo +nightly test -p a ¦ cargo nextest run ¦ npm t ¦
      npm run test:unit -- a ¦ pnpm --filter web test ¦ yarn jest ¦ pnpm exec vitest run ¦ node --test ¦ node test.js ¦
      node node_modules/jest/bin/jest.js ¦ bundle exec rspec ¦ ruby -Itest test/a_test.rb ¦ vendor/bin/phpunit ¦ bun test ¦
      dotnet test ¦ mix test ¦ ctest --output-on-failure ¦ bash run_tests.sh ¦ python /tmp/test_fix.py ¦ sbt "testOnly a.B" ¦
      (cd web && npm test) ¦ source venv/bin/activate; pytest > log 2>&1 ¦ watcher step -- npm test ¦ npx playwright test ¦
      docker compose exec -T web pytest ¦ docker run --rm image npm test ¦ rustup run stable cargo test ¦ mvn -q clean install ¦
      dbus-run-session -- xvfb-run -a pytest ¦ command python -m pytest ¦ Rscript -e 'stopifnot(f(1) == 2)' ¦
      julia -e 'using Pkg; Pkg.test()' ¦ python -c 'if f() != 1: raise AssertionError' ¦
      python -c 'from a.tests.test_b import *; run()' ¦ python -c 'import m; m.test_add()' ¦ ./tests/run.sh ¦
      python -c 'import sympy; sympy.test("core")' ¦ build/all --gtest_filter=A.b ¦ node .yarn/yarn-3.2.0.cjs test ¦
      docker exec -w /app box pytest ¦ python -c 'import a; assert a.f() == 1' ¦ pwsh.exe -Command 'python -m unittest'`),
    `/bin/bash -lc "python - <<'PY'\nimport a\nassert a.f(\\"it's\\") == 1\nPY"`,
    'python - <<PY\nimport public_tests\npublic_tests.run()\nPY',
    "cat > a.py <<'EOF'\nit's\nEOF\npytest \\\n  -q\n",
  ])('a test: %s', (command) => {
    expect(folded([command, 0])).toMatchObject({ kind: 'test', result: 'green' });
    expect(folded([command, 1])).toMatchObject({ kind: 'test', result: 'red' });
  });

  test.each(
    each(`npx tsc --noEmit ¦ npm run build ¦ pnpm lint ¦ cargo check ¦ cargo test --no-run ¦ go vet ./... ¦ go test -c ¦ make -j8 ¦
      python -m py_compile a.py ¦ ruff check . ¦ node --check a.js ¦ mvn package -DskipTests ¦ gcc -o test test.c ¦
      ./gradlew build -x test ¦ ./gradlew compileTestJava ¦ cmake --build build ¦ python verify.py ¦ tox -e lint ¦
      node test/parser.js ¦
      cargo fmt --check ¦ python -m sphinx docs out ¦ R CMD check . ¦ docker build . ¦ mvn install -DskipTests`),
  )('a build or lint: %s', (command) => {
    expect(folded([command, 0])).toMatchObject({ kind: 'build', result: 'green' });
  });

  test.each([
    ...each(`grep -rn pytest . ¦ cat tests/test_a.py ¦ pip install pytest ¦ python -m pip install pytest ¦ npm install jest ¦
      pytest --version ¦ pytest --collect-only -q ¦ which pytest ¦ command -v pytest ¦ echo "a; npm test" ¦ test -f a ¦
      git commit -m "make test pass" ¦ ls # && pytest ¦ sed -n 1,9p test.js ¦ chmod +x test.sh ¦ make clean ¦ make -n test ¦
      python -c 'import pytest' ¦ python gen_test_data.py ¦ python latest.py ¦ git diff --check ¦ go run . test ¦ gcc -v ¦
      /usr/bin/test -f a ¦ npx playwright install ¦ git stash && pytest; git stash pop`),
    'cat > run.sh <<EOF\npytest\nEOF',
    `python -c 'print("def test_a(): pass")'`,
    "python - <<'PY'\ns = p.read_text()\nassert old in s\np.write_text(s.replace(old, new))\nPY",
  ])('neither: %s', (command) => {
    expect(folded([command, 0, '3 passed in 0.1s'])).toBeUndefined();
  });
});

describe('a piped test goes by its summary', () => {
  test.each([
    ['===== 12 passed, 1 xfailed, 2 warnings in 0.31s =====', '1 failed, 11 passed in 0.31s'],
    ['\x1b[32m3 passed\x1b[0m in 1s', '=== 3 passed, 1 error in 1s ==='],
    ['Ran 7 tests in 0.002s\r\n\r\nOK (expected failures=1)', 'Ran 7 tests in 0.1s\n\nFAILED (errors=1)'],
    ['Tests:       4 passed, 4 total', 'Test Suites: 1 failed, 1 passed, 2 total\nTests: 4 passed, 4 total'],
    ['      Tests  9 passed (9)', '      Tests  1 failed | 8 passed (9)'],
    [
      'Tests  1 passed | 2 skipped (3)',
      ' Test Files  1 passed (1)\n      Tests  1 passed (1)\n     Errors  1 error',
    ],
    [
      'Tests  1 passed (1)\nType Errors  no errors',
      'Tests  1 passed (1)\nERROR: Coverage for lines (5%) does not meet global threshold (90%)',
    ],
    ['1 example, 0 failures', '0 examples, 0 failures, 1 error occurred outside of examples'],
    ['..s.   [100%]', '.F..   [ 50%]\n....   [100%]'],
    ['  5 passing (9ms)', '  5 passing (9ms)\n  1 failing'],
    ['# pass 2\n# fail 0\n# skipped 0', 'ℹ pass 2\nℹ fail 1'],
    ['?  \ta/b\t[no test files]\nok  \ta/c\t0.01s', 'FAIL\ta/b [build failed]\nok  \ta/c\t(cached)'],
    [
      'test result: ok. 3 passed; 0 failed\ntest result: ok. 0 passed; 0 failed',
      'test result: FAILED. 2 passed; 1 failed',
    ],
    ['[INFO] Tests run: 4, Failures: 0, Errors: 0', '[ERROR] Tests run: 4, Failures: 0, Errors: 1'],
    ['BUILD SUCCESSFUL in 3s', 'BUILD FAILED in 3s'],
    ['8 examples, 0 failures', '8 examples, 1 failure'],
    ['3 runs, 9 assertions, 0 failures, 0 errors', '3 runs, 9 assertions, 0 failures, 1 errors'],
    ['OK (3 tests, 5 assertions)', 'Tests: 3, Assertions: 5, Failures: 1.'],
    ['Passed!  - Failed:     0, Passed:    12', 'Failed!  - Failed:     1, Passed:    11'],
    ['100% tests passed, 0 tests failed out of 4', '75% tests passed, 1 tests failed out of 4'],
    [
      '=== tests finished: 9 passed, 1 expected to fail, in 1 seconds ===',
      '=== tests finished: 9 passed, 1 exceptions ===',
    ],
    [' 10 pass\n 0 fail', ' 9 pass\n 1 fail'],
  ])('%j', (green, red) => {
    expect(folded(['make test 2>&1 | tail -20', 0, green])?.result).toBe('green');
    expect(folded(['make test 2>&1 | tail -20', 0, red])?.result).toBe('red');
  });
});

test.each([
  ['pytest | head -3', 0, 'tests/a.py::test_3_passed PASSED', 'unknown'],
  ['node --test | grep pass', 0, '# pass 3', 'unknown'],
  ['npm test || true', 0, '', 'unknown'],
  ['npm test; git status', 0, '', 'unknown'],
  ['npm test || exit 0', 0, '', 'unknown'],
  ['npm test || exit 1\ngit status', 0, '', 'green'],
  ['npm test; rc=$?; rm -r tmp; exit "$rc"', 0, '', 'green'],
  ['npm test; rc=$?; rm -r tmp', 0, '', 'unknown'],
  ['npm test; rc=$?; true; rc=$?; exit $rc', 0, '', 'unknown'],
  ['npm test | tail; rc=$?; exit $rc', 0, '', 'unknown'],
  ['npm test &', 0, '', 'unknown'],
  ["bash -c 'npm test' | cat", 0, '', 'unknown'],
  ['timeout 9 pytest', 124, '....', 'unknown'],
  ['npm test', undefined, '', 'unknown'],
  ['npm test; echo "exit: $?"', 0, 'exit: 1', 'red'],
  ['npm test && echo fine', 1, '', 'red'],
  ['npm test; echo $?', 0, '0', 'green'],
  ['npm test && git diff | head', 0, '', 'green'],
  ['set -euo pipefail\nnpm test\ngit status', 0, '', 'green'],
  ['pytest && git diff --check', 2, '3 passed in 1s', 'green'],
  ['pytest | grep -c FAILED', 1, '0', 'unknown'],
  ['pytest --cov', 1, '3 passed in 1s', 'red'],
  ['./test.sh', 0, '3 failed, 12 passed', 'red'],
  ['pytest -s', 0, '1 failed in 1s\n9 passed in 2s', 'green'],
  ['pytest', 2, "ModuleNotFoundError: No module named 'app'", 'red'],
])('%j with exit %s and %j is %s', (command, exitCode, output, result) => {
  expect(folded([command, exitCode, output])?.result).toBe(result);
});

test.each([
  ['pytest', 127, '/bin/bash: line 1: pytest: command not found'],
  ['pytest | tail', 0, 'bash: pytest: command not found'],
  ['python -m pytest', 1, '/usr/bin/python: No module named pytest'],
  ['pytest -k nothing', 5, '4 deselected in 0.01s'],
  ['pytest', 5, '=== no tests ran in 0.01s ==='],
  ['python -m unittest', 0, 'Ran 0 tests in 0.000s\n\nOK'],
  ['node --test', 0, '# tests 0\n# suites 0\n# pass 0\n# fail 0'],
  ['go test -run X', 0, 'ok  \ta/b\t0.1s [no tests to run]'],
  ['go test -v -run X', 0, 'testing: warning: no tests to run\nPASS\nok  \ta/b\t0.1s [no tests to run]'],
  ['vitest run -t misspelt', 0, ' Test Files  1 skipped (1)\n      Tests  1 skipped (1)'],
  ['vitest run -t misspelt | tail', 0, '      Tests  2 skipped | 1 todo (3)'],
  ['jest -t misspelt', 0, 'Test Suites: 1 skipped, 0 of 1 total\nTests:       2 skipped, 2 total'],
  ['deno test --filter misspelt', 0, 'ok | 0 passed | 0 failed | 2 filtered out (1ms)'],
  ['npm test', 1, 'npm error Missing script: "test"'],
])('%j with exit %s and %j has tested nothing', (...run) => {
  expect(folded(run)).toBeUndefined();
  expect(folded(['make test', 2], run)?.result).toBe('red');
});

test('a Go test that is meant to match nothing is a build', () => {
  const output = 'ok  \ta/b\t0.1s [no tests to run]';
  expect(folded(["go test ./... -run '^$'", 0, output])).toMatchObject({ kind: 'build', result: 'green' });
});

test('tests that have never loaded give way to a later build, and to no earlier one', () => {
  const unloaded: Parameters<typeof folded>[0] = [
    'pytest',
    2,
    "E   ModuleNotFoundError: No module named 'yaml'",
  ];
  const compiled: typeof unloaded = ['python -m py_compile a.py', 0];
  expect(folded(unloaded, compiled)).toMatchObject({ kind: 'build', result: 'green' });
  expect(folded(compiled, unloaded)).toMatchObject({ result: 'red', detail: unloaded[2] });
  expect(folded(['pytest', 0], unloaded, compiled)?.result).toBe('red');
  expect(folded(['pytest', 1, `${unloaded[2]}\n1 failed in 1s`], compiled)?.result).toBe('red');
});

test('the last test counts, and a build only where there is none', () => {
  expect(folded(['npm test', 1], ['cd a && npm test', 0], ['npm run lint', 1], ['false', 1])).toEqual({
    command: 'npm test',
    kind: 'test',
    result: 'green',
  });
  expect(folded(['npm test', 1], ['tsc', 0])?.result).toBe('red');
  expect(folded(['tsc', 1], ['tsc', 0])?.result).toBe('green');
});

test('a client may tell only whether a command failed, or that it refused it', () => {
  const result = (isError, output) =>
    verificationAfter(undefined, { command: 'npm test', isError, output })?.result;
  expect([result(false, ''), result(true, 'boom'), result(true, 'This command requires approval')]).toEqual([
    'green',
    'red',
    undefined,
  ]);
});
