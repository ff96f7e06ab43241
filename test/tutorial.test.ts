import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { timeless, withRealOutput } from './support/tutorial.js';

const PAGE = 'docs/tutorial.md';

test("the tutorial's commands give its output; RENEW_TUTORIAL=1 writes it afresh", () => {
  const page = readFileSync(PAGE, 'utf8');
  const real = withRealOutput(page);
  if (process.env.RENEW_TUTORIAL) writeFileSync(PAGE, real);
  else expect(timeless(real)).toBe(timeless(page));
  expect(real).toContain('closed as done (basis: check)');
});
