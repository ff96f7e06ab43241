import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LAUNCHER, LEDGER, sandbox } from '../support/sandbox.js';

const BLOCKS = [...readFileSync('docs/durability.md', 'utf8').matchAll(/^```\w+\n(.*?)^```/gms)];

const example = (containing: string) =>
  BLOCKS.map(([, code]) => code).find((code) => code.includes(containing));

function workspaceWith(...ids: string[]) {
  const box = sandbox();
  for (const id of ids) box.run(['record', id]);
  const follow = (containing: string) => {
    // A real `sync` would wait for every disk of the machine.
    const script = `watcher() { "$NODE" "$LAUNCHER" "$@"; }\nsync() { :; }\n${example(containing)}`;
    const env = { ...box.env, NODE: process.execPath, LAUNCHER };
    const { status, stderr } = spawnSync('sh', ['-ec', script], { cwd: box.root, env, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
  };
  const openIds = (...flags: string[]) =>
    box
      .json([...flags, 'status'])
      .tasks.map(({ task_id }) => task_id)
      .sort();
  return { ...box, follow, openIds };
}

test("the manual's backup is restored", () => {
  const box = workspaceWith('t1');
  box.follow('cp ledger/delegations.jsonl');
  box.run(['record', 't2']);
  box.follow('before-restore');
  expect(box.openIds()).toEqual(['t1']);
});

test("the manual's repair brings back a lost task, and its copy has no bad line", () => {
  const box = workspaceWith('t1', 't2', 't3');
  box.write(LEDGER, box.read(LEDGER).replace('"t2"', '?t2"'));
  expect(box.run(['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(example('not valid JSON')),
  });

  box.follow('sed -n');
  expect(box.openIds()).toEqual(['t1', 't2', 't3']);
  box.follow('mkdir clean');
  expect(box.openIds('-C', 'clean')).toEqual(['t1', 't2', 't3']);
  expect(box.read(`clean/${LEDGER}`)).not.toContain('?t2');
});
