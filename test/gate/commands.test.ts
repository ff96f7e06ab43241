import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { EMPTY_INBOX, emptySourceNote, note, SOUND, taskWith, WORK } from '../support/gate.js';
import { background, LEDGER, minutesAgo } from '../support/sandbox.js';

const REPORTS = {
  done: SOUND,
  partial: {
    ...SOUND,
    steps: [{ command: 'python b.py', exit_code: 1 }],
    failure_impact: 'It only adds links.',
  },
  failed: { ...SOUND, artifacts: ['out/gone.md'] },
  rejected: { ...SOUND, verification: undefined },
};

async function delivered(verdict: string, fields = {}) {
  const box = await taskWith(fields);
  box.deliver(REPORTS[verdict]);
  return box;
}

test('verify lists every reason with its remedy, and stores nothing', async () => {
  const box = await taskWith();
  const before = box.read(LEDGER);
  box.write('note.md', 'Steps: python a.py\nNext action: none');
  const { code, stdout } = box.run(['verify', '--report', 'note.md', '--json'], {
    env: { WATCHER_TASK_ID: 't1' },
  });
  const codes = [
    'missing_summary',
    'missing_exit_code',
    'missing_verification_command',
    'no_checkable_evidence',
    'missing_next_action_section',
  ];
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      task_id: 't1',
      verdict: 'rejected',
      reasons: codes.map((code) => ({ code, fix: expect.stringMatching(/\w/) })),
      observed: [],
      claimed: [expect.stringContaining('a.py')],
    },
  ]);
  expect(box.read(LEDGER)).toBe(before);
  expect(box.run(['verify', 't1', '--report', 'nowhere.md']).code).toBe(2);
});

describe('adjudicate', () => {
  test.each([
    ['done', 0, 'done', null],
    ['partial', 1, 'partial', null],
    ['failed', 1, 'failure', 'evidence'],
    ['rejected', 1, null, null],
  ])('%s exits %i and closes as %s, once', async (verdict, code, close_status, close_kind) => {
    const box = await delivered(verdict);
    expect(box.run(['adjudicate', 't1']).code).toBe(code);
    const once = box.read(LEDGER);
    expect(box.json(['adjudicate', 't1'])).toMatchObject({ verdict, close_status });
    expect(box.read(LEDGER)).toBe(once);
    expect(await box.task('t1')).toMatchObject({ verdict, close_status, close_kind });
  });

  test("stores the artifacts' hashes", async () => {
    const { watcher } = await delivered('done');
    await watcher.adjudicate('t1');
    const sha256 = createHash('sha256').update(WORK['out/report.md']).digest('hex');
    expect((await watcher.status('t1')).history[1]).toMatchObject({
      type: 'verdict',
      artifacts: [{ path: 'out/report.md', sha256 }],
    });
  });

  test('refuses a task that may still be at work, unless it is given the report', async () => {
    const { pid } = background('sleep', ['60']).child;
    for (const box of [await taskWith(), await delivered('done', { pid })]) {
      expect(box.json(['adjudicate', 't1']).error.code).toBe('still_at_work');
      expect(box.run(['adjudicate', 't1', '--report', '-'], { input: note() })).toMatchObject({
        code: 0,
        stdout: "t1  done, closed as done (basis: claimed), on only the worker's word\n",
      });
    }
  });

  test('refuses to store a verdict on a task that changed meanwhile', async () => {
    const box = await delivered('done', { check: 'touch checking; while [ ! -e go ]; do sleep 0.05; done' });
    const outcome = box.watcher.adjudicate('t1').catch((error) => error);
    await expect.poll(() => box.read('checking')).toBe('');
    await box.watcher.reopen('t1');
    box.write('go');
    expect(await outcome).toMatchObject({ code: 'task_changed' });
  });

  test('--all judges what was asked for evidence, and lists the rest', async () => {
    const box = await delivered('done');
    const tasks = {
      pending: {},
      unasked: {},
      chatty: {},
      quota: {},
      checked: { check: 'true' },
      expected: { expect: ['x.md'] },
      alive: { pid: process.pid },
    };
    for (const [task_id, fields] of Object.entries(tasks)) await box.watcher.record({ task_id, ...fields });
    for (const id of ['unasked', 'checked', 'expected']) box.marker(`${id}.done`);
    for (const id of ['chatty', 'alive']) box.marker(`${id}.result.json`, '{"result_note":"All done!"}');
    box.marker('quota.failure-envelope.json', '{"kind":"transient"}');
    const { results, skipped } = box.json(['adjudicate', '--all']);
    expect(results.map((each) => `${each.task_id} ${each.close_status}`)).toEqual([
      't1 done',
      'quota failure',
      'checked done',
      'expected failure',
    ]);
    expect(skipped.map((each) => `${each.task_id} ${each.reason}`)).toEqual([
      'unasked no_evidence_asked',
      'chatty no_evidence_asked',
      'alive still_at_work',
    ]);
    expect((await box.task('quota')).close_kind).toBe('transient');
  });
});

describe('a rejected report', () => {
  test('shows in status and the briefing, and is judged afresh once it is mended', async () => {
    const box = await delivered('rejected');
    box.run(['adjudicate', 't1']);
    for (const command of [['status'], ['status', 't1'], ['briefing']]) {
      expect(box.run(command).stdout).toMatch(/rejected.*missing_verification_command.*watcher verify t1/s);
    }
    box.deliver(SOUND);
    expect(await box.task('t1')).toMatchObject({
      verdict_outdated: true,
      next_command: 'watcher adjudicate t1',
    });
    expect(box.json(['adjudicate', 't1']).close_status).toBe('done');
  });

  test('is sent back by record: the same attempt, its markers left over, its artifacts and receipts kept', async () => {
    const box = await delivered('rejected', { at: minutesAgo(300), pid: 2 ** 22 + 1 });
    box.marker('t1.done');
    await box.watcher.step({ task_id: 't1', command: ['false'] });
    await box.watcher.adjudicate('t1');
    const { tasks } = await box.watcher.record({ task_id: 't1' });
    expect(tasks[0]).toMatchObject({ attempt: 1, status_detected: 'pending', crash: false, stalled: false });
    expect(tasks[0].stale_paths).toHaveLength(2);
    expect(await box.judged()).toMatch(/^failed step_failed missing_report/);
    expect(await box.judged({ ...SOUND, failure_impact: 'It was a probe.' })).toBe('partial step_failed');
  });
});

describe('close', () => {
  const closing = async (box, status: string, more = {}) =>
    (await box.open()).close('t1', { status, ...more }).then(
      ({ tasks }) => (tasks[0].verified ? 'verified' : 'unverified'),
      ({ code }) => code,
    );

  test.each([
    ['done', 'done', 'verified', 'verified'],
    ['rejected', 'done', 'unverified', 'gate_refused'],
    ['partial', 'done', 'gate_refused', 'gate_refused'],
    ['failed', 'done', 'gate_refused', 'gate_refused'],
    ['partial', 'partial', 'unverified', 'verified'],
    ['failed', 'essence_pass', 'unverified', 'gate_refused'],
    ['failed', 'merged', 'unverified', 'gate_refused'],
    ['done', 'zero_source', 'gate_refused', 'gate_refused'],
    ['failed', 'cancelled', 'unverified', 'unverified'],
  ])('a verdict of %s, closed as %s: %s, and with gate.required %s', async (verdict, status, ...outcomes) => {
    for (const [index, required] of [false, true].entries()) {
      const box = await delivered(verdict);
      box.write('watcher.config.json', JSON.stringify({ gate: { required } }));
      expect(await closing(box, status)).toBe(outcomes[index]);
    }
  });

  test('zero_source with its proof', async () => {
    const box = await taskWith(EMPTY_INBOX);
    box.deliver(emptySourceNote());
    expect(await closing(box, 'zero_source')).toBe('verified');
  });

  test('an override is stored, and no refusal mentions it', async () => {
    const box = await delivered('failed');
    expect(box.run(['close', 't1', '--status', 'done'])).toMatchObject({
      code: 3,
      stderr: expect.not.stringMatching(/override/i),
    });
    expect(box.run(['close', 't1', '--status', 'done', '--override', ' ']).code).toBe(3);
    expect(box.json(['close', 't1', '--status', 'done', '--override', 'moved by hand']).events).toMatchObject(
      [{ override: 'moved by hand', verified: false }],
    );
  });

  test('with gate.required a failure cannot be amended round the gate, and a success can be merged', async () => {
    for (const [first, outcome] of [
      ['failure', 'gate_refused'],
      ['essence_pass', 'unverified'],
    ]) {
      const box = await delivered('failed');
      await closing(box, first);
      box.write('watcher.config.json', '{"gate":{"required":true}}');
      expect(await closing(box, 'merged', { note: 'why' })).toBe(outcome);
    }
  });
});
