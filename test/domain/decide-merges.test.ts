import { describe, expect, test } from 'vitest';
import { decideMerges, mergeDoubts } from '../../src/domain/attempts/decide-merges.js';
import { closed, dispatched, given, judgedAs, refusal, reopened } from '../support/given.js';

const WORK = {
  base: 'main',
  fork: 'a'.repeat(40),
  tip: 'b'.repeat(40),
  commits: 1,
  files: 1,
  insertions: 1,
  deletions: 0,
  merged: false,
};
const UNMERGED = { exists: true, work: WORK };
const MERGED = { exists: true, work: { ...WORK, merged: true } };
const GONE = { exists: false };
const UNKNOWN = { exists: true, work: WORK, problem: 'git is not installed' };

const handedOut = dispatched('t', { branch: 'b', base: 'main' });
const accepted = closed('t', 'done', { verified: true });
const gitShows = (branch) => ({ env: { branchOf: () => branch } });
const decided = (events, branch) =>
  given(events, gitShows(branch)).when((state, _, env) => decideMerges(state, env), {});

describe('an accepted branch task', () => {
  test('is closed as merged, once, when git shows the merge', () => {
    const drafts = decided([handedOut, accepted], MERGED);
    expect(drafts).toMatchObject([
      { type: 'close', status: 'merged', verified: true },
      { type: 'commits', work: MERGED.work },
      { type: 'settle' },
    ]);
    expect(decided([handedOut, accepted, ...drafts], MERGED)).toEqual([]);
  });

  test('keeps its close, and waits no longer, when its branch is deleted', () => {
    const drafts = decided([handedOut, accepted], GONE);
    expect(drafts).toMatchObject([{ type: 'settle' }]);
    const { state } = given([handedOut, accepted, ...drafts]);
    expect([state.task('t')?.closure?.status, state.awaitingMerge()]).toEqual(['done', []]);
  });

  test.each([
    ['its branch is not merged', UNMERGED],
    ['git cannot be asked', UNKNOWN],
    ["it is another host's", undefined],
  ])('goes on waiting while %s', (_, branch) => {
    expect(decided([handedOut, accepted], branch)).toEqual([]);
  });
});

test.each([
  ['is open', [handedOut]],
  ['has failed', [handedOut, closed('t', 'failure')]],
  ['was reopened', [handedOut, accepted, reopened('t', { attempt: 2 })]],
  ['has a bare --branch', [dispatched('t', { branch: 'b' }), accepted]],
])('no merge is recorded of a task that %s', (_, events) => {
  expect(decided(events, MERGED)).toEqual([]);
});

const judgedDone = judgedAs('t', 'done');
const claimedEarly = closed('t', 'merged', { verified: false });

test.each([
  ['was accepted, and then claimed as merged too early', [judgedDone, accepted, claimedEarly], true],
  ['was claimed as merged, and never judged', [claimedEarly], false],
  ['was closed as done over the gate', [closed('t', 'done', { verified: false })], false],
])('a merge verifies only what the gate accepted: a task that %s', (_, events, verified) => {
  expect(decided([handedOut, ...events], MERGED)[0]).toMatchObject({ status: 'merged', verified });
});

describe('a close as merged', () => {
  const doubts = (branch, isStrict: boolean) => {
    const { state, env } = given([handedOut], gitShows(branch));
    return mergeDoubts(state, [claimedEarly], () => isStrict, env);
  };

  test('is refused under gate.required only if git contradicts it', () => {
    expect(() => doubts(UNMERGED, true)).toThrow(refusal('gate_refused', 'b is not in main'));
    expect(doubts(UNMERGED, false)).toEqual([expect.stringContaining('b is not in main')]);
    expect(doubts(GONE, true)).toEqual([expect.stringContaining('git has no branch b')]);
    expect(doubts(UNKNOWN, true)).toEqual([expect.stringContaining('git is not installed')]);
    expect(doubts(MERGED, true)).toEqual([]);
  });
});
