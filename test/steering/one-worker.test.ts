import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commits, repo } from '../support/repo.js';
import { temporaryFolder } from '../support/sandbox.js';
import { lives, steered, until } from '../support/steering.js';

const linux = process.platform === 'linux';
const SECOND_WORKER = { code: 3, stderr: expect.stringContaining('no second worker') };

/** Rewrites the box's only record of a run. */
function editRecord(box, edit: (record) => object) {
  const folder = join(box.env.HOME, '.local/state/watcher/runs');
  const name = readdirSync(folder, { recursive: true }).find((each) => each.endsWith('.json'));
  const path = join(folder, name);
  writeFileSync(path, JSON.stringify(edit(JSON.parse(readFileSync(path, 'utf8')))));
}

describe('a worker whose supervisor has died', () => {
  test.runIf(linux).each(['at once', 'before it could note the worker'])(
    '%s gets no second',
    async (when) => {
      const box = steered();
      box.sh('kill -9 $PPID; echo $$ > a; exec sleep 60');
      const pid = await box.pidIn('a');
      if (when !== 'at once')
        editRecord(box, (record) => ({ ...record, worker: undefined, stage: 'starting' }));
      expect(box.status()).toMatchObject({ group: 'pending', crash: false });
      expect(box.run(['retry', 't1'])).toMatchObject(SECOND_WORKER);
      expect([box.json(['cancel', 't1']).ended, lives(pid)]).toEqual([['t1'], false]);
    },
  );

  test('is ended by a record in the form of the last release', async () => {
    const box = steered();
    const supervisor = box.start(['run', 't1', '--', 'sh', '-c', 'echo $$ > a; exec sleep 60']);
    const pid = await box.pidIn('a');
    await expect.poll(() => box.status().pid).toBe(pid);
    await supervisor.stop('SIGKILL');
    editRecord(box, ({ id, attempt, command, cwd, limits, supervisor, worker, stage }) => ({
      id,
      attempt,
      command,
      cwd,
      limits,
      supervisor,
      worker,
      stage,
    }));
    expect([box.json(['cancel', 't1']).ended, lives(pid)]).toEqual([['t1'], false]);
    expect(box.run(['retry', 't1', '--detach']).code).toBe(0);
    box.run(['cancel', 't1']);
  });
});

test.runIf(linux)('cancel ends a check whose supervisor has died', async () => {
  const box = steered();
  box.sh('true', '--verify', '--check', 'kill -9 $PPID; echo $$ > a; exec sleep 60');
  const pid = await box.pidIn('a');
  expect([box.json(['cancel', 't1']).ended, lives(pid)]).toEqual([['t1'], false]);
});

test('of two runs at once only one starts a worker, also with best_effort', async () => {
  const box = steered();
  const watcher = await box.open();
  const run = () => watcher.run({ task_id: 't1', command: ['sh', '-c', until()], best_effort: true });
  const runs = [run(), run()];
  await expect(Promise.race(runs)).rejects.toMatchObject({ code: 'already_running' });
  box.write('go');
  await Promise.allSettled(runs);
});

test.each(['sleep 60', 'env -i sleep 60'])(
  'cancel ends the `%s` that an earlier attempt left',
  async (child) => {
    const box = steered();
    box.sh(
      `if [ $WATCHER_ATTEMPT = 1 ]; then ${child} > /dev/null 2>&1 & echo $! > a; exit 1; fi; ${until()}`,
    );
    const pid = await box.pidIn('a');
    expect([box.run(['retry', 't1', '--detach']).code, lives(pid)]).toEqual([0, true]);
    box.run(['cancel', 't1']);
    expect(lives(pid)).toBe(false);
  },
);

test('after `git clean`, a worker gets no second, and is cancelled in its own attempt', async () => {
  const box = repo();
  box.work('echo $$ > ../pid; exec sleep 60', ['--detach', '--title', 'lost']);
  await expect.poll(() => existsSync(box.path('pid')) && box.read('pid')).toMatch(/\n$/);
  box.sh('git clean -xfd');
  expect(box.work('true', [])).toMatchObject(SECOND_WORKER);
  expect(box.work('true', ['--best-effort'])).toMatchObject(SECOND_WORKER);
  expect(box.json(['cancel', 't', 'other']).error.code).toBe('unknown_task');
  expect(lives(Number(box.read('pid')))).toBe(true);
  expect([box.json(['cancel', 't']).ended, lives(Number(box.read('pid')))]).toEqual([['t'], false]);
  box.run(['doctor', '--restore']);
  expect(box.task()).toMatchObject({ title: 'lost', attempt: 1, close_status: 'cancelled', crash: false });
});

test('a copy of a repository commits nothing to the original', () => {
  const box = repo();
  box.work(`${commits()}; exit 1`);
  box.sh('cp -a repo copy', '.');
  const tip = box.sh('git rev-parse task/t');
  const inCopy = (...args: string[]) => box.run([...args, '--', 'sh', '-c', commits()], { folder: 'copy' });
  const refusal = { code: 2, stderr: expect.stringContaining('copied or moved') };
  expect(box.run(['retry', 't'], { folder: 'copy' }).code).toBe(2);
  expect([inCopy('retry', 't'), inCopy('run', 't', '--worktree')]).toMatchObject([refusal, refusal]);
  expect(inCopy('run', 'new', '--worktree').code).toBe(0);
  expect(box.sh('git for-each-ref --format="%(objectname)" refs/heads/task')).toBe(tip);
});

describe('a workspace that goes under its worker is not made again', () => {
  const ONCE_LAUNCHED =
    'until grep -q launch ledger/*.jsonl && [ -z "$(ls ledger/*.lock/held)" ]; do sleep 0.05; done; sleep 0.2';

  function withWayOut() {
    const box = steered();
    const moved = join(temporaryFolder(), 'moved');
    const there = (...args: string[]) => box.json(args, { cwd: moved });
    return { ...box, moved, there, move: `${ONCE_LAUNCHED}; mv "$WATCHER_WORKSPACE" "${moved}"` };
  }

  test.runIf(linux)('a success follows it, with its log', () => {
    const box = withWayOut();
    const { code, stderr } = box.sh(`${box.move}; echo work | tee out.md`, '--expect', 'out.md');
    expect([code, stderr, existsSync(box.root)]).toEqual([0, expect.stringContaining('was moved to'), false]);
    const [task] = box.there('status', 't1').tasks;
    expect(task).toMatchObject({ status_detected: 'done', crash: false });
    expect(readFileSync(join(box.moved, 'ledger/logs/t1.log'), 'utf8')).toMatch(/work\n.*was moved to/);
  });

  test.runIf(linux)('a failure names the move', () => {
    const box = withWayOut();
    box.sh(`${box.move}; echo {} > "$WATCHER_RESULT"`);
    expect(existsSync(box.root)).toBe(false);
    expect(JSON.stringify(box.there('status', 't1').tasks)).toContain('was moved to');
  });

  test('nor by the check', () => {
    const box = withWayOut();
    const { stderr } = box.sh('true', '--verify', '--check', `${box.move}; echo checked`);
    expect([stderr, existsSync(box.root)]).toEqual([expect.stringContaining('was moved'), false]);
  });

  test('nor if it was deleted', () => {
    const box = steered();
    const { stderr } = box.sh(`${ONCE_LAUNCHED}; rm -rf "$WATCHER_WORKSPACE"; echo more`);
    expect([stderr, existsSync(box.root)]).toEqual([expect.stringContaining('or deleted'), false]);
  });

  test('cancel finds the worker from the new place', async () => {
    const box = withWayOut();
    box.sh('echo $$ > a; exec sleep 60', '--detach');
    const pid = await box.pidIn('a');
    renameSync(box.root, box.moved);
    expect([box.there('cancel', 't1').ended, lives(pid), existsSync(box.root)]).toEqual([
      ['t1'],
      false,
      false,
    ]);
  });
});
