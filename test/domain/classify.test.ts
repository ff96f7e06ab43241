import { describe, expect, test } from 'vitest';
import { classify } from '../../src/domain/detection/classify.js';
import { evolve } from '../../src/domain/tasks/evolve.js';
import { needsAdjudication } from '../../src/domain/tasks/phase.js';
import { filesOf } from '../../src/domain/tasks/task-files.js';

const DISPATCHED = Date.parse('2026-01-05T09:00:00.000Z');
const HOUR = 3_600_000;

/** `files` gives the text, or `[text, age in ms]`, by the path's ending. */
function classified({ files = {}, process = 'unknown', afterMs = HOUR, ...dispatch }) {
  const at = new Date(DISPATCHED).toISOString();
  const task = evolve(undefined, { type: 'dispatch', at, task_id: 't', attempt: 1, ...dispatch });
  const nowMs = DISPATCHED + afterMs;
  const facts = filesOf(task, 'events').map((file) => {
    const content = Object.entries(files).find(([ending]) => file.path.endsWith(ending))?.[1];
    if (content === undefined) return { ...file, state: 'absent' };
    const [text, ageMs = 60_000] = [content].flat();
    return { ...file, state: 'present', text, size: text.length, mtimeMs: nowMs - ageMs };
  });
  const { seen, warnings } = classify(task, { files: facts, process, nowMs }, 4 * HOUR);
  const flags = ['crash', 'deliverable_ok', 'stalled'].filter((flag) => seen[flag]);
  const summary = [seen.status_detected, ...flags, ...(needsAdjudication(seen) ? ['adjudicate'] : [])].join(
    ' ',
  );
  return { summary, seen, warnings };
}

const CRASH = { '.supervisor-crash-marker.json': '' };
const FAILURE = { '.failure-envelope.json': 'anything' };
const RESULT = { '.result.json': '{}' };
const READY = 'ready_for_adjudication';

test.each([
  ['no file', {}, 'pending'],
  ['an empty .done', { files: { '.done': '' } }, 'done deliverable_ok'],
  ['an envelope', { files: FAILURE }, 'failure'],
  ['an envelope and a result', { files: { ...FAILURE, ...RESULT } }, 'failure deliverable_ok'],
  ['.done and an envelope', { files: { '.done': '', ...FAILURE } }, 'done deliverable_ok adjudicate'],
  ['a result without .done', { files: RESULT }, `${READY} deliverable_ok adjudicate`],
  [
    'a result and a crash marker',
    { files: { ...RESULT, ...CRASH } },
    `${READY} crash deliverable_ok adjudicate`,
  ],
  ['.done and a crash marker', { files: { '.done': '', ...CRASH } }, 'done crash deliverable_ok adjudicate'],
  ['a crash marker alone', { files: CRASH }, 'pending crash adjudicate'],
  [
    'a pull request',
    { files: { '.pr': 'https://example.com/pull/1\n' } },
    `${READY} deliverable_ok adjudicate`,
  ],
  ['an empty .pr', { files: { '.pr': '\n' } }, 'pending'],
  ['a .pr with no URL', { files: { '.pr': 'pull request create failed' } }, 'pending'],
  ['a process that is gone', { process: 'gone' }, 'pending crash adjudicate'],
  [
    'a process that delivered and is gone',
    { process: 'gone', files: RESULT },
    `${READY} deliverable_ok adjudicate`,
  ],
  ['a result being written', { files: { '.result.json': ['{"a', 1999] } }, 'pending'],
  ['a result that stayed broken', { files: { '.result.json': ['{"a', 2000] } }, `${READY} adjudicate`],
  [
    'a broken result dated next year',
    { files: { '.result.json': ['{', -9000 * HOUR] } },
    `${READY} adjudicate`,
  ],
  ['every artifact', { expect: ['a', 'b'], files: { a: 'x', b: 'x' } }, `${READY} deliverable_ok adjudicate`],
  ['one artifact of two', { expect: ['a.md', 'b.md'], files: { 'a.md': 'x' } }, 'pending'],
  ['an empty artifact', { expect: ['a.md'], files: { 'a.md': '' } }, 'pending'],
  [
    'artifacts of a living worker',
    { expect: ['a.md'], files: { 'a.md': 'x' }, process: 'alive' },
    'pending deliverable_ok',
  ],
  ['a result of a living worker', { files: RESULT, process: 'alive' }, `${READY} deliverable_ok adjudicate`],
  ['a replaced marker', { expect: ['out/x.done'], files: { 'out/x.done': '' } }, 'done deliverable_ok'],
  ['the default of a replaced marker', { expect: ['out/x.done'], files: { 'events/t.done': '' } }, 'pending'],
  [
    'a bare result.json',
    { expect: ['out/result.json'], files: { 'out/result.json': ['{', 5000] } },
    `${READY} adjudicate`,
  ],
  ['silence past stall_after', { afterMs: 5 * HOUR }, 'pending stalled adjudicate'],
  ['a recent heartbeat', { afterMs: 5 * HOUR, files: { '.heartbeat': ['', HOUR] } }, 'pending'],
  [
    'an old heartbeat',
    { afterMs: 9 * HOUR, files: { '.heartbeat': ['', 5 * HOUR] } },
    'pending stalled adjudicate',
  ],
  [
    'a heartbeat past the deadline',
    { deadline_ms: 1000, files: { '.heartbeat': ['', 0] } },
    'pending stalled adjudicate',
  ],
  ['a deadline beyond stall_after', { deadline_ms: 6 * HOUR, afterMs: 5 * HOUR }, 'pending'],
  ['a late crash', { afterMs: 5 * HOUR, files: CRASH }, 'pending crash adjudicate'],
])('%s', (_name, given, summary) => {
  expect(classified(given).summary).toBe(summary);
});

describe('details', () => {
  test.each([
    ['{"a', /t\.result\.json is not valid JSON/],
    ['', /is empty/],
    ['{\0}\0', /UTF-16/],
  ])('a broken result %j is named with its cause', (text, warning) => {
    expect(classified({ files: { '.result.json': text } }).warnings).toEqual([
      expect.stringMatching(warning),
    ]);
  });

  test.each([
    [
      '{"reason":"quota","exit_code":0,"kind":"transient"}',
      { reason: 'quota', exit_code: 0, kind: 'transient' },
    ],
    ['{"reason":{"deep":1},"exit_code":"137"}', { exit_code: 137 }],
    ['null', undefined],
    ['not json', undefined],
  ])('the envelope %s', (text, failure) => {
    expect(classified({ files: { '.failure-envelope.json': text } }).seen.failure).toEqual(failure);
  });
});
