// Builds the earlier releases from this repository's history, which needs the npm registry.
import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { RELEASES } from '../support/releases.js';
import { commits, repo } from '../support/repo.js';
import { LEDGER } from '../support/sandbox.js';

const built = mkdtempSync(join(tmpdir(), 'watcher-released-'));

beforeAll(async () => {
  const build = 'mkdir "$1" && git archive "$0" | tar -x -C "$1" && cd "$1" && npm ci';
  await Promise.all(
    RELEASES.map((each) => promisify(execFile)('sh', ['-ec', build, each, join(built, each)])),
  );
});
afterAll(() => rmSync(built, { recursive: true }));

function workspaceOf(release: string) {
  const box = repo();
  const old = (...args: string[]) =>
    spawnSync(process.execPath, [join(built, release, 'bin/watcher.js'), ...args], {
      cwd: box.path('repo'),
      env: box.env,
      encoding: 'utf8',
    });
  return { ...box, old, ledger: () => box.read(join('repo', LEDGER)) };
}

test.each(RELEASES)('%s refuses a ledger that we have written to, and leaves it as it is', (release) => {
  const box = workspaceOf(release);
  box.old('record', 'a');
  box.old('status');
  const before = box.ledger();
  box.run(['record', 'b']);
  const after = box.ledger();
  expect(after.startsWith(before)).toBe(true);

  for (const command of ['status', 'record c', 'close a --status done', 'doctor', 'doctor --repair', 'log']) {
    const { status, stdout } = box.old(...command.split(' '), '--json');
    expect([status, stdout], command).toEqual([4, expect.stringContaining('"newer_format"')]);
  }
  expect(box.ledger()).toBe(after);
  expect(box.json(['doctor'])).toMatchObject({ ok: true, counts: { events: 2, open: 2 } });
});

test.each(RELEASES)('what %s keeps with --best-effort after the upgrade is delivered', (release) => {
  const box = workspaceOf(release);
  box.run(['record', 'a']);
  expect(box.old('record', 't', '--best-effort', '--title', 'Late').status).toBe(0);
  expect(box.task()).toMatchObject({ title: 'Late', open: true });
});

test('13d1408 does not restore a copy that it cannot read', () => {
  const box = workspaceOf('13d1408');
  box.old('record', 'a');
  box.run(['record', 'b']);
  box.sh('git clean -xfdq');
  expect(box.old('doctor', '--restore').status).toBe(4);
  expect(box.run(['doctor', '--restore']).code).toBe(0);
  expect(box.json(['doctor'])).toMatchObject({ ok: true, counts: { open: 2 } });
});

test.each([
  ['delivers', commits(), 'done'],
  ['fails', 'exit 3', 'failure'],
])('a detached run of 13d1408 whose worker %s after the upgrade loses nothing', async (_, work, outcome) => {
  const box = workspaceOf('13d1408');
  const worker = `until [ -e '${box.path('go')}' ]; do sleep 0.1; done; ${work}`;
  const flags = ['--worktree', '--detach', '--verify', '--check', 'test -e feature.txt'];
  expect(box.old('run', 't', ...flags, '--', 'sh', '-c', worker).status).toBe(0);
  box.run(['record', 'other']);
  expect(box.task().group).toBe('pending');

  box.write('go');
  box.run(['wait', 't', '--timeout', '60s']);
  expect(box.task().status_detected).toBe(outcome);
  if (outcome === 'done') expect(box.judged()).toBe('done');
  else expect(box.task()).toMatchObject({ failure: { exit_code: 3 }, next_action: 'retry' });
  expect(box.json(['doctor']).ok).toBe(true);
});
