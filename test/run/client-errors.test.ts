import { expect, test } from 'vitest';
import { summaryOf } from '../../src/domain/detection/summary.js';
import { diagnose } from '../../src/domain/run/client-errors.js';
import { resetTimeIn } from '../../src/domain/run/reset-time.js';

// A Friday, two days before Europe's clocks go back.
const CLOCK = { nowMs: Date.parse('2026-10-23T10:00:30Z'), timeZone: 'Asia/Seoul' };

test.each([
  ['resets 1pm (Europe/Lisbon)', '2026-10-23T12:00:00Z'],
  ['resets 3:46am (UTC)', '2026-10-24T03:46:00Z'],
  // The minute has begun, so the reset is in the rest of it.
  ['resets 10am (UTC)', '2026-10-23T10:01:00Z'],
  ['resets 9:58am (UTC)', '2026-10-23T09:58:00Z'],
  ['resets 12am (America/Argentina/Buenos_Aires)', '2026-10-24T03:00:00Z'],
  ['Your limit will reset at 5pm (Etc/GMT+5).', '2026-10-23T22:00:00Z'],
  ['resets 18:15 (Asia/Kathmandu)', '2026-10-23T12:30:00Z'],
  ['resets Mon 9am (Europe/Berlin)', '2026-10-26T08:00:00Z'],
  ['resets Oct 27, 9am', '2026-10-27T00:00:00Z'],
  ['resets Jan 2 at 9:30am (UTC)', '2027-01-02T09:30:00Z'],
  ['resets Oct 27', '2026-10-26T15:00:00Z'],
  ['or try again at 8:46\u202fPM.', '2026-10-23T11:46:00Z'],
  ['try again at Nov 2nd, 2026 12:28 AM.', '2026-11-01T15:28:00Z'],
  ['try again in 4 days 3 hours 2 minutes.', '2026-10-27T13:02:30Z'],
  ['Try again in ~45 min.', '2026-10-23T10:45:30Z'],
  ['Your quota will reset after 2h3m4s.', '2026-10-23T12:03:34Z'],
  ['Please retry in 1.5s', '2026-10-23T10:00:31.500Z'],
  ['You will regain access on 2026-11-01 at 00:00 UTC.', '2026-11-01T00:00:00Z'],
  ['resets at 2026-10-24T08:00:00+02:00', '2026-10-24T06:00:00Z'],
  ['Claude AI usage limit reached|1792800000', '2026-10-24T00:00:00Z'],
  ['resets 1am (Not/AZone)', undefined],
  ['try again later, retry 3 of 5', undefined],
  ['resets 2026-99-99', undefined],
])('%s', (message, time) => expect(resetTimeIn(message, CLOCK)).toBe(time && Date.parse(time)));

test.each([
  [{ text: "You've hit your limit", status: 429 }, 'usage_limit'],
  [{ text: '5-hour limit reached ∙ resets 3pm' }, 'usage_limit'],
  [{ text: "You're out of extra usage" }, 'usage_limit'],
  [{ text: 'Server is temporarily limiting requests (not your usage limit)', status: 429 }, 'overload'],
  [{ text: "You've hit your rate limit" }, 'overload'],
  [{ text: 'API Error: 529 {"type":"overloaded_error"}' }, 'overload'],
  [{ text: 'API Error: Connection error.' }, 'overload'],
  [{ text: 'API Error: Stream idle timeout - partial response received' }, 'overload'],
  [{ text: 'API Error: Request rejected (429)' }, 'overload'],
  [{ text: 'You hit your spend cap set in your workspace.' }, 'usage_limit'],
  [{ text: 'Your organization has disabled Claude subscription access for Claude Code' }, 'auth'],
  [{ text: 'To use Codex with your ChatGPT plan, upgrade to Plus' }, 'auth'],
  [{ text: 'Missing environment variable: `OPENAI_API_KEY`.' }, 'auth'],
  [{ text: 'anything', status: 401 }, 'auth'],
  [{ text: 'unexpected status 401 Unauthorized' }, 'auth'],
  [{ text: 'Invalid API key · Please run /login' }, 'auth'],
  [{ text: 'Quota exceeded. Check your plan and billing details.' }, 'auth'],
  [{ text: "Codex ran out of room in the model's context window." }, 'context_limit'],
  [
    {
      text: `{"status":400,"error":{"message":"The 'gpt-5.1' model is not supported when using Codex with a ChatGPT account."}}`,
    },
    'not_started',
  ],
  [{ text: 'The model `gpt-9` does not exist or you do not have access to it.', status: 404 }, 'not_started'],
  [
    {
      text: "There's an issue with the selected model (opus-9). It may not exist or you may not have access to it.",
    },
    'not_started',
  ],
  [{ text: 'models/gemini-9 is not found for API version v1beta', status: 404 }, 'not_started'],
  [{ text: 'anything', codes: ['ProviderModelNotFoundError'] }, 'not_started'],
  [{ text: 'Selected model is at capacity.' }, 'overload'],
  [{ text: 'overloaded', codes: ['error_max_turns'] }, 'turn_limit'],
  [{ text: 'the field "capacity" is not known', status: 400 }, undefined],
  [{ text: 'line 500 is wrong' }, undefined],
])('%j has the cause %s', (error, cause) => expect(diagnose(error, CLOCK).cause).toBe(cause));

test.each([
  ['## Summary\n\nFixed the **login**.\nMore.', 'Fixed the login.'],
  ['**Summary:** Fixed it.', 'Fixed it.'],
  ['# Only a heading', 'Only a heading'],
  ['x'.repeat(300), `${'x'.repeat(199)}…`],
  [' \n', undefined],
])('the summary of %j', (message, summary) => expect(summaryOf(message)).toBe(summary));
