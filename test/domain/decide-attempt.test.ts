import { describe, expect, test } from 'vitest';
import { decideRecord, decideReopen, decideRun } from '../../src/domain/attempts/decide-attempt.js';
import { decideDescribe } from '../../src/domain/attempts/subagents.js';
import { ago, closed, DAY, dispatched, event, given, judgedAs, NOW, refusal } from '../support/given.js';

const T1 = { task_id: 't1' };
const OPEN = [dispatched('t1')];
const REJECTED = [...OPEN, judgedAs('t1', 'rejected')];
const RESULT = { 't1.result.json': '{}' };
const FAILURE = { 't1.failure-envelope.json': '' };
const TIP = 'a'.repeat(40);

describe.each([
  ['record', decideRecord],
  ['run', decideRun],
])('%s', (_name, decide) => {
  test('starts the first attempt of a new task, and notes where its branch stands', () => {
    const world = { env: { tipsOf: () => ({ branch: TIP, bases: [] }) } };
    expect(given([], world).when(decide, { ...T1, agent: 'codex' })).toEqual([
      { type: 'dispatch', at: NOW, task_id: 't1', attempt: 1, agent: 'codex', branch_tip: TIP },
    ]);
  });

  test('writes nothing for a key that any task has', () => {
    expect(given([dispatched('other', { key: 'k' })]).when(decide, { ...T1, key: 'k' })).toEqual([]);
  });

  test('starts the next attempt of a closed task, whose markers are leftovers', () => {
    expect(
      given([...OPEN, closed('t1', 'done')], { files: { 't1.done': '' } }).when(decide, T1),
    ).toMatchObject([{ attempt: 2, leftovers: [{ path: 't1.done' }] }]);
  });

  test('sends a rejected report back within its attempt, and keeps the artifacts', () => {
    const { when } = given([...REJECTED, dispatched('t1', { expect: ['out.md'] })], {
      files: { ...RESULT, 'out.md': 'work' },
    });
    expect(when(decide, T1)).toMatchObject([
      { type: 'send_back', attempt: 1, leftovers: [{ path: 't1.result.json' }] },
    ]);
  });

  test('sends it back only once', () => {
    const { when } = given([...REJECTED, event('send_back', 't1')]);
    expect(when(decide, T1)).toMatchObject([{ type: 'amend', attempt: 1 }]);
  });

  test.each([{ task_id: 'T1' }, { task_id: 't2', expect: ['t1.done'] }])(
    'refuses a marker that an open task has: %j',
    (command) => {
      expect(() => given(OPEN).when(decide, command)).toThrow(refusal('marker_conflict', '"t1"'));
    },
  );

  test('lets two hosts have the same marker', () => {
    const { when } = given([dispatched('t1', { host: 'there' })]);
    expect(when(decide, { task_id: 'T1', host: 'here' })).toHaveLength(1);
  });
});

test.each([
  ['is running', OPEN, {}, 1, 1],
  ['has stalled', [dispatched('t1', { at: ago(DAY) })], {}, 2, 2],
  ['has delivered', OPEN, { files: RESULT }, 1, 2],
  ['has delivered and crashed', OPEN, { files: { ...RESULT, 't1.supervisor-crash-marker.json': '' } }, 1, 2],
  ['is done', OPEN, { files: { 't1.done': '' } }, 2, 2],
  ['has failed', OPEN, { files: FAILURE }, 2, 2],
  ['has lost its process', OPEN, { facts: { process: 'gone' } }, 2, 2],
])('which attempt record and run join when the task %s', (_name, events, world, ofRecord, ofRun) => {
  const drafts = [decideRecord, decideRun].flatMap((decide) => given(events, world).when(decide, T1));
  expect(drafts.map(({ attempt }) => attempt)).toEqual([ofRecord, ofRun]);
  for (const { attempt, previous_outcome } of drafts)
    expect(previous_outcome !== undefined).toBe(attempt === 2);
});

describe('record', () => {
  test("takes a first attempt's markers for its own, but not an artifact that was there", () => {
    const { when } = given([], { files: { 't1.done': '', 'out.md': 'old' } });
    expect(when(decideRecord, { ...T1, expect: ['out.md'] })).toMatchObject([
      { leftovers: [{ path: 'out.md' }] },
    ]);
  });

  test('with a launch time, gives later files to the new worker and does not trust the branch', () => {
    const files = { 't1.failure-envelope.json': { at: ago(20) }, 't1.done': { at: ago(5) } };
    const { when } = given(OPEN, { files, env: { tipsOf: () => ({ branch: TIP, bases: [] }) } });
    expect(when(decideRecord, { ...T1, at: ago(10) })).toMatchObject([
      {
        at: ago(10),
        attempt: 2,
        previous_outcome: { status_detected: 'failure', signals: ['failure'] },
        leftovers: [{ path: 't1.failure-envelope.json' }],
        branch_tip: undefined,
      },
    ]);
  });

  test('takes a newly expected file for a leftover only if it is older than the attempt', () => {
    const { when } = given(OPEN, { files: { 'old.md': { text: 'x', at: ago(DAY) }, 'new.md': 'x' } });
    expect(when(decideRecord, { ...T1, expect: ['old.md', 'new.md'] })).toMatchObject([
      { attempt: 1, leftovers: [{ path: 'old.md' }] },
    ]);
  });

  test("leaves another host's task there, unless it names a process here", () => {
    const { when } = given([dispatched('t1', { host: 'there' })]);
    expect(when(decideRecord, T1)).toMatchObject([{ attempt: 1, host: undefined }]);
    expect(when(decideRecord, { ...T1, process: { pid: 7 } })).toMatchObject([{ attempt: 1, host: 'here' }]);
  });
});

describe('run', () => {
  const supervised = (fields = {}) => [dispatched('t1', { supervisor: { pid: 7 }, ...fields })];

  test('takes even the markers of a first attempt for leftovers', () => {
    expect(given([], { files: { 't1.done': '' } }).when(decideRun, T1)).toMatchObject([
      { attempt: 1, leftovers: [{ path: 't1.done' }] },
    ]);
  });

  test.each([{}, RESULT])('is refused while the last run lives: %j', (files) => {
    const { when } = given(supervised(), { files, facts: { process: 'alive' } });
    expect(() => when(decideRun, T1)).toThrow(refusal('already_running', 'process 7'));
  });

  test('is refused while another host has published no end', () => {
    expect(() => given(supervised({ host: 'there' })).when(decideRun, T1)).toThrow(
      refusal('already_running', 'on there'),
    );
  });

  test('goes ahead once the last run has written its ending', () => {
    const { when } = given(supervised(), { files: FAILURE, facts: { process: 'alive' } });
    expect(when(decideRun, T1)).toMatchObject([{ attempt: 2 }]);
  });
});

describe('reopen', () => {
  test('ends an open attempt as it stands', () => {
    expect(given(OPEN, { files: RESULT }).when(decideReopen, { ...T1, note: 'again' })).toMatchObject([
      {
        type: 'reopen',
        attempt: 2,
        note: 'again',
        previous_outcome: { status_detected: 'ready_for_adjudication' },
        leftovers: [{ path: 't1.result.json' }],
      },
    ]);
  });

  test('has no outcome to add to a close', () => {
    expect(given([...OPEN, closed('t1', 'failure')]).when(decideReopen, T1)).toEqual([
      { type: 'reopen', at: NOW, task_id: 't1', attempt: 2, awaits_worker: true },
    ]);
  });

  test('refuses an unknown task', () => {
    expect(() => given().when(decideReopen, T1)).toThrow(refusal('unknown_task'));
  });

  test('refuses a task whose markers another has taken since', () => {
    const { when } = given([...OPEN, closed('t1', 'done'), dispatched('T1')]);
    expect(() => when(decideReopen, T1)).toThrow(refusal('marker_conflict'));
  });
});

describe("a subagent's description", () => {
  const description = { ...T1, agent: 'claude/plan', title: 'Plan it', session: 'claude/one' };

  test('records a task that has not started yet', () => {
    expect(given().when(decideDescribe, description)).toMatchObject([{ ...description, attempt: 1 }]);
  });

  test('gives one that has failed its title, and no new attempt', () => {
    expect(given(OPEN, { files: FAILURE }).when(decideDescribe, description)).toEqual([
      { type: 'amend', at: NOW, task_id: 't1', attempt: 1, title: 'Plan it', title_key: 'planit' },
    ]);
  });

  test.each(['Plan it', undefined])('adds nothing with the title %s', (title) => {
    const { when } = given([dispatched('t1', { title: 'Plan it' })]);
    expect(when(decideDescribe, { ...description, title })).toEqual([]);
  });
});
