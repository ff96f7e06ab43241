import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { collect, jsonl, LEDGER, minutesAgo, sandbox } from '../support/sandbox.js';

async function* stream(text: string) {
  yield text;
}

const summary = ({ tasks }) =>
  tasks.map((task) => `${task.task_id} ${task.attempt} ${task.agent} ${task.close_status ?? 'open'}`).sort();

const HOME_MADE = [
  {
    task_id: 't1',
    status: 'pending',
    bot: 'b',
    team: 'dev1',
    branch: 'task/t1',
    dispatch_time: '2026-01-05 09:00:00+09:00',
    own: 1,
  },
  { task_id: 't1', status: 'MERGED' },
  { task_id: 't2', status: 'Pending', bot: null, expected_result_paths: ['out/t2.done'] },
  { task_id: 't2', bot: 'c' },
  { task_id: 3, status: 'failed' },
  { task_id: 3, status: 'pending', bot: 'd' },
];
const FOLDED = ['3 2 d open', 't1 1 b merged', 't2 1 c open'];

describe('a home-made ledger', () => {
  test.each([
    ['clean', (text) => text],
    ['with a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    [
      'with blank lines, spaces and no final newline',
      (text) => `\n${text.replaceAll('\n', '  \n\n').trimEnd()}`,
    ],
  ])('is folded in order: %s', (_name, save) => {
    const box = sandbox();
    box.write('old.jsonl', save(jsonl(...HOME_MADE)));
    box.write('out/t2.done');
    expect(box.json(['import', 'old.jsonl'])).toEqual({ imported: 6, skipped: 0, warnings: [] });
    const report = box.json(['status', '--all']);
    expect(summary(report)).toEqual(FOLDED);
    expect(report.tasks[0]).toMatchObject({ task_id: 't2', status_detected: 'done' });
    expect(report.tasks[2]).toMatchObject({
      team: 'dev1',
      branch: 'task/t1',
      dispatched_at: '2026-01-05T00:00:00.000Z',
    });
    expect(box.json(['import', '-'], { input: jsonl(...HOME_MADE) })).toMatchObject({
      imported: 0,
      skipped: 6,
    });
  });

  test('imported as it grows, it ends as if imported once', async () => {
    const line = fc.record(
      {
        task_id: fc.constantFrom('a', 'b'),
        status: fc.constantFrom('pending', 'done', 'failure'),
        bot: fc.constantFrom('x', 'y'),
      },
      { requiredKeys: ['task_id'] },
    );
    await fc.assert(
      fc.asyncProperty(fc.array(line, { maxLength: 12 }), fc.nat(12), async (lines, cut) => {
        const [once, twice] = [await sandbox().open(), await sandbox().open()];
        await once.import(stream(jsonl(...lines)));
        await twice.import(stream(jsonl(...lines.slice(0, cut))));
        expect((await twice.import(stream(jsonl(...lines)))).imported).toBe(lines.slice(cut).length);
        expect(summary(await twice.status({ all: true }))).toEqual(summary(await once.status({ all: true })));
        expect((await collect(twice.log())).length).toBe((await collect(once.log())).length);
      }),
      { numRuns: 50 },
    );
  });

  test('importing again does not undo what happened here since', async () => {
    const watcher = await sandbox().open();
    await watcher.import(stream(jsonl(...HOME_MADE)));
    await watcher.close('t2', { status: 'done' });
    await watcher.reopen('t1');
    await watcher.import(stream(jsonl(...HOME_MADE)));
    expect(summary(await watcher.status({ all: true }))).toEqual([
      '3 2 d open',
      't1 2 b open',
      't2 1 c done',
    ]);
  });

  test('a new line ends the attempt that its file started, not a retry recorded since', async () => {
    const watcher = await sandbox().open();
    const first = { task_id: 't1', status: 'pending' };
    await watcher.import(stream(jsonl(first)));
    await watcher.reopen('t1');
    await watcher.import(stream(jsonl(first, { task_id: 't1', status: 'failure' })));
    expect(summary(await watcher.status())).toEqual(['t1 2 null open']);
  });

  test('closing a task that the file did not bring is a warning', async () => {
    const watcher = await sandbox().open();
    await watcher.record({ task_id: 't1' });
    const { warnings } = await watcher.import(stream(jsonl(...HOME_MADE)));
    expect(warnings).toEqual([expect.stringContaining('"t1" was open here and the import closed it')]);
  });

  test.each([
    [10, 1],
    [600, 2],
  ])('a second dispatch %i minutes after the first is in attempt %i', async (minutes, attempt) => {
    const watcher = await sandbox().open();
    const lines = [minutes, 0].map((ago) => ({
      task_id: 't1',
      status: 'pending',
      dispatch_time: minutesAgo(ago),
    }));
    await watcher.import(stream(jsonl(...lines)));
    expect((await watcher.status()).tasks).toMatchObject([{ attempt, stalled: false }]);
  });

  test('a marker older than the second dispatch is a left-over', async () => {
    const box = sandbox();
    box.marker('t1.failure-envelope.json', '', minutesAgo(20));
    box.marker('t1.result.json', '{}', minutesAgo(5));
    const lines = [
      { status: 'pending' },
      { status: 'failure' },
      { status: 'pending', dispatch_time: minutesAgo(10) },
    ];
    await (await box.open()).import(stream(jsonl(...lines.map((line) => ({ task_id: 't1', ...line })))));
    expect(await box.task('t1')).toMatchObject({ attempt: 2, status_detected: 'ready_for_adjudication' });
  });

  test('more lines than one append takes', async () => {
    const watcher = await sandbox().open();
    const lines = ['pending', 'done'].flatMap((status) =>
      Array.from({ length: 2500 }, (_, n) => ({ task_id: `t${n}`, status })),
    );
    expect(await watcher.import(stream(jsonl(...lines.slice(0, -1))))).toMatchObject({ imported: 4999 });
    expect((await watcher.status({ all: true, limit: 0 })).counts).toMatchObject({ open: 1, closed: 2499 });
  });
});

describe('`log --json` output', () => {
  function history() {
    const box = sandbox();
    box.run([
      'record',
      't1',
      '--agent',
      'codex',
      '--title',
      '제목',
      '--deadline',
      '1h',
      '--check',
      'true',
      '--key',
      'k',
      '--expect',
      'out.md',
    ]);
    box.marker('t1.done');
    box.run(['close', 't1', '--status', 'essence_pass', '--note', 'fine']);
    box.run(['reopen', 't1']);
    box.write(LEDGER, `${box.read(LEDGER)}{"torn`);
    box.run(['record', 't2', '--agent', 'claude']);
    return { box, log: box.run(['log', '--json']).stdout };
  }

  test('moves to another ledger unchanged, and adds nothing to its own', () => {
    const { box, log } = history();
    const copy = sandbox();
    expect(copy.json(['import', '-'], { input: log }).imported).toBe(5);
    expect(copy.run(['log', '--json']).stdout).toBe(log);
    for (const target of [box, copy]) expect(target.json(['import', '-'], { input: log }).imported).toBe(0);
  });

  test('follows the attempts that this ledger has under the same id', () => {
    const { box, log } = history();
    const other = sandbox();
    other.run(['record', 't1', '--agent', 'local']);
    other.run(['import', '-'], { input: log });
    box.run(['close', 't1', '--status', 'merged']);
    other.run(['import', '-'], { input: box.run(['log', '--json']).stdout });
    expect(summary(other.json(['status', '--all']))).toEqual(['t1 3 codex merged', 't2 1 claude open']);
  });
});

test.each([
  ['{"task_id":', /line 3 is not valid JSON/],
  ['null', /line 3 is not a JSON object/],
  ['{"status":"done"}', /line 3: task_id: missing/],
  ['{"task_id":"../x"}', /line 3: task_id: "..\/x" is not a task id/],
  ['{"task_id":"a","status":"finito"}', /line 3: status: "finito" is not one of/],
  [
    '{"task_id":"a","dispatch_time":"01/02/2026"}',
    /line 3: dispatch_time: "01\/02\/2026" is not an ISO 8601 time/,
  ],
  ['{"task_id":"GOOD"}', /line 3: "GOOD" would share the marker/],
  ['{"v":3,"seq":1,"type":"dispatch"}', /line 3 is in the newer format 3/],
  ['{"v":1,"seq":1,"type":"close"}', /line 3: at: missing/],
  ['x'.repeat(2 << 20), /line 3 is longer than the limit of 1 MiB/],
  [Buffer.from([0xb0, 0xa1]), /is not UTF-8/],
])('a bad line is named and nothing is imported: %#', (line, message) => {
  const box = sandbox();
  box.write('old.jsonl', Buffer.concat([Buffer.from('{"task_id":"good"}\n\n'), Buffer.from(line)]));
  expect(box.run(['import', 'old.jsonl'])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(box.path('ledger'))).toBe(false);
});

test.each(['2026-01-05 00:00:00Z', '2026-01-05T00:00:00+00:00', '2026-01-05T05:30:00.000+0530'])(
  'an event whose time was respelled as %s keeps its moment',
  async (at) => {
    const watcher = await sandbox().open();
    const event = { v: 1, seq: 1, event_id: 'e1', type: 'dispatch', at, task_id: 't1', attempt: 1 };
    await watcher.import(stream(jsonl(event)));
    expect(await collect(watcher.log())).toEqual([{ ...event, at: '2026-01-05T00:00:00.000Z' }]);
  },
);

test('the error of the command before it in a pipe is passed on', async () => {
  const failure = { error: { code: 'store_unavailable', message: 'the server is down' } };
  await expect((await sandbox().open()).import(stream(jsonl(failure)))).rejects.toThrow('the server is down');
});
