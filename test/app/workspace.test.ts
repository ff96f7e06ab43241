import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LEDGER, minutesAgo, sandbox, temporaryFolder } from '../support/sandbox.js';

function repository() {
  const box = sandbox();
  box.write('sub/deep/file');
  box.git('init');
  box.git('add', '.');
  box.git('commit', '-m', 'first');
  return box;
}

test('the workspace is -C, else the variable, else the nearest marked folder, else the git root, else here', () => {
  const box = repository();
  const [flag, variable, plain] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const found = (args = [], env = {}, cwd = box.path('sub/deep')) =>
    box.json([...args, 'doctor'], { cwd, env }).workspace;
  expect(found([], {}, plain)).toBe(plain);
  expect(found()).toBe(box.root);
  box.write(`sub/${LEDGER}`);
  expect(found()).toBe(box.path('sub'));
  box.write('sub/deep/watcher.config.json');
  expect(found()).toBe(box.path('sub/deep'));
  expect(found([], { WATCHER_WORKSPACE: variable })).toBe(variable);
  expect(found(['-C', flag], { WATCHER_WORKSPACE: variable })).toBe(flag);
});

test('worktrees share one ledger, although each has the config, and give tasks their work folders', () => {
  const box = repository();
  box.write('watcher.config.json', '{}');
  box.git('add', '.');
  box.git('commit', '-m', 'config');
  const [one, two] = [join(temporaryFolder(), 'one'), join(temporaryFolder(), 'two')];
  box.git('worktree', 'add', one, '-b', 'one');
  box.run(['record', 'recorded-in'], { cwd: join(one, 'sub') });
  box.run(['record', 'by-branch', '--branch', 'task/two'], { cwd: one });
  box.run(['record', 'by-dir', '--branch', 'task/two', '--dir', 'sub']);
  box.run(['record', 'plain']);
  box.git('worktree', 'add', two, '-b', 'task/two');
  expect(box.json(['status'], { cwd: two }).tasks.map(({ work_dir }) => work_dir)).toEqual([
    one,
    two,
    box.path('sub'),
    box.root,
  ]);
  expect(existsSync(join(one, 'ledger'))).toBe(false);
});

test('a relative path is relative to the current folder or to -C, and in the config to the workspace', () => {
  const box = repository();
  box.write('watcher.config.json', '\ufeff{"ledger_path":"state/log.jsonl",\r\n"events_dir":"marks"}');
  box.run(['record', 't1', '--expect', 'out.md'], { cwd: box.path('sub') });
  box.run(['record', 't2', '--expect', 'out.md', '-C', box.root], { cwd: box.path('sub') });
  box.write('marks/t1.done');
  expect(box.json(['status']).tasks).toMatchObject([
    { status_detected: 'done', expected_result_paths: [box.path('sub/out.md')] },
    { expected_result_paths: [box.path('out.md')] },
  ]);
  expect(box.read('state/log.jsonl')).toContain('"sub/out.md"');
});

test.each([{}, { ledger_path: 'state/log.jsonl', events_dir: 'marks' }, { events_dir: 'sub' }])(
  "live files stay out of git, and the project's own stay in: %j",
  (config) => {
    const box = repository();
    box.write('watcher.config.json', JSON.stringify(config));
    box.write('ledger/notes.md');
    box.write('sub/own.md');
    box.run(['record', 't1']);
    box.write(`${config.events_dir ?? 'ledger/events'}/t1.done`);
    expect(box.git('status', '--porcelain', '-uall')).toBe(
      '?? ledger/notes.md\n?? sub/own.md\n?? watcher.config.json\n',
    );
  },
);

test('reading creates nothing', () => {
  const box = sandbox();
  for (const command of ['status', 'briefing', 'log', 'doctor']) expect(box.run([command]).code).toBe(0);
  expect(readdirSync(box.root)).toEqual([]);
});

test('a workspace that does not exist is created by a write, and is an error to a read', () => {
  const box = sandbox();
  expect(box.run(['-C', 'typo', 'status'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('does not exist'),
  });
  expect(box.run(['-C', 'new', 'record', 't1']).code).toBe(0);
  expect(existsSync(box.path(`new/${LEDGER}`))).toBe(true);
});

test('a copied workspace keeps its tasks and its left-overs', () => {
  const box = sandbox();
  box.write('out.md', 'old', new Date(minutesAgo(60).setMilliseconds(0)));
  box.run(['record', 't1', '--expect', 'out.md']);
  const copy = join(temporaryFolder(), 'copy');
  mkdirSync(copy);
  cpSync(box.root, copy, { recursive: true, preserveTimestamps: true });
  expect(box.json(['-C', copy, 'status']).tasks[0]).toMatchObject({
    status_detected: 'pending',
    stale_paths: [join(copy, 'out.md')],
  });
});
