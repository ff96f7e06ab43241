import { describe, expect, test } from 'vitest';
import {
  decideQueue,
  decideResumption,
  decideRunOrWait,
  lookAtLine,
} from '../../src/domain/admission/decide-waiting.js';
import { classify } from '../../src/domain/detection/classify.js';
import { standingOf } from '../../src/domain/detection/standing.js';
import { NOTHING_SEEN } from '../../src/domain/ledger/events.js';
import { endingOf } from '../../src/domain/state/endings.js';
import { ago, closed, dispatched, event, given, HOUR, type World } from '../support/given.js';

const run = (id: string, fields = {}) => dispatched(id, { supervisor: { pid: 7 }, run_id: id, ...fields });
const waiter = (id: string, place: number, { listed = undefined, reason = 'turn', ...fields } = {}) => [
  run(id, fields),
  event('queue', id, { reason, turn: { place, listed } }),
];
const heldAgent = (agent: string) =>
  ['f1', 'f2'].flatMap((id) => [
    dispatched(id, { agent, at: ago(2) }),
    closed(id, 'failure', { at: ago(1) }),
  ]);
const command = (task_id: string) => ({ task_id, supervisor: { pid: 8 }, run_id: task_id });

function look(events, ours: string[], world: World = {}, isPassedOver = () => false) {
  const { state, env } = given(events, world);
  const runOf = ({ id }) => (ours.includes(id) ? command(id) : undefined);
  const { drafts, ahead } = lookAtLine(state, { runOf, isPassedOver }, env);
  return ahead
    ? `behind ${ahead.id}`
    : drafts.map((each) => `${each.task_id} ${each.reason ?? each.type}`).join();
}

describe('the line', () => {
  const line = [...waiter('second', 2), ...waiter('first', 1)];

  test('admits the first, whichever process has it', () => {
    expect([look(line, ['first', 'second']), look(line, ['second'])]).toEqual([
      'first admit',
      'behind first',
    ]);
  });

  test('goes past one that has lost its process, or lets its turn go by', () => {
    expect(look(line, ['second'], { facts: { process: 'gone' } })).toBe('second admit');
    expect(look(line, ['second'], {}, () => true)).toBe('second admit');
  });

  test("lets another agent's task past a held one's, and says once what that waits for", () => {
    const events = [...heldAgent('a'), ...waiter('t1', 1, { agent: 'a' })];
    expect(look([...events, ...waiter('t2', 2, { agent: 'b' })], ['t1', 't2'])).toBe('t2 admit');
    expect(look(events, ['t1'])).toBe('t1 agent_infra');
    expect(look([...events, event('queue', 't1', { reason: 'agent_infra', until: ago(-9) })], ['t1'])).toBe(
      '',
    );
  });

  test('is not jumped by a newcomer', () => {
    const types = (events) =>
      given(events)
        .when(decideRunOrWait, command('new'))
        .map(({ type }) => type);
    expect([types(line), types([])]).toEqual([['dispatch', 'queue'], ['dispatch']]);
    expect(types([...heldAgent('a'), ...waiter('t1', 1, { agent: 'a' })])).toEqual(['dispatch']);
  });

  test("runs four of a list's tasks at once, unless a cap says otherwise", () => {
    const running = [1, 2, 3, 4].flatMap((n) => [
      ...waiter(`r${n}`, n, { listed: true, agent: 'a' }),
      event('admit', `r${n}`, { admission: { probe: false, open: [] } }),
    ]);
    const events = [...running, ...waiter('t1', 9, { listed: true, agent: 'a' })];
    expect(look(events, ['t1'])).toBe('t1 max_running');
    expect(look([...running, ...waiter('t1', 9)], ['t1'])).toBe('t1 admit');
    for (const breakers of [{ max_running: 5 }, { agents: { a: { max_running: 5 } } }])
      expect(look(events, ['t1'], { config: { breakers } })).toBe('t1 admit');
  });

  test('keeps the place of a task that meets a usage limit', () => {
    const { state, env } = given(waiter('t1', 1));
    expect(decideResumption(state, command('t1'), { cause: 'usage_limit' }, env).at(-1)).toMatchObject({
      turn: { place: 1 },
    });
  });
});

describe('after a restart', () => {
  const gone = { facts: { process: 'gone' } } as const;
  const launched = [run('t1'), event('launch', 't1', { process: { pid: 9 }, log: 'log' })];
  const work = {
    base: 'main',
    fork: 'a'.repeat(40),
    tip: 'b'.repeat(40),
    commits: 1,
    files: 1,
    insertions: 1,
    deletions: 0,
    committed_at: ago(1),
    merged: false,
  };

  test.each([
    ['lost its run and its worker', 'interrupted', launched, {}],
    ['was waiting', 'interrupted', waiter('t1', 1), {}],
    [
      'has only committed',
      'interrupted',
      [run('t1', { base: 'main', branch: 'b' })],
      { env: { branchOf: () => ({ exists: true, work }) } },
    ],
    ['had left its result', 'delivered', launched, { files: { 't1.result.json': '{}' } }],
    [
      'crashed alone',
      'failed',
      launched,
      { files: { 't1.supervisor-crash-marker.json': '{"cause":"killed"}' } },
    ],
    ['had no run', 'failed', [dispatched('t1', { process: { pid: 9 } })], {}],
  ])('a task that %s is %s', (_, kind, events, world) => {
    const { state, env } = given(events, { ...gone, ...world });
    const task = state.task('t1');
    expect(standingOf(task, classify(task, env.factsOf(task), env.stallAfterMs)).kind).toBe(kind);
  });

  test('it is neither a failure nor a success, whatever it has committed', () => {
    const seen = { ...NOTHING_SEEN, crash: true, failure: { cause: 'interrupted' } };
    const task = given(launched).state.task('t1');
    expect(endingOf(task, seen)).toBeUndefined();
    expect(endingOf(task, { ...seen, only_commits: true, deliverable_ok: true })).toBeUndefined();
  });

  test('a waiter stays in its attempt and its place, and awaits its reset', () => {
    const until = ago(-HOUR);
    const { state, when } = given(
      [...waiter('t1', 1), event('queue', 't1', { reason: 'usage_limit', until, not_before: until })],
      gone,
    );
    expect(when(decideQueue, { run: command('t1'), takesUp: state.task('t1') })).toMatchObject([
      { type: 'amend', attempt: 1 },
      { type: 'queue', not_before: until, turn: { place: 1 } },
    ]);
  });

  test('a task is taken up once, and a list does not replace it', () => {
    const takesUp = given(launched).state.task('t1');
    const decided = (events, entrant) =>
      given(events, gone).when(decideQueue, { run: command('t1'), behind: 0, ...entrant });
    expect(decided(launched, { takesUp })).toMatchObject([
      { type: 'dispatch', attempt: 2 },
      { type: 'queue' },
    ]);
    expect(decided([...launched, run('t1', { attempt: 2, run_id: 'other' })], { takesUp })).toEqual([]);
    expect(decided([...launched, closed('t1', 'cancelled')], { takesUp })).toEqual([]);
    expect(decided(launched, {})).toEqual([]);
  });
});
