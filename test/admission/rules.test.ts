import { describe, expect, test } from 'vitest';
import { DAY, fleet, HOUR } from '../support/fleet.js';
import { jsonl } from '../support/sandbox.js';

const a = { agent: 'a' };
const s = { series: 's' };

describe('the incidents', () => {
  test('an agent that no list names is stopped by two failures, and no other is', async () => {
    const { failed, answer } = await fleet();
    await failed('t1', 0, { agent: 'Fourth' });
    expect(await answer(1, { agent: 'fourth' })).toBe('admitted');
    await failed('t2', 5, { agent: 'FOURTH' });
    expect(await answer(6, { agent: 'fourth' })).toBe('agent_infra 15');
    expect(await answer(6, { agent: 'third' })).toBe('admitted');
    expect(await answer(15, { agent: 'fourth' })).toBe('probe');
  });

  test.each(['closed', 'left open'])(
    'of 20 retitled failures, 41 minutes apart and %s, 5 are admitted',
    async (how) => {
      const { record, close, envelope } = await fleet();
      const titles = [
        (n) => `오늘의 지식사랑방 인사이트 생성 (${n + 1}차 시도)`,
        (n) => `[EVENT:tag${n}] 지식사랑방 오늘자 인사이트 재생성(검증 명령 누락으로 반려됨)`,
      ];
      const admitted = [];
      for (let n = 0; n < 20; n++) {
        const fields = { agent: `agent${n % 3}`, title: titles[n % 2](n), if_admitted: true };
        const { code } = await record(`t${n}`, n * 41, fields).catch((error) => error);
        if (code === 'not_admitted') continue;
        admitted.push(n);
        if (how === 'closed') await close(`t${n}`, n * 41 + 1, 'failure');
        else envelope(`t${n}`, n * 41 + 1);
      }
      expect(admitted).toEqual([0, 1, 3, 6, 12]);
    },
  );

  test('work is rerouted only where the owner allows, and never back', async () => {
    const fallbacks = [
      { from: 'a', to: 'b', series: ['review-*'] },
      { from: 'B', to: 'a' },
    ];
    const { failed, watcher, at, ended } = await fleet({ fallbacks });
    const offer = async (agent, series, minutes) =>
      (await watcher.admit({ agent, series, at: at(minutes) })).fallback_agent;
    expect(await offer('a', 'review-1', 0)).toBe(null);
    await failed('t1', 0, a);
    await failed('t2', 1, { agent: 'a', series: 'review-1' });
    expect([await offer('a', 'Review-1', 2), await offer('a', 'deploy', 2)]).toEqual(['b', null]);

    await failed('t3', 3, { agent: 'b' });
    await failed('t4', 4, { agent: 'b' });
    expect(await offer('a', 'review-1', 5)).toBe(null);
    await ended('t5', 12, 'done', a);
    expect([await offer('b', 'review-1', 13), await offer('b', 'review-2', 13)]).toEqual([null, 'a']);
  });

  test('no fallback is offered for a series that is held itself', async () => {
    const { failed, watcher, at } = await fleet({ fallbacks: [{ from: 'a', to: 'b' }] });
    await failed('t1', 0, { ...a, ...s });
    await failed('t2', 1, { ...a, ...s });
    expect(await watcher.admit({ ...a, ...s, at: at(2) })).toMatchObject({
      fallback_agent: null,
      retry_at: at(61).toISOString(),
      blocks: [
        { rule: 'agent_infra', task_ids: ['t1', 't2'] },
        { rule: 'series_failing', task_ids: ['t1', 't2'] },
      ],
    });
  });

  test('rate limits stop nothing until the third and the fourth in a row, and then only the agent', async () => {
    const { record, envelope, answer } = await fleet();
    const answers = [];
    for (const n of [0, 1, 2, 3]) {
      await record(`t${n}`, n, { ...a, ...s });
      envelope(`t${n}`, n + 0.5, { kind: 'Transient' });
      answers.push(await answer(n + 0.6, { ...a, ...s }));
    }
    expect(answers).toEqual(['admitted', 'admitted', 'admitted', 'agent_infra 14']);
  });
});

describe('strikes', () => {
  const infra = 'agent_infra 11, series_failing 61';
  test.each([
    [['failure-envelope.json'], infra],
    [['supervisor-crash-marker.json'], infra],
    [['failure-envelope.json', 'result.json'], infra],
    [['supervisor-crash-marker.json', 'result.json'], 'admitted'],
    [['done', 'failure-envelope.json'], 'admitted'],
  ])('two open tasks with %j: %s', async (markers, expected) => {
    const { record, marker, at, answer } = await fleet();
    for (const id of ['t1', 't2']) {
      await record(id, 0, { ...a, ...s });
      for (const name of markers) marker(`${id}.${name}`, '{}', at(1));
    }
    expect(await answer(2, { ...a, ...s })).toBe(expected);
  });

  test.each([
    ...['done', 'merged', 'essence_pass', 'partial'].map((status) => [status, 'admitted']),
    ...['delegated', 'cancelled', 'zero_source'].map((status) => [
      status,
      'agent_infra 12, series_failing 62',
    ]),
  ])('two failures with a close as %s between: %s', async (status, expected) => {
    const { failed, ended, answer } = await fleet();
    await failed('t1', 0, { ...a, ...s });
    await ended('t2', 1, status, { ...a, ...s });
    await failed('t3', 2, { ...a, ...s });
    expect(await answer(3, { ...a, ...s })).toBe(expected);
  });

  test('failures too far apart hold the series but not the agent', async () => {
    const { failed, answer } = await fleet();
    await failed('t1', 0, { ...a, ...s });
    await failed('t2', 46, { ...a, ...s });
    expect(await answer(47, { ...a, ...s })).toBe('series_failing 106');
  });

  test('tidying up old failures trips nothing', async () => {
    const { record, envelope, close, ended, answer } = await fleet();
    for (const n of [0, 1]) {
      await record(`t${n}`, n, { ...a, ...s });
      envelope(`t${n}`, n + 1);
    }
    await ended('fine', 10, 'done', { ...a, ...s });
    await close(['t0', 't1'], 20, 'failure');
    expect(await answer(21, { ...a, ...s })).toBe('admitted');
  });

  test('an amended close loses its strike', async () => {
    const { failed, close, answer } = await fleet();
    await failed('t1', 0, a);
    await failed('t2', 1, a);
    await close('t1', 2, 'essence_pass', { note: 'the work was there' });
    expect(await answer(3, a)).toBe('admitted');
  });

  test('three rejected reports hold an agent, each once however often it is judged, until one is accepted', async () => {
    const { watcher, marker } = await fleet();
    const rules = async () => (await watcher.admit(a)).blocks.map(({ rule }) => rule);
    for (const task_id of ['t1', 't2', 't3']) {
      expect(await rules()).toEqual([]);
      await watcher.record({ task_id, ...a });
      marker(`${task_id}.result.json`, '{"summary":"Trust me."}');
      await watcher.adjudicate(task_id);
      await watcher.adjudicate(task_id, { report: 'Summary: still nothing to show.' });
    }
    expect(await rules()).toEqual(['agent_evidence']);
    await watcher.close('t2', { status: 'essence_pass' });
    expect(await rules()).toEqual([]);
  });

  test('a rejection stays with its agent and series when the mending goes to another', async () => {
    const { watcher, marker } = await fleet({ breakers: { agent_evidence: { strikes: 2 } } });
    for (const task_id of ['t1', 't2']) {
      await watcher.record({ task_id, ...a, title: 'Digest' });
      marker(`${task_id}.result.json`, '{"summary":"Trust me."}');
      await watcher.adjudicate(task_id);
      await watcher.record({ task_id, agent: 'b', title: `Mend ${task_id}` });
    }
    const held = (await watcher.breakers()).holds.map(({ agent, series }) => agent ?? series);
    expect(held).toEqual(['a', 'digest']);
  });

  test('a marker older than its dispatch dates the strike by the dispatch', async () => {
    const { watcher, marker } = await fleet();
    const at = new Date(Date.now() + DAY * 60_000);
    for (const task_id of ['t1', 't2']) {
      await watcher.record({ task_id, ...s, at });
      marker(`${task_id}.failure-envelope.json`, '{}');
    }
    expect((await watcher.admit({ ...a, ...s, at })).admitted).toBe(false);
  });

  test('a worker that vanished without a marker is a strike whose hold ends', async () => {
    const { record, answer } = await fleet();
    for (const id of ['t1', 't2']) await record(id, 0, { ...a, pid: 2 ** 31 - 1 });
    expect([await answer(1, a), await answer(10, a)]).toEqual(['agent_infra 10', 'probe']);
  });
});

describe('the probe', () => {
  async function heldSeries(config?) {
    const box = await fleet(config);
    await box.failed('t1', 0, s);
    await box.failed('t2', 0, s);
    return box;
  }

  test('each one that fails doubles the wait, up to a day, and a success clears it all', async () => {
    const { failed, ended, answer } = await heldSeries();
    let minutes = HOUR;
    for (const hours of [2, 4, 8, 16, 24, 24]) {
      expect(await answer(minutes, s)).toBe('probe');
      await failed(`p${minutes}`, minutes, s);
      expect(await answer(minutes, s)).toBe(`series_failing ${minutes + hours * HOUR}`);
      minutes += hours * HOUR;
    }
    await ended('fine', minutes, 'done', s);
    await failed('t3', minutes + 1, s);
    expect(await answer(minutes + 2, s)).toBe('admitted');
  });

  test('a failure that was already under way moves the wait, and does not double it', async () => {
    const { record, close, answer } = await heldSeries();
    await record('t3', 0, s);
    await close('t3', 70, 'failure');
    expect(await answer(71, s)).toBe('series_failing 130');
  });

  test('it holds a series until it stalls, even if it never asked', async () => {
    const { record, answer } = await heldSeries();
    await record('probe', 61, { ...s, deadline: '30m' });
    expect([await answer(90, s), await answer(92, s)]).toEqual(['series_failing 91', 'probe']);
  });

  test.each([
    ['cancelled', {}],
    ['delegated', {}],
    ['failure', { kind: 'transient' }],
  ])('ending as %s %j frees its place', async (status, fields) => {
    const { ended, answer } = await heldSeries();
    await ended('probe', 61, status, { ...s, ...fields });
    expect(await answer(62, s)).toBe('probe');
  });

  test('a result that nobody has judged yet clears the rule', async () => {
    const { record, marker, at, answer } = await heldSeries();
    await record('probe', 61, s);
    marker('probe.result.json', '{}', at(62));
    expect(await answer(63, s)).toBe('admitted');
  });

  test.each(['result.json', 'done'])(
    'a %s that is set aside with `reopen` has cleared nothing',
    async (name) => {
      const { record, marker, watcher, at, answer } = await heldSeries();
      await record('t3', 1, s);
      marker(`t3.${name}`, '{}', at(2));
      await watcher.reopen('t3', { at: at(3) });
      expect(await answer(4, s)).toBe('series_failing 60');
    },
  );

  test("an agent's holds the others for 10 minutes at most, and its failure restarts the wait", async () => {
    const { failed, record, close, answer } = await fleet();
    await failed('t1', 0, a);
    await failed('t2', 0, a);
    await record('probe', 20, a);
    await record('beside-it', 25, a);
    expect([await answer(29, a), await answer(30, a)]).toEqual(['agent_infra 30', 'probe']);
    await close('probe', 3 * HOUR, 'failure');
    expect(await answer(3 * HOUR, a)).toBe('agent_infra 190');
  });
});

describe('nothing gets a failing series past admit', () => {
  const title = { title: 'Build sales digest' };

  test.each([
    ['reopen', ({ watcher, at }) => watcher.reopen('t2', { at: at(3) })],
    ['recording it again', ({ record }) => record('t2', 3, { title: 'Something else' })],
    ['closing it', ({ close }) => close('t2', 3, 'failure')],
    ['cancelling a retry', ({ ended }) => ended('t3', 3, 'cancelled', title)],
    ['deleting the cache', ({ write, remove }) => [write('ledger/.cache/x'), remove('ledger/.cache')]],
  ])('%s', async (_, trick) => {
    const box = await fleet();
    await box.failed('t1', 0, title);
    await box.record('t2', 1, title);
    box.envelope('t2', 2);
    await trick(box);
    const ask = ['admit', '--agent', 'other', '--at', box.at(4).toISOString()];
    expect(box.run([...ask, '--title', '[EVENT:q3] Retry: build sales digest (attempt 2)']).code).toBe(3);
    expect(box.run([...ask, '--series', 'BuildSalesDigest']).code).toBe(3);
    expect(box.run([...ask, '--title', 'Build sales digest 2']).code).toBe(0);
  });
});

describe('times out of order', () => {
  test('failures that are imported after a later success stay behind it', async () => {
    const { ended, watcher, write, at, answer } = await fleet();
    await ended('fine', 10, 'done', a);
    const old = (task_id) => ({ task_id, bot: 'a', status: 'failed', dispatch_time: at(5) });
    write('old.jsonl', jsonl(old('t1'), old('t2')));
    await watcher.import('old.jsonl');
    expect(await answer(11, a)).toBe('admitted');
  });

  test('what is dated far ahead neither holds nor shields', async () => {
    const { failed, ended, record, answer } = await fleet();
    await ended('fine', 900 * DAY, 'done', { ...a, ...s });
    await failed('f1', 901 * DAY, { ...a, ...s });
    await failed('f2', 901 * DAY, { ...a, ...s });
    await record('running', 902 * DAY, { ...a, ...s });
    expect(await answer(0, { ...a, ...s })).toBe('admitted');
    await failed('t1', 0, { ...a, ...s });
    await failed('t2', 0, { ...a, ...s });
    expect(await answer(1, { ...a, ...s })).toBe('agent_infra 10, series_failing 60');
    expect(await answer(HOUR, { ...a, ...s })).toBe('probe');
  });
});

test('a threshold can be set for all agents and for one', async () => {
  const breakers = { agent_infra: { wait: '1h' }, agents: { Flaky: { agent_infra: { strikes: 3 } } } };
  const { failed, answer } = await fleet({ breakers });
  for (const agent of ['flaky', 'other']) for (const n of [0, 1]) await failed(`${agent}${n}`, n, { agent });
  expect([await answer(2, { agent: 'flaky' }), await answer(2, { agent: 'other' })]).toEqual([
    'admitted',
    'agent_infra 61',
  ]);
  await failed('flaky2', 2, { agent: 'flaky' });
  expect(await answer(3, { agent: 'flaky' })).toBe('agent_infra 62');
});

test('a threshold that is refused stops the breakers, and costs no dispatch its record', async () => {
  const { run } = await fleet({ breakers: { agent_infra: { strikes: 0 } } });
  const stderr = expect.stringContaining('breakers.agent_infra.strikes');
  expect(run(['record', 't1'])).toEqual({ code: 0, stdout: 'recorded t1 (attempt 1)\n', stderr });
  for (const args of [['status'], ['doctor'], ['admit', '--agent', 'a'], ['record', 't2', '--if-admitted']])
    expect(run(args)).toMatchObject({ code: 2, stderr });
});

test('a reset forgets the failures so far, closed or not, and later ones count again', async () => {
  const { failed, record, envelope, close, watcher, at, answer } = await fleet();
  await failed('t1', 0, { ...a, title: 'Build it' });
  await record('t2', 0, { ...a, title: 'Build it' });
  envelope('t2', 1);
  await watcher.resetBreakers({ series: 'Build it again', note: 'mended', at: at(2) });
  await close('t2', 3, 'failure');
  expect(await answer(4, { ...a, title: 'Build it' })).toBe('agent_infra 11');
  await watcher.resetBreakers({ agent: 'A', note: 'mended', at: at(4) });
  await failed('t3', 5, { ...a, title: 'Build it' });
  expect(await answer(6, { ...a, title: 'Build it' })).toBe('admitted');
  await failed('t4', 6, { title: 'Build it' });
  expect(await answer(7, { ...a, title: 'Build it' })).toBe('series_failing 66');
});
