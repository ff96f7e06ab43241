import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commits, repo } from '../support/repo.js';
import { jsonl, LAUNCHER } from '../support/sandbox.js';
import { steered, until } from '../support/steering.js';

const FROM = ['run', '--from', 'list'];
const ONE_AT_A_TIME = JSON.stringify({ breakers: { max_running: 1 } });

test('a list runs in order, each prompt stays text, and a second time only what is new starts', () => {
  const box = steered();
  const prompts = ['$(touch x); "a"', 'b'].map((end) => `${'They begin alike. '.repeat(9)}${end}`);
  box.write('watcher.config.json', ONE_AT_A_TIME);
  box.write('list', `t2 ${prompts[0]}\nt1 ${prompts[1]}\n`);
  const script = 'test "$1" = "$WATCHER_PROMPT" && printf "%s\\n" "$1" >> heard';
  const run = () => box.launch([...FROM, '--', 'sh', '-c', script, 'sh', '{prompt}']);
  expect(run()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('t2 started (1 under way, 1 waiting)'),
    stdout: expect.stringContaining('2 attempts, 2 succeeded'),
  });
  const [first, second] = box.json(['status']).tasks;
  expect([first.title, first.series_key === second.series_key]).toEqual([second.title, false]);
  expect(first.series_title).toBe(first.title);

  box.write('list', `${box.read('list')}t3 new\n`);
  expect(run().stderr).toContain('2 tasks (t2, t1) skipped: already started');
  box.launch(['retry', 't3']);
  expect(box.read('heard')).toBe(`${prompts.join('\n')}\nnew\nnew\n`);
});

test.each([
  [{ timeout: 'soon' }, [], 'timeout'],
  [{ colour: 'red' }, [], 'unknown option "colour"'],
  [{ tty: true }, [], 'a list takes no tty'],
  [{ worktree: true }, [], '--worktree needs a git repository'],
  [{}, ['--key', 'k'], '"t1" has the key k too'],
  [{}, ['--expect', 'all.done'], '"t2" would share the marker'],
])('a bad line starts nothing: %j %j', (options, flags, words) => {
  const box = steered();
  box.write('list', jsonl({ task_id: 't1', prompt: 'a' }, { task_id: 't2', prompt: 'b', ...options }));
  expect(box.run([...FROM, ...flags, '--', 'true']).stderr).toContain(`list line 2: ${words}`);
  expect(box.json(['status']).tasks).toEqual([]);
});

test('a list tells of a question, for which it would otherwise wait in silence', async () => {
  const box = steered();
  box.write('list', 't1 a\n');
  const list = box.start([...FROM, '--', 'node', LAUNCHER, 'ask', 'Which port?']);
  await expect.poll(() => list.output.stderr).toContain('t1 asks "Which port?": watcher answer t1 TEXT');
  box.run(['answer', 't1', '80']);
  await expect.poll(() => list.output.stderr).toContain('t1 ended: done');
});

test('with no cap four run at once, and a crash or a cancellation frees a place', async () => {
  const box = steered();
  const input = jsonl(
    { task_id: 'crash', prompt: 'a', command: ['sh', '-c', 'kill -9 $$'] },
    ...[1, 2, 3, 4, 5, 6].map((n) => ({ task_id: `t${n}`, prompt: `task ${n}` })),
  );
  const { stdout } = box.run(['run', '--from', '-', '--detach', '--', 'sh', '-c', until()], { input });
  expect(stdout).toContain('4 run at a time');
  const waiting = () => box.json(['status']).tasks.flatMap((task) => (task.waiting ? task.task_id : []));
  await expect.poll(waiting).toEqual(['t5', 't6']);
  expect(box.status('crash')).toMatchObject({ cause: 'killed', next_action: 'retry' });
  box.run(['cancel', 't1']);
  await expect.poll(waiting).toEqual(['t6']);
  box.write('go');
  expect(box.run(['wait', 't2', 't3', 't4', 't5', 't6']).code).toBe(0);
});

test('waiters in processes of their own start in the order in which they came', () => {
  const box = steered();
  box.write('watcher.config.json', ONE_AT_A_TIME);
  box.run(['record', 'holder']);
  const ids = ['c', 'a', 'd', 'b'];
  for (const id of ids)
    box.run(['run', id, '--when-admitted', '--detach', '--', 'sh', '-c', `printf ${id} >> order`]);
  box.run(['cancel', 'holder']);
  box.run(['wait', ...ids]);
  expect(box.read('order')).toBe('cadb');
});

test('a worktree is made when its task starts, from the base as it is then', () => {
  const box = repo({ 'pkg/out.md': 'old\n' });
  box.configure({ breakers: { max_running: 1 } });
  box.run(['record', 'holder']);
  box.write('list', 'idle nothing\nbusy something\n');
  const script = `test "$WATCHER_PROMPT" = nothing || { ${commits('out.md')}; }`;
  const flags = ['--worktree', '--expect', 'out.md', '--detach'];
  box.run(['run', '--from', box.path('list'), ...flags, '--', 'sh', '-c', script], { folder: 'repo/pkg' });
  expect([readdirSync(box.root).includes('repo.worktrees'), box.sh('git branch')]).toEqual([false, '* main']);
  expect(box.task('busy')).toMatchObject({ group: 'waiting', warnings: [] });

  box.sh('echo more > later.txt && git add later.txt && git commit -qm later');
  box.run(['cancel', 'holder']);
  box.run(['wait', 'idle', 'busy']);
  expect(box.task('idle')).toMatchObject({
    status_detected: 'failure',
    changes: { commits: 0, merged: false },
  });
  expect(box.task('busy')).toMatchObject({ status_detected: 'done', changes: { commits: 1 } });
  expect(box.sh('cat later.txt pkg/out.md', 'repo.worktrees/busy')).toBe('more\nold\nwork');
});

test('a hold that keeps the rest waiting is told once, and the mended list starts those that never got a worker', async () => {
  const box = steered();
  box.write('list', 't1 a\nt2 b\nt3 c\nt4 d\n');
  box.write('watcher.config.json', ONE_AT_A_TIME);
  const watcher = await box.open();
  const stop = new AbortController();
  const holds = [];
  const on_notice = (line: string) => line.includes(' is waiting') && holds.push(line) && stop.abort();
  const from = box.path('list');
  await watcher.run({ from, agent: 'a', command: ['misspelt'], on_notice, signal: stop.signal });
  expect(holds).toEqual([
    expect.stringMatching(/^t3 is waiting for a hold to end.*, until [\d-]+ [\d:]+ \(/),
  ]);
  expect(await watcher.run({ from, agent: 'b', command: ['true'] })).toMatchObject({
    queued: ['t1', 't2', 't3', 't4'],
    exit_code: 0,
  });
});
