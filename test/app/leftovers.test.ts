import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { measureFolder } from '../../src/system/files/task-file.js';
import { minutesAgo, sandbox, temporaryFolder } from '../support/sandbox.js';

const ENVELOPE = '{"reason":"no disk"}';

async function retried() {
  const box = sandbox();
  const watcher = await box.open();
  await watcher.record({ task_id: 't1', agent: 'a' });
  box.marker('t1.failure-envelope.json', ENVELOPE);
  await watcher.record({ task_id: 't1', agent: 'a' });
  return box;
}

test("in a copy of the workspace, the last attempt's envelope is still a left-over", async () => {
  const [box, copy] = [await retried(), sandbox()];
  execFileSync('cp', ['-r', box.path('ledger'), copy.root]);
  const watcher = await copy.open();
  expect(await watcher.status()).toMatchObject({
    tasks: [{ attempt: 2, status_detected: 'pending' }],
    holds: [],
  });

  await sleep(100);
  copy.marker('t1.failure-envelope.json', ENVELOPE);
  expect(await copy.task('t1')).toMatchObject({ status_detected: 'failure' });
});

test('a worker that puts the same marker in place as a new file has left it anew', async () => {
  const box = await retried();
  box.marker('draft', ENVELOPE);
  renameSync(box.path('ledger/events/draft'), box.path('ledger/events/t1.failure-envelope.json'));
  expect(await box.task('t1')).toMatchObject({ status_detected: 'failure' });
});

test.each([
  ['r.md', 'r.md'],
  ['out', 'out/deep/r.md'],
])(
  'the old artifact %s is still a left-over after git stash, until it is written',
  async (expected, file) => {
    const box = sandbox();
    box.git('init', '-q');
    box.git('commit', '--allow-empty', '-qm', 'first');
    box.write(file, 'old', minutesAgo(60));
    const watcher = await box.open();
    await watcher.record({ task_id: 't', expect: [expected] });
    box.git('stash', '-uq');
    box.git('stash', 'pop', '-q');
    expect(await box.task('t')).toMatchObject({
      status_detected: 'pending',
      stale_paths: [box.path(expected)],
    });
    expect((await watcher.verify('t')).reasons.map(({ code }) => code)).toContain('artifact_stale');

    box.remove(file);
    box.write(file, 'new');
    expect(await box.task('t')).toMatchObject({ status_detected: 'ready_for_adjudication' });
  },
);

test.each([
  ['o.md', 'echo same > o.tmp; mv o.tmp o.md'],
  ['out', 'rm -rf out; mkdir out; echo same > out/o.md'],
])('a worker that builds the same %s again has delivered it', async (expected, script) => {
  const box = sandbox();
  box.git('init', '-q');
  await box.shell(`${script}; sleep 0.05`).closed;
  const { tasks } = await (await box.open()).run({
    task_id: 't',
    expect: [expected],
    command: ['sh', '-c', script],
  });
  expect(tasks).toMatchObject([{ status_detected: 'done' }]);
});

test('a second run that ends as the first did keeps its ending in a copy of the workspace', async () => {
  const [box, copy] = [sandbox(), temporaryFolder()];
  const watcher = await box.open();
  for (const _attempt of [1, 2]) await watcher.run({ task_id: 't', command: ['true'] });
  execFileSync('cp', ['-r', box.path('ledger'), copy]);
  expect(box.json(['-C', copy]).tasks).toMatchObject([{ attempt: 2, status_detected: 'done', crash: false }]);
});

test('one new file in a subfolder, among 10,000 old ones, is delivered', async () => {
  const box = sandbox();
  box.write('out/sub/old', 'old', minutesAgo(60));
  execFileSync('sh', ['-c', 'seq 10001 | xargs touch'], { cwd: box.path('out') });
  const command = ['sh', '-c', 'echo new > out/sub/new'];
  const { tasks } = await (await box.open()).run({ task_id: 't', expect: ['out'], command });
  expect(tasks).toMatchObject([{ status_detected: 'done' }]);
  expect(measureFolder(box.path('out'), 100).problem).toMatch(/more than the limit of 100 entries/);
});
