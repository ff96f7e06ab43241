import { expect, test } from 'vitest';
import { classify } from '../../src/domain/detection/classify.js';
import { standingOf } from '../../src/domain/detection/standing.js';
import { NOTHING_SEEN } from '../../src/domain/ledger/events.js';
import { CLOSE_STATUSES } from '../../src/domain/ledger/vocabulary.js';
import { inPhase, mayStillBeAtWork, phaseOf } from '../../src/domain/tasks/phase.js';
import * as groups from '../../src/views/groups.js';
import { ago, DAY, dispatched, event, given, madeUpEnv, NOW } from '../support/given.js';

/** One object for each way to pick one part from each list. */
const combinations = (...lists: object[][]) =>
  lists.reduce((all, parts) => all.flatMap((some) => parts.map((part) => ({ ...some, ...part }))), [{}]);
const maybe = (...parts: object[]) => [{}, ...parts];

const TASKS = combinations(
  maybe({ at: ago(DAY) }),
  maybe(
    { supervisor: { pid: 7 } },
    {
      type: 'diagnose',
      title: 'Why?',
      title_key: 'why',
      diagnosis: { series: 'digest', last_task_id: 't0' },
    },
  ),
).map((fields) => given([dispatched('t1', { expect: ['out.md'], ...fields })]).state.task('t1'));

const isToDo = (task) => task.worker.vacancy === 'to_do';
const groupOf = (task, seen) => groups.groupOf(standingOf(task, { seen }));

const WORLDS = combinations(
  maybe({ 't1.done': '' }),
  maybe({ 't1.failure-envelope.json': '' }),
  maybe({ 't1.result.json': '{}' }, { 't1.result.json': '{' }),
  maybe({ 't1.pr': 'https://example.com/pull/1' }),
  maybe({ 't1.supervisor-crash-marker.json': '' }),
  maybe({ 'out.md': 'work' }),
).flatMap((files) =>
  combinations(maybe({ process: 'alive' }, { process: 'gone' }), maybe({ markersLost: true })).map((facts) =>
    madeUpEnv({ files, facts }),
  ),
);

/** One task for each combination of flags that `classify` gives in any of these worlds. */
const CASES = new Map(
  TASKS.flatMap((task) =>
    WORLDS.map((env) => {
      const { seen } = classify(task, env.factsOf(task), env.stallAfterMs);
      const flags = [
        seen.status_detected,
        seen.status_detected === 'done' && seen.signals.includes('failure') && 'envelope',
        ...['crash', 'deliverable_ok', 'stalled'].filter((flag) => seen[flag]),
        isToDo(task) && 'unstarted',
      ];
      return [flags.filter(Boolean).join(' '), { task, seen }] as const;
    }),
  ),
);

const PHASE_OF_FLAGS = {
  pending: 'running',
  'pending deliverable_ok': 'running',
  'pending stalled': 'stalled',
  'pending deliverable_ok stalled': 'stalled',
  'pending unstarted': 'to_do',
  'pending deliverable_ok unstarted': 'to_do',
  'pending stalled unstarted': 'to_do',
  // Once there is an ending, it makes no difference whether anyone was given the task.
  ...Object.fromEntries(
    Object.entries({
      'pending crash': 'crashed',
      'pending crash deliverable_ok': 'crashed_after_delivery',
      ready_for_adjudication: 'delivered',
      'ready_for_adjudication deliverable_ok': 'delivered',
      'ready_for_adjudication crash': 'crashed',
      'ready_for_adjudication crash deliverable_ok': 'crashed_after_delivery',
      failure: 'failed',
      'failure deliverable_ok': 'failed',
      'failure crash': 'failed',
      'failure crash deliverable_ok': 'failed',
      'done deliverable_ok': 'done',
      'done envelope deliverable_ok': 'done',
      'done crash deliverable_ok': 'done',
      'done envelope crash deliverable_ok': 'done',
    }).flatMap(([flags, phase]) => [flags, `${flags} unstarted`].map((key) => [key, phase])),
  ),
};

test('each combination of flags has its phase, and there are no others', () => {
  const phases = [...CASES].map(([flags, { task, seen }]) => [flags, phaseOf(task, seen)]);
  expect(Object.fromEntries(phases)).toEqual(PHASE_OF_FLAGS);
});

test('the answers agree with the flags', () => {
  for (const [flags, { task, seen }] of CASES) {
    const { status_detected: status, crash, deliverable_ok, stalled } = seen;
    const hasEnded = status !== 'pending' || crash;
    const isRunning = !hasEnded && !stalled && !isToDo(task);
    const hasFailed = status === 'failure' || (crash && !deliverable_ok);
    const hasLastWord = status === 'done' || status === 'failure';
    const isUnderWay = isRunning || (!hasEnded && isToDo(task));
    expect(inPhase(task, seen), flags).toMatchObject({
      wait: hasEnded ? (hasFailed ? 'failed' : 'ok') : 'goes_on',
      record: isUnderWay || (hasEnded && !hasLastWord && !hasFailed) ? 'same' : 'next',
      run: isUnderWay ? 'same' : hasLastWord || crash ? 'next' : 'next_if_gone',
      breakers: isRunning ? 'probe' : hasFailed ? 'strike' : 'no_strike',
    });
    expect(mayStillBeAtWork(task, seen, 'alive'), flags).toBe(!hasLastWord);
    expect(mayStillBeAtWork(task, seen, 'gone'), flags).toBe(!hasEnded);
  }
});

test('the groups have these words', () => {
  const standings = [...CASES.values()].map(({ task, seen }) => standingOf(task, { seen }));
  const wordsIn = (group: string) =>
    [...new Set(standings.filter((each) => groups.groupOf(each) === group).map(groups.stateWord))].sort();
  const found = groups.GROUPS.map((group) => [group, wordsIn(group)]).filter(([, words]) => words.length > 0);
  expect(Object.fromEntries(found)).toEqual({
    crashed_with_deliverable: ['crashed', 'done+crash', 'done+failure+crash', 'failure+crash', 'ready+crash'],
    awaiting_adjudication: ['done+failure', 'ready', 'ready+crash'],
    failed_or_crashed: ['crashed', 'failure', 'failure+crash'],
    done_not_closed: ['done'],
    stalled: ['stalled'],
    not_started: ['to-do'],
    pending: ['pending'],
  });
});

test('a waiter keeps a wait going, and is neither a probe nor a strike', () => {
  const waiter = given([dispatched('t1'), event('queue', 't1', { reason: 'usage_limit' })]).state.task('t1');
  expect(inPhase(waiter, NOTHING_SEEN)).toMatchObject({ wait: 'goes_on', breakers: 'no_strike' });
  expect(groupOf(waiter, NOTHING_SEEN)).toBe('waiting');
});

test('a question outranks every flag, ends a wait, and is no strike', () => {
  for (const [flags, { task, seen }] of CASES) {
    expect(groupOf(task, { ...seen, question: 'Which?' }), flags).toBe('needs_answer');
    expect(inPhase(task, { ...seen, question: 'Which?' }), flags).toMatchObject({
      wait: 'failed',
      judge: 'no',
      breakers: 'no_strike',
    });
  }
});

test.each(CLOSE_STATUSES)('a close as %s outranks every flag', (status) => {
  const wait = status === 'failure' || status === 'cancelled' ? 'failed' : 'ok';
  for (const [flags, { task, seen }] of CASES) {
    const answers = inPhase({ ...task, closure: { status } }, seen);
    expect(groupOf({ ...task, closure: { status } }, seen), flags).toBe('closed');
    expect(answers, flags).toMatchObject({
      wait,
      record: 'next',
      run: 'next',
      judge: 'yes',
    });
  }
});

test('a rejection calls for a decision until the task is sent back or has a newer marker', () => {
  const rejected = (task, fields = {}) => ({
    ...task,
    review: { verdict: 'rejected', reasons: [], markerAt: ago(1), ...fields },
  });
  for (const [flags, { task, seen }] of CASES) {
    const group = groupOf(task, seen);
    expect(groupOf(rejected(task), seen), flags).toBe(
      seen.crash && seen.deliverable_ok ? 'crashed_with_deliverable' : 'awaiting_adjudication',
    );
    expect(groupOf(rejected(task, { sentBack: true }), seen), flags).toBe(group);
    expect(groupOf(rejected(task), { ...seen, marker_at: NOW }), flags).toBe(group);
  }
  expect(groupOf({ ...rejected(TASKS[0]), closure: { status: 'done' } }, NOTHING_SEEN)).toBe('closed');
});
