import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LEDGER, sandbox } from '../support/sandbox.js';

test.each([
  ['record ../x', 2, 'bad_input', 'is not a task id'],
  ['record', 2, 'bad_input', "missing required argument 'id'"],
  ['record t2 --deadline 5', 2, 'bad_input', '--deadline: "5" is not a duration such as'],
  ['record t2 --at yesterday', 2, 'bad_input', '--at: "yesterday" is not an ISO 8601 time'],
  ['record t2 --pid 0', 2, 'bad_input', '--pid: 0 is not a whole number from 1'],
  ['record t2 --agnet x', 2, 'bad_input', 'Did you mean --agent?'],
  ['record OPEN', 3, 'marker_conflict', 'letter case'],
  ['close open', 2, 'bad_input', '--status: missing; give one of done'],
  ['close open --status finito', 2, 'bad_input', '"finito" is not one of done'],
  ['close open nobody --status done', 2, 'unknown_task', 'unknown task "nobody"'],
  ['close closed --status failure', 3, 'already_closed', 'watcher reopen'],
  ['reopen nobody', 2, 'unknown_task', 'unknown task'],
  ['status nobody', 2, 'unknown_task', 'unknown task'],
  ['status --state asleep', 2, 'bad_input', '"asleep" is not one of'],
  ['log nobody', 2, 'unknown_task', 'unknown task'],
  ['wait nobody', 2, 'unknown_task', 'unknown task'],
  ['wait open --timeout 0s', 124, 'timed_out', 'still pending: open'],
  ['briefing --max-bytes 5', 2, 'bad_input', '--max-bytes: 5 is not a whole number of 100 or more'],
  ['watch --exec-timeout soon', 2, 'bad_input', 'is not a duration'],
  ['import nowhere.jsonl', 2, 'bad_input', 'nowhere.jsonl cannot be read'],
  ['hook install --client vi', 2, 'bad_input', '"vi" is not one of claude'],
  ['hook uninstall --client codex --scope all', 2, 'bad_input', '--scope: "all" is not one of project, user'],
  ['--state asleep', 2, 'bad_input', '--state: "asleep"'],
  ['step --task ../x true', 2, 'bad_input', '--task: "../x" is not a task id'],
  ['breakers reset --agent a', 2, 'bad_input', '--note: missing'],
  ['clsoe open --status done', 2, 'bad_input', 'unknown command "clsoe"; did you mean close?'],
  ['logs open', 2, 'bad_input', 'unknown command "logs"; did you mean tail?'],
  ['frobnicate open', 2, 'bad_input', 'unknown command "frobnicate"; --help lists them'],
  ['breakers rest', 2, 'bad_input', 'unknown command "rest"; did you mean reset?'],
  ['docter', 2, 'unknown_task', 'did you mean the command doctor?'],
  ['nobody', 2, 'unknown_task', 'nor is it a command'],
  ['t9 --limt 1', 2, 'bad_input', 'Did you mean --limit?'],
  ['run t2', 2, 'bad_input', 'give the command after `--`'],
  ['run t2 true --timeout 5', 2, 'bad_input', '--timeout: "5" is not a duration'],
  ['run OPEN true --detach', 3, 'marker_conflict', 'letter case'],
])('watcher %s exits %i', async (command, exit, code, cause) => {
  const box = sandbox();
  const watcher = await box.open();
  for (const task_id of ['open', 'closed']) await watcher.record({ task_id });
  await watcher.close('closed', { status: 'done' });
  const before = box.read(LEDGER);

  const plain = box.run(command.split(' '));
  expect(plain).toEqual({ code: exit, stdout: '', stderr: expect.stringMatching(/^watcher: .+\n$/) });
  expect(plain.stderr).toContain(cause);
  expect(box.json(command.split(' '))).toEqual({ error: { code, message: expect.stringContaining(cause) } });
  expect(box.read(LEDGER)).toBe(before);
});

test('the library names its option, where the command line names the flag that was typed', async () => {
  const box = sandbox();
  const agent = 'x'.repeat(600);
  await expect((await box.open()).record({ task_id: 't1', agent })).rejects.toThrow(/^agent: longer/);
  expect(box.run(['record', 't1', `--bot=${agent}`]).stderr).toMatch(/^watcher: --bot: longer/);
  expect(box.run(['record', '../x']).stderr).toMatch(/^watcher: "..\/x" is not a task id/);
});

test('a title past the limit is refused', () => {
  const { code, stderr } = sandbox().run(['record', 't1', '--title', 'x'.repeat(4001)]);
  expect([code, stderr]).toEqual([
    2,
    'watcher: --title: longer than the limit of 4000 characters; shorten it\n',
  ]);
});

test('a wrong config value is refused, and an unknown key is a warning', () => {
  const box = sandbox();
  box.write('watcher.config.json', '{"stall_after":"soon"}');
  expect(box.run(['status'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('stall_after: "soon"'),
  });
  box.write('watcher.config.json', '{"stal_after":"1h"}');
  expect(box.run(['status'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('unknown key "stal_after"'),
  });
});

describe.each([
  ['a folder', ({ path }) => mkdirSync(path(LEDGER), { recursive: true })],
  ['a FIFO', ({ path, write }) => [write('ledger/x'), execFileSync('mkfifo', [path(LEDGER)])]],
  [
    'a link to nowhere',
    ({ path, write }) => [write('ledger/x'), symlinkSync(path('gone/ledger'), path(LEDGER))],
  ],
  ['under a file', ({ write }) => write('ledger')],
  ['of a newer format', ({ write }) => write(LEDGER, '{"v":3,"seq":1}\n')],
])('a ledger that is %s', (_name, spoil) => {
  test('never looks like nothing pending', () => {
    const box = sandbox();
    spoil(box);
    for (const command of ['status', 'briefing', 'log', 'doctor', 'watch', 'wait t1', 'record t1']) {
      expect(box.run(command.split(' ')), command).toEqual({
        code: 4,
        stdout: '',
        stderr: expect.stringMatching(/^.*ledger.*\n$/),
      });
    }
  });

  test('does not break a best-effort record', () => {
    const box = sandbox();
    spoil(box);
    expect(box.run(['record', 't1', '--best-effort'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('not recorded'),
    });
  });
});

test.each(['../x', 't1 --nope', 't1 --pid x', '', 't1 -C bad'])(
  'record %s --best-effort is a warning',
  (args) => {
    const box = sandbox();
    box.write('bad/watcher.config.json', '{');
    expect(box.run(['record', ...args.split(' ').filter(Boolean), '--best-effort'])).toEqual({
      code: 0,
      stdout: '',
      stderr: expect.stringMatching(/^watcher: warning: not recorded: .+\n$/),
    });
  },
);

test('a damaged line is named everywhere until it is acknowledged, and the rest still works', () => {
  const box = sandbox();
  box.run(['record', 't1']);
  appendFileSync(box.path(LEDGER), 'garbage\n');
  expect(box.run(['record', 't2']).code).toBe(0);
  expect(box.json(['status'])).toMatchObject({
    counts: { open: 2 },
    warnings: [expect.stringContaining('line 2')],
  });
  expect(box.run(['briefing']).stdout).toContain('line 2');
  expect(box.run(['log']).stderr).toContain('line 2');
  expect(box.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('line 2') });

  const before = box.read(LEDGER);
  expect(box.json(['doctor', '--repair'])).toMatchObject({ ok: true, repaired: [{ line: 2 }] });
  expect(box.read(LEDGER).startsWith(before)).toBe(true);
  box.write(LEDGER, box.read(LEDGER).replaceAll('\n', '\r\n\r\n'));
  expect(box.json(['status']).warnings).toEqual([]);

  box.write(LEDGER, box.read(LEDGER).replace('"t1"', '"t1'));
  expect(box.json(['doctor'])).toMatchObject({ ok: false, damage: [{ line: 1 }] });
});

test('a ledger that cannot be looked at is not passed over by the search', () => {
  const box = sandbox();
  symlinkSync(box.path('ledger'), box.path('ledger'));
  box.write('sub/file');
  expect(box.run(['status'], { cwd: box.path('sub') }).code).toBe(4);
});

test('doctor mentions a torn tail, which is no damage', () => {
  const box = sandbox();
  box.write(LEDGER, '{"v":1,"se');
  expect(box.run(['doctor'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('line 1 is an unfinished write'),
  });
});
