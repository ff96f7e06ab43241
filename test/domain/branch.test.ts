import { expect, test } from 'vitest';
import { failingLines } from '../../src/domain/gate/failing-lines.js';
import { removedTests } from '../../src/domain/gate/removed-tests.js';

const diff = (path: string, ...lines: string[]) =>
  [`diff --git a/${path} b/${path}`, ...lines, ''].join('\n');

test.each([
  [diff('test_a.py', 'deleted file mode 100644', '-x = 1'), ['test_a.py was deleted']],
  [diff('test_a.py', '-def test_adds():'), ['test_a.py has 1 fewer test']],
  [diff('test_a.py', '+@pytest.mark.skip(reason="later")'), ['test_a.py now skips a test']],
  [diff('a_test.go', '+\tt.Skip("flaky")'), ['a_test.go now skips a test']],
  [diff('src/lib.rs', '-    #[test]', '-    #[tokio::test]'), ['src/lib.rs has 2 fewer tests']],
  [diff('a.test.ts', "-it('adds', () => {", "+it('sums', () => {"), []],
  [diff('a.test.ts', "-it.skip('adds', () => {", "+it('adds', () => {"), []],
  [diff('src/old.rs', 'deleted file mode 100644', '-fn main() {}'), []],
])('removed tests in %j', (text, expected) => {
  expect(removedTests(text)).toEqual(expected);
});

test.each([
  ['ok 1 - reads\nnot ok 2 - adds\n# pass 1\n# fail 1\n# skipped 0', 'not ok 2 - adds'],
  [
    'FAILED test_a.py::test_adds - assert 1 == 2\n1 failed in 0.1s',
    'FAILED test_a.py::test_adds - assert 1 == 2',
  ],
  ['\x1b[31m FAIL \x1b[0m a.test.ts > adds\n Duration 1s', 'FAIL  a.test.ts > adds'],
  ['test adds ... FAILED\ntest result: 0 passed', 'test adds ... FAILED'],
  ['a.ts(1,1): error TS2304: Cannot find name\nFound it', 'a.ts(1,1): error TS2304: Cannot find name'],
  ['one\ntwo', 'one | two'],
])('the lines that tell what failed in %j', (output, expected) => {
  expect(failingLines(output)).toBe(expected);
});
