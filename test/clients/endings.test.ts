import { expect, test } from 'vitest';
import { project } from './harness.js';

const IN_TWO_HOURS = Math.floor(Date.now() / 1000) + 7200;
const GEMINI_QUOTA = {
  message: 'You have exhausted your capacity on this model. Your quota will reset after 2h0m0s.',
  details: [
    {
      '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
      reason: 'QUOTA_EXHAUSTED',
      domain: 'cloudcode-pa.googleapis.com',
    },
  ],
};

test.each([
  ['claude', 'context_limit', 400, { message: 'prompt is too long: 200429 tokens > 200000 maximum' }],
  ['claude', 'auth', 400, { message: 'Your credit balance is too low to access the Anthropic API.' }],
  ['codex', 'overload', 503, { code: 'server_is_overloaded' }],
  ['codex', 'usage_limit', 429, { type: 'usage_limit_reached', code: undefined, resets_at: IN_TWO_HOURS }],
  ['codex', 'not_started', 400, { message: "The 'x' model is not supported when using Codex." }],
  ['gemini', 'usage_limit', 429, GEMINI_QUOTA],
])('%s ends with the cause %s', async (client, cause, errorStatus, error) => {
  const box = await project(client, () => ({ errorStatus, error }));
  await box.underRun('t1');
  const [task] = box.tasks();
  expect(task).toMatchObject({ status_detected: 'failure', cause });
  const hoursAhead = task.retry_at && Math.round((Date.parse(task.retry_at) - Date.now()) / 3_600_000);
  expect(hoursAhead).toBe(cause === 'usage_limit' ? 2 : null);
});
