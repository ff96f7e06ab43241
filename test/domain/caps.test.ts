import { expect, test } from 'vitest';
import { admit, allHolds } from '../../src/domain/admission/admit.js';
import { budgetsOf } from '../../src/domain/admission/caps.js';
import { statesOnDisk } from '../../src/domain/admission/subject-states.js';
import { placeEvents } from '../../src/domain/ledger/stored-events.js';
import { Replay } from '../../src/domain/replay/replay.js';
import { ago, closed, DAY, dispatched, event, given, HOUR, NOW } from '../support/given.js';

function breakers(events, config) {
  const { state, env } = given(events, { config: { breakers: config } });
  const states = statesOnDisk(state, env, Date.parse(NOW));
  return {
    blocks: (agent?: string) => admit({ agent }, states, env).blocks,
    holds: allHolds([], states, env),
    budgets: budgetsOf(undefined, states, env),
  };
}

const spent = (id: string, agent: string, cost_usd: number | undefined, minutes: number) => [
  dispatched(id, { agent, at: ago(minutes + 1) }),
  event('finish', id, {
    at: ago(minutes),
    worker: { client: 'claude', usage: { cost_usd }, files: [], commands: 0, denials: [] },
  }),
  closed(id, 'done', { at: ago(minutes) }),
];

test('max_running counts the tasks of all agents and of none, but no waiter', () => {
  const events = [
    dispatched('t1', { agent: 'a' }),
    dispatched('t2'),
    dispatched('t3'),
    event('queue', 't3', { reason: 'turn' }),
  ];
  const hold = { rule: 'max_running', agent: null, series: null, task_ids: ['t1', 't2'] };
  const full = breakers(events, { max_running: 2 });
  expect([full.blocks('a'), full.blocks('b'), full.blocks(), full.holds]).toMatchObject(
    Array(4).fill([hold]),
  );
  expect(breakers(events, { max_running: 3 }).holds).toEqual([]);
});

test("the cap on all work is no agent's own", () => {
  const config = { max_running: 1, agents: { a: { probe_hold: '1m' } } };
  expect(breakers([dispatched('t1', { agent: 'a' })], config).blocks('a')).toMatchObject([{ agent: null }]);
});

test('a budget holds from the moment that it is reached, until enough is a day old', () => {
  const events = [
    ...spent('old', 'a', 9, DAY + 1),
    ...spent('t1', 'a', 0.1, 5 * HOUR),
    ...spent('t2', 'b', 0.7, 2 * HOUR),
  ];
  expect(breakers(events, { max_cost_usd: 0.81 }).blocks('a')).toEqual([]);
  expect(breakers(events, { max_cost_usd: 0.8 }).blocks()).toMatchObject([
    { rule: 'max_cost', agent: null, task_ids: ['t1', 't2'], retry_at: ago(5 * HOUR - DAY) },
  ]);
  expect(breakers(events, { max_cost_usd: 0.5 }).holds).toMatchObject([{ retry_at: ago(2 * HOUR - DAY) }]);
});

test("an agent's budget counts and holds that agent alone, in any letter case", () => {
  const { blocks, holds } = breakers(
    [...spent('t1', 'A', 1, 9), ...spent('t2', 'a', 1, 9), ...spent('t3', 'b', 5, 9)],
    {
      agents: { a: { max_cost_usd: 2 } },
    },
  );
  expect([blocks('a'), holds, blocks('b')]).toMatchObject([
    [{ agent: 'a' }],
    [{ task_ids: ['t1', 't2'] }],
    [],
  ]);
});

test('work of unknown cost is named beside the figure, once', () => {
  const events = [
    ...spent('t1', 'a', 1, 9),
    ...spent('t2', 'b', undefined, 8),
    closed('t2', 'merged'),
    dispatched('t3', { at: ago(1) }),
  ];
  expect(breakers(events, { max_cost_usd: 5 }).budgets).toMatchObject([
    {
      cost_usd: 1,
      attempts_without_cost: 2,
      message: expect.stringMatching(/\$1.00 of \$5.00 .* unknown .*\(t2, t3\)/),
    },
  ]);
});

test.each([0, -1, '5', null])('max_cost_usd %j is refused', (max_cost_usd) => {
  expect(() => breakers([], { max_cost_usd })).toThrow('breakers.max_cost_usd');
});

test.each([
  [
    'max_cost',
    { max_cost_usd: 2 },
    [
      ...spent('t1', 'a', 1, DAY + 9),
      ...spent('t2', 'b', 1, DAY + 5),
      ...spent('t3', 'a', 5, HOUR),
      ...spent('t4', 'a', 1, 1),
    ],
  ],
  ['max_running', { max_running: 2 }, ['a', 'b', 'c'].map((agent) => dispatched(agent, { agent }))],
])('replay knows %s, and what it refuses spends nothing', (rule, config, events) => {
  const { state, env } = given([], { config: { breakers: config } });
  const replay = new Replay(new Map(), () => undefined, env);
  for (const placed of placeEvents(events, 0, () => 'id')) {
    replay.onEvent(placed, state);
    state.apply(placed);
  }
  expect([replay.totals.blocked, replay.totals.rules[rule].blocked]).toEqual([1, 1]);
});
