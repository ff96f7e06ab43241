import { expect, test } from 'vitest';
import { failingLines } from '../../src/domain/gate/failing-lines.js';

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
