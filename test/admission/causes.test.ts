import { describe, expect, test } from 'vitest';
import { DAY, fleet } from '../support/fleet.js';
import { jsonl, LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

const work = { agent: 'a', series: 's' };
const BOTH = 'agent_infra 11, series_failing 61';

/** Attempts that begin and fail in the given minute, each way that a cause can be told. */
const WAYS = {
  async close(box, id, minutes, why) {
    await box.record(id, minutes, work);
    await box.close(id, minutes, 'failure', why);
  },
  async envelope(box, id, minutes, why) {
    await box.record(id, minutes - 0.1, work);
    box.envelope(id, minutes, why);
  },
  async import(box, task_id, minutes, why) {
    const line = { task_id, status: 'failed', dispatch_time: box.at(minutes), ...work, ...why };
    box.write('old.jsonl', jsonl(line));
    await box.watcher.import('old.jsonl');
  },
};

describe.each(Object.entries(WAYS))('told by %s', (_way, fail) => {
  test.each([
    [{ cause: 'usage_limit' }, 'agent_infra 10', 'agent_infra 11'],
    [{ cause: 'auth' }, 'agent_infra 10', 'agent_infra 11'],
    [{ cause: 'overload' }, 'admitted', 'admitted'],
    ...['not_started', 'killed', 'idle', 'no_answer', 'denied'].map((cause) => [{ cause }, 'admitted', BOTH]),
    ...['timeout', 'turn_limit', 'context_limit', 'check_failed'].map((cause) => [
      { cause },
      'admitted',
      'series_failing 61',
    ]),
    [{ cause: 'timeout', kind: 'infra' }, 'admitted', BOTH],
    [{ cause: 'usage_limit', kind: 'transient' }, 'admitted', 'admitted'],
  ])('%j gives "%s", then "%s", and replay agrees', async (why, afterOne, afterTwo) => {
    const box = await fleet();
    await fail(box, 't1', 0, why);
    expect(await box.answer(0.5, work)).toBe(afterOne);
    await fail(box, 't2', 1, why);
    expect(await box.answer(2, work)).toBe(afterTwo);
    await box.record('t3', 2, work);
    expect((await box.watcher.replay()).blocked).toBe(
      Number(afterOne !== 'admitted') + Number(afterTwo !== 'admitted'),
    );
  });
});

test('an unknown cause counts as none, and an import passes over a kind that is none of ours', async () => {
  const box = await fleet();
  await WAYS.envelope(box, 't1', 0, { cause: 'gremlins' });
  await WAYS.import(box, 't2', 1, { kind: 'feature', cause: { code: 7 } });
  expect(await box.answer(2, work)).toBe(BOTH);
});

test('a line that was imported without its cause is not imported again with it', async () => {
  const box = await fleet();
  await WAYS.import(box, 't1', 0, {});
  await WAYS.import(box, 't1', 0, { cause: 'timeout' });
  expect((await box.watcher.stats()).total).toMatchObject({ attempts: 1 });
  expect(box.read(LEDGER)).not.toContain('timeout');
});

test('a failed check shows that the agent runs, and a timeout shows nothing', async () => {
  for (const [cause, answer] of [
    ['check_failed', 'admitted'],
    ['timeout', 'agent_infra 12'],
  ]) {
    const box = await fleet();
    for (const [n, why] of [{}, { cause }, {}].entries()) await WAYS.close(box, `t${n}`, n, why);
    expect(await box.answer(3, { agent: 'a' })).toBe(answer);
  }
});

test('checks that the gate finds failing hold the series, and not the agent', async () => {
  const box = sandbox();
  const watcher = await box.open();
  for (const task_id of ['t1', 't2', 't3']) {
    await watcher.record({ task_id, ...work, check: 'false' });
    box.write(`${task_id}.md`, 'work');
    box.marker(`${task_id}.result.json`, JSON.stringify({ summary: 'Done.', artifacts: [`${task_id}.md`] }));
    await watcher.adjudicate(task_id);
  }
  expect((await watcher.admit(work)).blocks).toMatchObject([{ rule: 'series_failing' }]);
  expect((await watcher.stats()).total).toMatchObject({ failures: 3, failure_causes: { check_failed: 3 } });
});

test('a refused login leaves the series free for the fallback', async () => {
  const box = await fleet({ fallbacks: [{ from: 'a', to: 'b' }] });
  for (const n of [0, 1]) await WAYS.close(box, `t${n}`, n, { cause: 'auth' });
  expect(await box.watcher.admit({ ...work, at: box.at(2) })).toMatchObject({
    fallback_agent: 'b',
    blocks: [{ rule: 'agent_infra', cause: 'auth', message: expect.stringContaining('login') }],
  });
});

describe('a usage limit', () => {
  const limit = (box, minutes) => ({ cause: 'usage_limit', retry_at: box.at(minutes) });

  test.each(['open', 'closed'])(
    'holds until its reset, whatever work under way comes to (%s)',
    async (state) => {
      const box = await fleet();
      for (const id of ['fails', 'succeeds']) await box.record(id, -5, { agent: 'a' });
      await WAYS.envelope(box, 'limited', 0, limit(box, 300));
      if (state === 'closed') await box.close('limited', 1, 'failure');
      await box.close('succeeds', 2, 'done');
      await box.close('fails', 3, 'failure');
      expect([await box.answer(299, work), await box.answer(300, work)]).toEqual([
        'agent_infra 300',
        'probe',
      ]);

      await box.ended('later', 10, 'done', work);
      expect(await box.answer(11, work)).toBe('admitted');
    },
  );

  test('is replayed from the facts that a dispatch stored', async () => {
    const box = await fleet();
    await WAYS.envelope(box, 'limited', 0, limit(box, 300));
    await box.record('probe', 301, { ...work, if_admitted: true });
    box.remove('ledger/events');
    expect((await box.watcher.replay()).recorded).toMatchObject({ admissions: 1, agreed: 1 });
  });

  test('stays listed for days, and its refusal gives the local time and a way on', async () => {
    const box = sandbox();
    const watcher = await box.open();
    const retry_at = new Date(new Date(minutesAgo(-4 * DAY)).setUTCHours(4, 0, 0, 0)).toISOString();
    await watcher.record({ task_id: 't1', agent: 'a', at: minutesAgo(3 * DAY + 1) });
    box.marker(
      't1.failure-envelope.json',
      JSON.stringify({ cause: 'usage_limit', retry_at }),
      minutesAgo(3 * DAY),
    );
    await watcher.close('t1', { status: 'failure' });
    for (const _cache of ['cold', 'warm'])
      expect(box.json(['breakers']).holds).toMatchObject([{ cause: 'usage_limit', retry_at }]);
    expect(box.run(['admit', '--agent', 'a'], { env: { TZ: 'Asia/Seoul' } }).stdout).toMatch(
      /usage limit \(t1\); it resets on .*13:00 GMT\+9; until then, give the work to another agent/,
    );
  });
});
