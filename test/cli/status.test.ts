import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { jsonl, LAUNCHER, minutesAgo, sandbox } from '../support/sandbox.js';

async function fleet() {
  const box = sandbox();
  const watcher = await box.open();
  await watcher.record({
    task_id: 'slow',
    agent: 'codex',
    title: 'Migrate \x1b[31mthe\ndatabase',
    at: minutesAgo(300),
  });
  await watcher.record({
    task_id: '보고서',
    agent: '클로드',
    title: '주간 매출 보고서를 작성하고 검토한다',
    at: minutesAgo(12),
  });
  await watcher.record({ task_id: 'quota', agent: 'Codex', at: minutesAgo(90) });
  await watcher.record({ task_id: 'old', agent: 'codex' });
  await watcher.close('old', { status: 'merged' });
  box.marker('보고서.result.json', '{}');
  box.marker('보고서.supervisor-crash-marker.json');
  box.marker('quota.failure-envelope.json', '{"reason":"rate limit","kind":"transient","exit_code":1}');
  return box;
}

test('the bare command shows an aligned table for each topic with what to do next, and the totals', async () => {
  expect((await fleet()).run([]).stdout).toBe(
    [
      'TO LOOK AT  STATE        AGE  AGENT   TITLE                                 DETAIL',
      '보고서      ready+crash  12m  클로드  주간 매출 보고서를 작성하고 검토한다  crashed',
      'Next, 보고서: the work is on disk; read it before any retry, and close it if it is sound.',
      '  read  ledger/events/보고서.result.json',
      '  run   watcher close 보고서 --status done',
      '',
      'WENT WRONG  STATE    AGE  AGENT  TITLE                      DETAIL',
      `quota       failure  1h   Codex  ${' '.repeat(27)}rate limit, transient, exit code 1`,
      'slow        stalled  5h   codex  Migrate  [31mthe database',
      'Next, quota: try it again, or close it.',
      '  read  ledger/events/quota.failure-envelope.json',
      '  run   watcher close quota --status failure',
      '',
      '1 to look at, 2 went wrong.',
      '',
    ].join('\n'),
  );
});

test.each([20, 33, 40, 60])(
  'nothing but what is to be copied is wider than a terminal of %i columns',
  async (columns) => {
    const box = await fleet();
    box.run(['record', 'x'.repeat(columns === 33 ? 100 : 1)]);
    for (const args of [[], ['보고서']]) {
      const { stdout } = box.run(args, { env: { COLUMNS: columns } });
      expect(stdout).toContain('ready+crash');
      const tooWide = stdout.split('\n').filter((line) => stringWidth(line) > columns);
      expect(tooWide.filter((line) => !/^ {2}(read {2}\S+|(run {3})?watcher .*)$/.test(line))).toEqual([]);
      expect(stdout).toContain(' watcher close 보고서 --status done\n');
    }
  },
);

test.runIf(process.platform === 'linux')('colour follows the terminal and NO_COLOR', async () => {
  const { root, env } = await fleet();
  const onTerminal = (extra) =>
    spawnSync('script', ['-qec', '"$NODE" "$LAUNCHER"', '/dev/null'], {
      cwd: root,
      env: { ...env, TERM: 'xterm', NODE: process.execPath, LAUNCHER, ...extra },
      encoding: 'utf8',
    }).stdout;
  expect(onTerminal({})).toContain('\x1b[31mfailure');
  for (const extra of [{ NO_COLOR: '1' }, { TERM: 'dumb' }])
    expect(onTerminal(extra)).toMatch(/^TO LOOK AT[^\p{Cc}]*(\r\n[^\p{Cc}]*)*$/u);
});

test.each(['status', 'log', 'log --json'])('%s | head -1 is quiet', (command) => {
  const { run, root, env } = sandbox();
  run(['import', '-'], {
    input: jsonl(...Array.from({ length: 3000 }, (_, n) => ({ task_id: `t${n}`, title: 'x'.repeat(70) }))),
  });
  const script = `set -o pipefail; "$0" "$1" ${command} | head -1`;
  const result = spawnSync('bash', ['-c', script, process.execPath, LAUNCHER], {
    cwd: root,
    env,
    encoding: 'utf8',
  });
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: expect.stringMatching(/^.+\n$/) });
});

test.each([
  ['--all', ['보고서', 'quota', 'slow', 'old'], 3],
  ['--agent CODEX', ['quota', 'slow'], 2],
  ['--state failure', ['quota'], 1],
  ['--state crashed', ['보고서'], 1],
  ['--state needs_adjudication', ['보고서', 'slow'], 2],
  ['--state merged', ['old'], 0],
  ['--limit 1', ['보고서'], 3],
  ['old', ['old'], 0],
])('status %s', async (flags, ids, open) => {
  const { tasks, counts } = (await fleet()).json(['status', ...flags.split(' ')]);
  expect([tasks.map(({ task_id }) => task_id), counts.open]).toEqual([ids, open]);
});

test('--json has the promised fields, and is what the library returns', async () => {
  const box = sandbox();
  box.run([
    'record',
    't1',
    '--bot',
    'codex',
    '--at',
    '2026-01-05T18:00+09:00',
    '--expect',
    'out/result.json',
  ]);
  box.write('out/result.json', '{}');
  const report = box.json(['status']);
  expect(report).toMatchObject({
    tasks: [
      {
        task_id: 't1',
        attempt: 1,
        open: true,
        agent: 'codex',
        team: null,
        branch: null,
        title: null,
        dispatched_at: '2026-01-05T09:00:00.000Z',
        expected_result_paths: [box.path('out/result.json')],
        stale_paths: [],
        status_detected: 'ready_for_adjudication',
        detected: true,
        crash: false,
        deliverable_ok: true,
        stalled: false,
        needs_adjudication: true,
        close_status: null,
        warnings: [],
      },
    ],
    counts: { open: 1 },
    warnings: [],
  });
  expect(await (await box.open()).status()).toStrictEqual(report);
});

test("status ID tells the task's whole story", async () => {
  const box = await fleet();
  box.run(['record', 'quota', '--agent', 'gemini']);
  box.run(['close', 'quota', '--status', 'cancelled', '--note', 'no longer needed']);
  box.marker('quota.done');
  const { stdout } = box.run(['quota']);
  for (const part of [
    /^quota {2}closed:cancelled/,
    /left over +ledger\/events\/quota.failure-envelope.json/,
    /quota.done arrived after the task was closed/,
    /dispatch +attempt 1, Codex\n.*attempt 2, gemini, 1 left-over, the last one's files said failure.*\n.*close +cancelled, "no longer needed"/,
  ]) {
    expect(stdout).toMatch(part);
  }
});

test('every --help has an example', () => {
  const { run } = sandbox();
  const commandsOf = (words) => {
    const { code, stdout } = run([...words, '--help']);
    expect([code, stdout], words.join(' ')).toEqual([0, expect.stringMatching(/Examples:\n.*watcher /)]);
    const listed =
      stdout
        .split('Options:')[1]
        .split('Examples:')[0]
        .match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
    return listed.flatMap((name) => [name, ...commandsOf([...words, name])]);
  };
  const files = readdirSync('src/cli/commands').map((file) => file.replace('.ts', ''));
  expect(commandsOf([])).toEqual(expect.arrayContaining([...files, 'install', 'reset']));
  expect(run(['--help']).stdout).toMatch(/\n\nEvery day:\n {2}status .*\n\nSteer a worker:\n/s);
});

test('a long title gives way to the rest of the table of holds', () => {
  const box = sandbox();
  for (const id of ['f1', 'f2'])
    box.run(['run', id, '--title', 'Translate the release notes into Korean and Japanese', '--', 'false']);
  expect(box.run(['breakers'], { env: { COLUMNS: '80' } }).stdout).toMatch(
    /^HELD {3,}RULE.*\nseries Translate.*… +series_failing.*\n$/,
  );
});
