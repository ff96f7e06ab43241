import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stateOfProcess } from '../../src/system/processes/process.js';
import { EMPTY_INBOX, emptySourceNote, note, SOUND, taskWith, WORK } from '../support/gate.js';
import { minutesAgo, sandbox, temporaryFolder } from '../support/sandbox.js';

describe('receipts', () => {
  const step = (box, ...args: string[]) => box.run(['step', ...args], { env: { WATCHER_TASK_ID: 't1' } });

  test('a claim of exit 0 fails against its receipt, and the close is refused until the command passes', async () => {
    const box = await taskWith();
    box.deliver({ ...SOUND, verification: { command: 'echo testing; cat "pass file"', exit_code: 0 } });
    const command = ['--', 'sh', '-c', 'echo testing; cat "pass file"'];
    expect(step(box, ...command)).toMatchObject({ code: 1, stdout: 'testing\n' });
    expect(box.json(['status', 't1']).history[1]).toMatchObject({
      type: 'receipt',
      exit_code: 1,
      duration_ms: expect.any(Number),
      output_tail: expect.stringContaining('testing'),
    });
    expect(await box.judged()).toBe('failed verification_failed');
    expect(box.run(['close', 't1', '--status', 'done']).code).toBe(3);
    box.write('pass file');
    step(box, ...command);
    expect(box.json(['close', 't1', '--status', 'done']).tasks[0].verified).toBe(true);
  });

  test.each([
    [['--', 'sh', '-c', 'exit 5'], 'rejected missing_failure_impact step_failed'],
    [['--', 'no-such-program'], 'rejected missing_failure_impact step_failed'],
    [['--ok-exit', '4', '--ok-exit', '5', '--', 'sh', '-c', 'exit 5'], 'done'],
    [['grep', '-c', 'TODO', 'out/report.md'], 'done'],
  ])('%j counts although the report leaves it out', async (args, answer) => {
    const box = await taskWith();
    step(box, ...args);
    expect(await box.judged(SOUND)).toBe(answer);
    await box.watcher.reopen('t1');
    expect(await box.judged(note())).not.toContain('step_failed');
  });

  test.each([
    [0, 'failed step_failed'],
    [3, 'rejected missing_failure_impact step_failed'],
  ])(
    'a step that failed and is reported with exit %i is %s, and cannot be closed as done',
    async (exit_code, answer) => {
      const box = await taskWith();
      step(box, '--', 'sh', '-c', 'exit 3');
      expect(await box.judged({ ...SOUND, steps: [{ command: 'sh -c "exit 3"', exit_code }] })).toBe(answer);
      expect(box.run(['close', 't1', '--status', 'done']).code).toBe(3);
    },
  );

  test('a receipt is evidence, and gives a reported command its result', async () => {
    const box = await taskWith();
    step(box, '--', 'ls', 'out');
    expect(await box.judged('Summary: Looked.\nVerification: `watcher step -- ls out`')).toBe('done');
  });

  test('with no task, or one that is unknown or closed, nothing runs', async () => {
    const box = await taskWith();
    await box.watcher.close('t1', { status: 'cancelled' });
    const codes = [[], ['--task', 'nobody'], ['--task', 't1']].map(
      (flags) => box.run(['step', ...flags, '--', 'touch', 'ran']).code,
    );
    expect([codes, existsSync(box.path('ran'))]).toEqual([[2, 2, 3], false]);
  });
});

describe("the dispatcher's check", () => {
  test('outranks a report of exit 0, and the close is refused', async () => {
    const box = await taskWith({ check: 'echo "2 tests broke"; exit 1' });
    expect(await box.judged(SOUND)).toBe('failed check_failed');
    expect(box.run(['close', 't1', '--status', 'done'])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('gave exit 1: 2 tests broke'),
    });
  });

  test('runs in the work folder, and if it passes no report is needed', async () => {
    const box = await taskWith({ check: 'test -s report.md', dir: 'out' });
    expect([await box.judged(), await box.judged('All done!')]).toEqual(['done', 'done']);
    expect(await box.judged('Artifacts: out/report.md')).toBe('failed artifact_missing');
  });

  test('one that hangs is ended with its children', async () => {
    const box = await taskWith({ check: 'sleep 60 & echo $! > child; wait' });
    box.write('watcher.config.json', '{"gate":{"check_timeout":"1s"}}');
    expect(box.json(['verify', 't1']).reasons[0]).toMatchObject({
      code: 'check_failed',
      message: expect.stringContaining('timed out'),
    });
    await expect.poll(() => stateOfProcess({ pid: Number(box.read('child')) })).toBe('gone');
  });

  test('Ctrl-C ends it too, and stores no verdict', async () => {
    const box = await taskWith({ check: 'sleep 60 & echo $! > child; wait' });
    box.marker('t1.done');
    const adjudicate = box.start(['adjudicate', 't1']);
    await expect.poll(() => box.read('child')).toMatch(/\d\n/);
    await adjudicate.stop('SIGINT');
    await expect.poll(() => stateOfProcess({ pid: Number(box.read('child')) })).toBe('gone');
    expect(await box.task('t1')).toMatchObject({ open: true, verdict: null });
  });

  test('does not run on another host, or after an import, and that close is refused', async () => {
    const box = await taskWith({ check: 'touch ran' });
    const copy = sandbox();
    copy.run(['import', '-'], { input: box.read('ledger/delegations.jsonl') });
    for (const [where, env] of [
      [box, { WATCHER_HOST: 'elsewhere' }],
      [copy, {}],
    ]) {
      expect(where.json(['verify', 't1'], { env }).reasons.map(({ code }) => code)).toContain(
        'check_not_run',
      );
      expect(where.run(['close', 't1', '--status', 'done'], { env }).code).toBe(3);
      expect(existsSync(where.path('ran'))).toBe(false);
    }
  });
});

describe('a branch', () => {
  const REPORT = note({ Artifacts: undefined });

  test.each([{}, { at: minutesAgo(0.01) }])(
    'is evidence once it has a commit of its own, merged or not: %#',
    async (fields) => {
      const box = sandbox();
      const commit = () => box.git('commit', '--allow-empty', '-m', 'work');
      const verified = () => box.json(['verify', 't1', '--report', '-'], { input: REPORT });
      box.git('init', '-b', 'main');
      commit();
      await (await box.open()).record({ task_id: 't1', branch: 'task/1', ...fields });
      expect(verified()).toMatchObject({ verdict: 'rejected', branch: { exists: false } });
      commit();
      box.git('checkout', '-b', 'task/1');
      expect(verified()).toMatchObject({
        verdict: 'rejected',
        branch: { exists: true, new_commits: 0, merged: false },
      });
      commit();
      expect(verified()).toMatchObject({ verdict: 'done', branch: { new_commits: 1, merged: false } });
      box.git('checkout', 'main');
      box.git('merge', 'task/1');
      expect(verified()).toMatchObject({ verdict: 'done', branch: { new_commits: 1, merged: true } });
    },
  );

  test("an earlier attempt's commit is none", () => {
    const box = sandbox();
    box.git('init', '-b', 'task/1');
    box.git('commit', '--allow-empty', '-m', 'earlier');
    box.git('pack-refs', '--all');
    box.run(['record', 't1', '--branch', 'task/1']);
    expect(box.json(['verify', 't1', '--report', '-'], { input: REPORT })).toMatchObject({
      verdict: 'rejected',
      branch: { new_commits: 0 },
    });
  });

  test('a pull request is evidence too', async () => {
    const box = await taskWith({ written: { 'ledger/events/t1.pr': 'https://example.com/pull/1' } });
    expect(await box.judged(REPORT)).toBe('done');
  });
});

test.each([
  [{}, {}, 'failed artifact_missing'],
  [{}, { 'out/x.md': '' }, 'failed artifact_empty'],
  [{ 'out/x.md': 1 }, {}, 'failed artifact_stale'],
  [{ 'out/x.md': 1 }, { 'out/x.md': 'new' }, 'done'],
])('an expected artifact, with %j before and %j written: %s', async (before, written, answer) => {
  expect(
    await (await taskWith({ before, written: { ...WORK, ...written }, expect: ['out/x.md'] })).judged(SOUND),
  ).toBe(answer);
});

test('an old file is stale as the log of a step that writes it, and fine as what a step reads', async () => {
  const { judged } = await taskWith({ before: { 'data/rows.txt': 9 } });
  const citing = (step: string) =>
    judged(note({ Steps: `${step} → exit 0`, 'Evidence file': 'data/rows.txt "an old line"' }));
  expect([await citing('python a.py > data/rows.txt'), await citing('python a.py data/rows.txt')]).toEqual([
    'rejected source_log_stale',
    'done',
  ]);
});

test('a link does not lead the gate out of its roots, unless gate.roots says so', async () => {
  const outside = temporaryFolder();
  const box = await taskWith({ expect: ['out/expected.md'] });
  writeFileSync(join(outside, 'secret.md'), 'secret');
  symlinkSync(outside, box.path('link'));
  symlinkSync(join(outside, 'secret.md'), box.path('out/expected.md'));
  const report = note({
    Artifacts: 'out/report.md, link/secret.md, link/absent.md',
    'Evidence file': 'link/secret.md "wrong guess"',
  });
  expect(await box.judged(report)).toBe('rejected evidence_outside_roots');
  box.write('watcher.config.json', JSON.stringify({ gate: { roots: [outside] } }));
  expect(
    box.json(['verify', 't1', '--report', '-'], { input: report }).reasons.map(({ code }) => code),
  ).toEqual(['artifact_missing', 'source_log_quote_mismatch']);
});

test('the current folder changes no verdict, and a command in a report is never run', async () => {
  const box = await taskWith();
  box.deliver({ ...SOUND, verification: { command: `touch "${box.path('ran')}"`, exit_code: 0 } });
  expect(box.run(['verify', 't1'], { cwd: box.path('logs') })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^t1 {2}done \(basis: claimed\), on only the worker's word\n.*Observed:.*out\/report.md.*Only claimed:.*touch/s,
    ),
  });
  expect(existsSync(box.path('ran'))).toBe(false);
});

describe('a hand-off', () => {
  test.each([
    'Delegated: t9',
    '위임: t9에게 넘겼다',
    '## Delegated\n\nHanded on to task `T9`.',
    { delegated_to: 't9' },
  ])('%j', async (report) => {
    const box = await taskWith({ written: {} });
    expect(await box.judged(report)).toContain('handoff_target_not_found');
    await box.watcher.record({ task_id: 't9' });
    expect(await box.judged(report)).toBe('delegated');
    await box.watcher.reopen('t1');
    expect(await box.judged(typeof report === 'string' ? report : JSON.stringify(report))).toContain(
      'handoff_target_not_found',
    );
  });

  test.each([
    [undefined, { tasks: [{ verified: false }] }],
    ['false', { error: { code: 'gate_refused' } }],
  ])('verifies no close as done, and gets none past the check %s', async (check, outcome) => {
    const box = await taskWith({ check });
    await box.watcher.record({ task_id: 't9', parent: 't1' });
    expect(box.json(['close', 't1', '--status', 'done'])).toMatchObject(outcome);
  });

  test('excuses nothing for a worker that claims an artifact, names itself, or has a child and a report', async () => {
    const box = await taskWith({ written: {} });
    await box.watcher.record({ task_id: 't9', parent: 't1' });
    expect(await box.judged()).toBe('delegated');
    expect(await box.judged(note({ Delegated: 't9' }))).toMatch(/^failed artifact_missing/);
    expect(await box.judged('Delegated: t1')).toContain('handoff_target_not_found');
    expect(await box.judged(SOUND)).toMatch(/^failed artifact_missing/);
  });
});

describe('an empty source', () => {
  const MISMATCH = 'failed zero_source_value_mismatch';

  test.each([
    [{ zero_source_scope: '`inbox/`', zero_source_latest: 'old.md, {{days_ago:36}}' }, {}, 'zero_source'],
    [{ zero_source_scope: undefined }, {}, 'rejected missing_zero_source_scope zero_source_latest_not_found'],
    [{ zero_source_scope: 'inbox, inbx' }, {}, 'rejected zero_source_scope_not_found'],
    [
      { zero_source_query: "find inbox -name '*.md' -mtime -7 | wc -l → exit 0" },
      {},
      'rejected missing_zero_source_query',
    ],
    [{ zero_source_query: "find inbox -name '*.md' -mtime -7 | wc -l → 3" }, {}, MISMATCH],
    [{ zero_source_query: 'ls inbox/new | wc -l → 0건' }, {}, 'rejected zero_source_report_mismatch'],
    [{ 'Evidence file': undefined }, {}, 'rejected no_checkable_evidence zero_source_report_mismatch'],
    [{ zero_source_window: 'last week' }, {}, 'rejected missing_zero_source_window'],
    [{ zero_source_window: '{{days_ago:6}} ~ {{days_ago:0}}' }, {}, 'rejected zero_source_window_too_short'],
    [
      { zero_source_window: '{{days_ago:30}} to {{days_ago:3}}' },
      {},
      'rejected zero_source_window_too_short',
    ],
    [{ zero_source_latest: 'inbox/old.md' }, {}, 'rejected missing_zero_source_latest'],
    [{ zero_source_latest: 'inbox/old.md ({{days_ago:90}})' }, {}, 'rejected zero_source_report_mismatch'],
    [{ zero_source_latest: 'out/zero.md ({{days_ago:0}})' }, {}, 'rejected zero_source_latest_not_found'],
    [{ zero_source_latest: '없음' }, {}, MISMATCH],
    [{ zero_source_latest: 'none', zero_source_pattern: '*.pdf' }, {}, 'zero_source'],
    [{}, { 'inbox/deep/newer.md': 20 }, MISMATCH],
    [{}, { 'inbox/twin.md': 36, 'inbox/.state': 0, 'inbox/.git/x.md': 0 }, 'zero_source'],
    [{ zero_source_pattern: '`*.md`' }, { 'inbox/notes.txt': 0 }, 'zero_source'],
    [{ zero_source_pattern: 'inbox/**/*.MD' }, { 'inbox/a/new.md': 2 }, MISMATCH],
    [{ zero_source_latest: 'inbox/new.md ({{days_ago:0}})' }, { 'inbox/new.md': 0 }, MISMATCH],
    [
      { Steps: 'python fetch.py → exit 1', Artifacts: 'out/zero.md', Impact: 'Harmless.' },
      {},
      'failed step_failed',
    ],
  ])('%j with %j: %s', async (changes, more, answer) => {
    const { judged } = await taskWith({ ...EMPTY_INBOX, before: { ...EMPTY_INBOX.before, ...more } });
    expect(await judged(emptySourceNote(changes))).toBe(answer);
  });

  test('in JSON', async () => {
    const zero_source = {
      scope: ['inbox'],
      pattern: '*.md',
      query: "find inbox -name '*.md' -mtime -7 | wc -l",
      count: 0,
      window: { from: '{{days_ago:7}}', to: '{{days_ago:0}}' },
      latest: { path: 'inbox/old.md', date: '{{days_ago:36}}' },
    };
    const { judged } = await taskWith(EMPTY_INBOX);
    const report = { summary: 'Nothing new.', source_log: { path: 'out/zero.md' }, zero_source };
    expect([
      await judged(report),
      await judged({ ...report, zero_source: { ...zero_source, count: 1 } }),
    ]).toEqual(['zero_source', MISMATCH]);
  });
});

describe('a result.json', () => {
  test.each([
    ['a string', note()],
    ['a result_note', { result_note: note(), task_id: 't1' }],
    [
      'JSON in a fence in a result_note',
      { result_note: `Here it is:\n\`\`\`json\n${JSON.stringify(SOUND)}\n\`\`\`` },
    ],
    [
      'loosely typed',
      {
        Summary: ['Built it.'],
        steps: 'python a.py → exit 0',
        artifacts: { path: 'out/report.md' },
        verification: [{ command: 'ls', exitCode: '0' }],
        next_action: null,
      },
    ],
  ])('may be %s', async (_name, content) => {
    const box = await taskWith();
    box.marker('t1.result.json', `\ufeff${JSON.stringify(content, null, 2).replaceAll('\n', '\r\n')}`);
    expect(await box.judged()).toBe('done');
  });

  test.each([
    [() => '', 'is empty'],
    [() => Buffer.from([0x89, 0x50, 0, 1]), 'is binary'],
    [() => 'x'.repeat(3 << 20), 'larger than the limit of 2 MiB'],
    [() => '{"summary": "cut', 'is not valid JSON'],
    [() => note(), 'is not valid JSON'],
    [() => '42', 'is the JSON value 42'],
    [() => '['.repeat(100_000) + ']'.repeat(100_000), 'nested'],
    [() => `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`, 'nested too deeply'],
    [() => JSON.stringify(`${'> '.repeat(5000)}x\n${note()}`), 'nested too deeply'],
    [() => JSON.stringify({ ...SOUND, artifacts: Array(2000).fill('a.md') }), 'more than 1000 files'],
    [(path) => void execFileSync('mkfifo', [path]), 'is not a regular file'],
  ])('that is no report is rejected with the cause: %#', async (content, cause) => {
    const box = await taskWith();
    const bytes = content(box.path('ledger/events/t1.result.json'));
    if (bytes !== undefined) box.marker('t1.result.json', bytes);
    expect(await box.watcher.verify('t1')).toMatchObject({
      verdict: 'rejected',
      reasons: [{ code: 'missing_report', message: expect.stringContaining(cause) }],
    });
  });
});
