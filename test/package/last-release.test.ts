// Builds the last release from this repository's history, which needs the npm registry.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LEDGER, parseJsonl, sandbox } from '../support/sandbox.js';

const LAST_RELEASE = 'db6744d';
const released = mkdtempSync(join(tmpdir(), 'watcher-released-'));

beforeAll(() => {
  const build = 'git archive "$0" | tar -x -C "$1" && cd "$1" && npm ci';
  execFileSync('sh', ['-ec', build, LAST_RELEASE, released], { stdio: 'pipe' });
});
afterAll(() => rmSync(released, { recursive: true }));

function bothReleases() {
  const box = sandbox();
  box.git('init', '-q');
  const runOld = (args: string[]) => {
    const options = { cwd: box.root, env: box.env, encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [join(released, 'bin/watcher.js'), ...args],
      options,
    );
    return { code: status, stdout, stderr };
  };
  return { box, old: runOld, current: box.run };
}

const REPORT = JSON.stringify({ result_note: 'Summary: Done.' });
const DAY = [
  ['record', 'a', '--agent', 'codex', '--title', 'Retry: build digest', '--expect', 'old.md'],
  ['run', 'b', '--agent', 'make', '--title', 'Build digest', '--', 'sh', '-c', 'exit 0'],
  ['step', '--task', 'b', '--', 'true'],
  ['close', 'b', '--status', 'done'],
  ['record', 'c', '--parent', 'a', '--check', 'true', '--if-admitted', '--agent', 'claude'],
  ['adjudicate', 'c'],
  ['close', 'a', '--status', 'failure', '--kind', 'transient'],
  ['reopen', 'a'],
  ['breakers', 'reset', '--agent', 'codex', '--note', 'mended'],
  ['reopen', 'c'],
];

test.each([0, 1])('both work on one ledger in turn, and agree on it (order %i)', (first) => {
  const { box, old, current } = bothReleases();
  box.write('old.md', 'from before');
  box.marker('c.result.json', REPORT);

  const otherOffers = new Set();
  for (const [index, args] of DAY.entries()) {
    expect([old, current][(first + index) % 2](args), args.join(' ')).toMatchObject({ code: 0, stderr: '' });
    const [before, now] = [old, current].map((run) => JSON.parse(run(['status', '--all', '--json']).stdout));
    const tasks = before.tasks.map(({ next_command, ...task }, place) => {
      const offered = now.tasks[place].next_command;
      if (offered !== next_command) otherOffers.add(`${offered}, for ${next_command}`);
      return task;
    });
    expect(now).toMatchObject({ ...before, tasks });
    expect(before.warnings).toEqual([]);
  }
  // The offers that have been corrected: a receipt is for the gate to judge, and a reopened task has no worker to wait for.
  const reopenedByUs = first === 0 ? ['a', 'c'] : [];
  expect([...otherOffers]).toEqual([
    'watcher adjudicate b, for watcher close b --status done',
    ...reopenedByUs.map((id) => `watcher record ${id}, for watcher wait ${id} --timeout 10m`),
  ]);
  const ids = (text: string) => parseJsonl(text).map(({ event_id }) => event_id);
  for (const run of [old, current]) {
    expect(ids(run(['log', '--json']).stdout)).toEqual(ids(box.read(LEDGER)));
    expect(run(['doctor']).code).toBe(0);
  }
});

test('the last release reads a ledger that this one has restored', () => {
  const { box, old, current } = bothReleases();
  old(['record', 'a']);
  current(['record', 'b']);
  box.git('clean', '-xfdq');
  old(['record', 'c']);
  expect(current(['doctor', '--restore']).code).toBe(0);
  expect(JSON.parse(old(['doctor', '--json']).stdout)).toMatchObject({ ok: true, counts: { open: 3 } });
});
