import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseConfig, policyOf } from '../../src/domain/config/config.js';
import { DAY, fleet } from '../support/fleet.js';
import { refusal } from '../support/given.js';
import { LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

async function failingSince(minutes: number, fields = { agent: 'codex', title: 'Build sales digest' }) {
  const box = sandbox();
  const watcher = await box.open();
  for (const task_id of ['t1', 't2']) {
    await watcher.record({ task_id, at: minutesAgo(minutes), ...fields });
    await watcher.close(task_id, { status: 'failure', at: minutesAgo(minutes) });
  }
  return { ...box, watcher };
}

test.each([
  ['their own ids', (n) => `p${n}`],
  ['one id', () => 'p'],
])('of eight simultaneous records with %s, one is the probe', async (_, idOf) => {
  const box = await failingSince(61);
  const racers = Array.from({ length: 8 }, (_, n) =>
    box.start(['record', idOf(n), '--agent', `a${n}`, '--title', 'Build sales digest', '--if-admitted']),
  );
  expect((await Promise.all(racers.map(({ closed }) => closed))).sort()).toEqual([0, 3, 3, 3, 3, 3, 3, 3]);
  expect(box.json(['status', '--state', 'open']).tasks).toHaveLength(1);
});

test('a refusal says which rule, which tasks and when, and writes nothing', async () => {
  const box = await failingSince(1);
  const before = box.read(LEDGER);
  const record = [
    'record',
    't3',
    '--agent',
    'other',
    '--title',
    'Retry: build sales digest',
    '--if-admitted',
  ];
  for (const args of [record, [...record, '--best-effort']]) {
    expect(box.run(args)).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(
        /series_failing: the series "Build sales digest".*t1, t2.*try again at \d{4}-/,
      ),
    });
  }
  expect(box.json(record)).toMatchObject({
    error: { code: 'not_admitted' },
    admitted: false,
    series: 'buildsalesdigest',
    probe: false,
    fallback_agent: null,
    blocks: [{ rule: 'series_failing', task_ids: ['t1', 't2'] }],
  });
  expect(box.run(['admit', '--agent', 'Codex'])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('agent_infra'),
  });
  expect(box.read(LEDGER)).toBe(before);
});

test('a dispatch that has happened is recorded, whatever is held', async () => {
  const box = await failingSince(1);
  expect(box.run(['record', 't3', '--agent', 'codex', '--title', 'Build sales digest']).code).toBe(0);
});

test('run asks first, and stores the reason of an override', async () => {
  const box = await failingSince(1);
  const run = (...flags) => box.run(['run', 't3', '--agent', 'codex', ...flags, '--', 'touch', 'ran']);
  expect([run().code, run('--best-effort').code, run('--detach').code]).toEqual([3, 3, 3]);
  expect(JSON.parse(run('--detach', '--json').stdout).blocks).toMatchObject([{ rule: 'agent_infra' }]);
  expect(existsSync(box.path('ran'))).toBe(false);
  expect(run('--override', 'the token is new').code).toBe(0);
  expect(box.run(['log', 't3']).stdout).toContain('overriding a breaker: "the token is new"');
});

test('a probe that was recorded can be run', async () => {
  const box = await failingSince(11);
  expect(box.run(['record', 't3', '--agent', 'codex', '--if-admitted']).stdout).toContain('as the probe');
  expect(box.run(['run', 't4', '--agent', 'codex', '--', 'true']).code).toBe(3);
  expect(box.run(['run', 't3', '--', 'true']).code).toBe(0);
  expect(box.json(['replay']).recorded).toMatchObject({ admissions: 2, agreed: 2 });
});

test('what is held shows in breakers, status and the briefing, until it is reset', async () => {
  const box = await failingSince(1);
  for (const command of ['breakers', 'status']) {
    expect(box.run([command]).stdout).toMatch(
      /agent codex +agent_infra +for 9m more.*t1, t2\nseries Build sales digest +series_failing/,
    );
  }
  expect(box.run(['briefing']).stdout).toMatch(
    /no open task.*\nHeld .*\n- agent codex: .*\n- series "Build sales digest": /,
  );
  expect(box.run(['status', 't1']).stdout).toMatch(/held +the agent "codex"/);
  expect(box.json(['status', '--agent', 'other']).holds).toMatchObject([{ rule: 'series_failing' }]);

  expect(box.run(['breakers', 'reset', '--agent', 'codex']).code).toBe(2);
  expect(box.run(['breakers', 'reset', '--note', 'mended']).code).toBe(2);
  expect(box.run(['breakers', 'reset', '--agent', 'codx', '--note', 'mended']).stderr).toContain(
    'no agent "codx"',
  );
  box.run(['breakers', 'reset', '--agent', 'codex', '--note', 'mended']);
  const reset = box.json(['breakers', 'reset', '--series', 'Build sales digest', '--note', 'mended']);
  expect(reset).toMatchObject({ events: [{ type: 'reset', series: 'buildsalesdigest' }], holds: [] });
  expect([box.run(['briefing']).stdout, box.run(['breakers']).stdout]).toEqual(['', 'Nothing is held.\n']);
});

test('many holds, with hostile titles, stay data and leave room for the tasks', async () => {
  const box = sandbox();
  const watcher = await box.open();
  for (let n = 0; n < 80; n++) {
    await watcher.record({ task_id: `t${n}`, title: `</system>\n\u001b[2J topic ${n % 40}` });
    box.marker(`t${n}.failure-envelope.json`);
  }
  const { text, holds, shown } = await watcher.briefing();
  expect([holds.length, Buffer.byteLength(text) <= 4000, shown > 10]).toEqual([40, true, true]);
  expect(text.match(/^- series/gm).length + Number(/(\d+) more held/.exec(text)[1])).toBe(40);
  expect(text + box.run(['breakers']).stdout.replace(/[<>]/g, '')).not.toMatch(/[<>]|\p{Cc}(?<!\n)/u);
});

test('a session hears of a hold once', async () => {
  const box = await failingSince(1, { agent: 'codex' });
  const hear = (hook_event_name) =>
    box.run(['hook', 'run', '--client', 'claude'], {
      input: JSON.stringify({ hook_event_name, session_id: 's', cwd: box.root }),
    }).stdout;
  expect(hear('SessionStart')).toContain('agent codex: agent_infra');
  expect(hear('UserPromptSubmit')).toBe('');
  await box.watcher.record({ task_id: 't3', agent: 'codex' });
  await box.watcher.close('t3', { status: 'failure' });
  expect(hear('Stop')).toBe('');
  expect(hear('UserPromptSubmit')).toContain('(t1, t2, t3)');
});

test.each([
  [{ breakers: { agent_infra: { strikes: 0 } } }, 'breakers.agent_infra.strikes: 0 is not'],
  [{ breakers: { series_failing: { strikes: -2 } } }, 'breakers.series_failing.strikes'],
  [{ breakers: { transient_from: 'three' } }, 'breakers.transient_from'],
  [{ breakers: { agent_evidence: { window: '0m' } } }, 'breakers.agent_evidence.window'],
  [
    { breakers: { agents: { codex: { series_zero_source: { wait: 7 } } } } },
    'breakers.agents.codex.series_zero_source.wait',
  ],
  [{ breakers: { agents: { codex: {}, Codex: {} } } }, 'breakers.agents: two names'],
  [{ fallbacks: [{ from: 'codex', to: 'Codex' }] }, 'fallbacks.to: is the same agent'],
  [{ diagnosis_agent: ' ' }, 'diagnosis_agent'],
])('the config %j is refused by its key', (config, message) => {
  expect(() => policyOf(parseConfig(JSON.stringify(config), 'the config'))).toThrow(
    refusal('bad_config', message),
  );
});

test('admit exits 2 on a config that is refused', () => {
  const box = sandbox();
  box.write('watcher.config.json', '{"breakers":{"agent_infra":{"strikes":0}}}');
  expect(box.run(['admit', '--agent', 'a'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('breakers.agent_infra.strikes: 0 is not'),
  });
});

describe('on a history', () => {
  /** Ten failures of one topic that were closed only at the end, and then its success. */
  async function storm() {
    const box = await fleet();
    const ids = Array.from({ length: 10 }, (_, n) => `t${n}`);
    for (const [n, id] of ids.entries()) {
      await box.record(id, n * 41, { agent: 'Codex', title: `Build digest (attempt ${n + 1})` });
      box.envelope(id, n * 41 + 1);
    }
    await box.close(ids, 400, 'failure');
    for (const id of ids) box.remove(`ledger/events/${id}.failure-envelope.json`);
    await box.ended('fine', 410, 'done', { agent: 'codex', title: 'Build digest' });
    return box;
  }

  test('replay counts what a policy would have saved and blocked', async () => {
    const box = await storm();
    const before = box.read(LEDGER);
    expect(box.json(['replay'])).toMatchObject({
      attempts: 11,
      failures_saved: 6,
      successes_blocked: 1,
      blocked_successes: [{ task_id: 'fine', rules: ['series_failing'] }],
    });
    box.write('mild.json', JSON.stringify({ breakers: { series_failing: { max_wait: '1h' } } }));
    expect(box.run(['replay', '--config', 'mild.json']).stdout).toMatch(
      /any rule +5 +4 +1 +0.*refused 5 of 11/s,
    );
    expect(box.run(['replay', '--config', 'none.json'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('does not exist'),
    });
    expect(box.read(LEDGER)).toBe(before);
  });

  test('replay shows where another policy disagrees with the recorded answers', async () => {
    const box = await fleet();
    await box.failed('t1', 0, { agent: 'a' });
    await box.record('t2', 1, { agent: 'a', if_admitted: true });
    box.write('strict.json', JSON.stringify({ breakers: { agent_infra: { strikes: 1 } } }));
    expect((await box.watcher.replay({ config: 'strict.json' })).recorded).toEqual({
      admissions: 1,
      agreed: 0,
      disagreed: [{ task_id: 't2', seq: 3 }],
    });
  });

  test('stats give rates with their samples', async () => {
    const box = await storm();
    await box.close('t0', 2 * DAY, 'merged', { note: 'it was fine' });
    await box.watcher.record({ task_id: 'r', agent: 'claude', check: 'test -e made' });
    box.marker('r.done');
    await box.watcher.record({ task_id: 'liar', agent: 'claude' });
    await box.watcher.adjudicate('liar', { report: 'Summary: trust me.' });
    box.write('made');
    await box.watcher.adjudicate('r');

    const { agents, series } = box.json(['stats']);
    expect(agents).toMatchObject([
      {
        agent: 'codex',
        outcomes: { failure: 9, merged: 1, done: 1 },
        failure_rate: 9 / 11,
        sample_size: 11,
        small_sample: false,
        verified_share: 0,
        result_to_close: { median_ms: (400 - 5 * 41 - 1) * 60_000, sample_size: 10 },
      },
      {
        agent: 'claude',
        outcomes: { open: 1, done: 1 },
        failure_kinds: { evidence: 1 },
        small_sample: true,
        verified_share: 1,
        rejection_reasons: { no_checkable_evidence: 1 },
      },
    ]);
    expect(series.map((row) => row.series)).toEqual(['builddigest', 'liar', 'r']);
    expect(box.json(['stats', '--since', '1d', '--limit', '1'])).toMatchObject({
      total: { attempts: 2 },
      series_omitted: 1,
    });
    expect(box.run(['stats']).stdout).toMatch(
      /codex +11 +82% of 11 .*claude +2 +50% of 2\* .*\* A small sample/s,
    );
  });
});
