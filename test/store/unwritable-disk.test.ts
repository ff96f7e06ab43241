import { describe, expect, test } from 'vitest';
import { payload } from '../support/hooks.js';
import { jsonl, LEDGER } from '../support/sandbox.js';
import { smallDisk } from './small-disk.js';

type Disk = Awaited<ReturnType<typeof smallDisk>>;

const FILL = 'cat /dev/zero > filler';
const openIds = (disk: Disk) =>
  disk
    .json(['status'])
    .tasks.map(({ task_id }) => task_id)
    .sort();

describe('on a full file system', () => {
  test('what fits is recorded, the rest is refused, and writing goes on once there is room', async (context) => {
    const disk = await smallDisk(context);
    disk.run(['record', 'first']);
    expect(disk.shell(FILL).stderr).toMatch(/No space left/);
    // The ledger's last page has room for a short line, and for the start of a long one.
    const long = ['--title', '끝'.repeat(4000)];

    expect(disk.run(['record', 'fits']).code).toBe(0);
    expect(disk.run(['record', 'torn', ...long])).toMatchObject({
      code: 4,
      stderr: expect.stringMatching(/only part of the write.*free space/),
    });
    expect(disk.run(['record', 'refused'])).toMatchObject({
      code: 4,
      stderr: expect.stringMatching(/no space left/i),
    });
    expect(openIds(disk)).toEqual(['first', 'fits']);

    disk.shell('rm filler');
    expect(disk.run(['record', 'next'])).toMatchObject({ code: 0, stderr: '' });
    expect(openIds(disk)).toEqual(['first', 'fits', 'next']);
    expect(disk.json(['doctor'])).toMatchObject({ ok: true, warnings: [] });
  });

  test('a .gitignore that the first write left empty is filled by the next', async (context) => {
    const disk = await smallDisk(context);
    disk.shell(`git init -q && ${FILL}`);
    expect(disk.run(['record', 'refused']).code).toBe(4);
    expect(disk.shell('rm filler; wc -c < ledger/.gitignore').stdout).toBe('0\n');
    disk.run(['record', 'next']);
    expect(disk.shell('git status --porcelain').stdout).toBe('');
    expect(disk.json(['status'])).toMatchObject({ tasks: [{ warnings: [] }], warnings: [] });
  });

  test('an import is cut short, and the same import then completes it', async (context) => {
    const disk = await smallDisk(context);
    const tasks = jsonl(...Array.from({ length: 200 }, (_, n) => ({ task_id: `t${n}`, status: 'pending' })));
    disk.run(['record', 'first']);
    disk.shell(FILL);

    expect(disk.run(['import', '-'], tasks).code).toBe(4);
    expect(openIds(disk).length).toBeGreaterThan(1);
    disk.shell('rm filler');
    expect(disk.run(['import', '-'], tasks).code).toBe(0);
    expect(disk.json(['doctor'])).toMatchObject({ ok: true, counts: { open: 201 } });
  });
});

test.for([
  ['with its cache', 'true'],
  ['without a cache', 'rm -r ledger/.cache'],
])('a read-only workspace %s answers, and refuses to write', async ([, prepare], context) => {
  const disk = await smallDisk(context);
  disk.run(['record', 'open']);
  disk.run(['record', 'closed']);
  disk.run(['close', 'closed', '--status', 'cancelled']);
  expect(disk.shell(`${prepare} && mount -o remount,bind,ro "$PWD"`)).toMatchObject({ code: 0, stderr: '' });

  expect(openIds(disk)).toEqual(['open']);
  expect(disk.json(['status', 'closed']).tasks).toMatchObject([{ close_status: 'cancelled' }]);
  const hook = disk.run(
    ['hook', 'run', '--client', 'claude'],
    payload('claude-SessionStart', { cwd: disk.root }),
  );
  expect(hook).toMatchObject({ code: 0, stdout: expect.stringContaining('1 open task') });
  expect(disk.json(['doctor'])).toMatchObject({
    ok: true,
    warnings: expect.arrayContaining([expect.stringContaining(`${LEDGER} cannot be written`)]),
  });

  const refusal = expect.stringMatching(/read-only file system/i);
  expect(disk.run(['record', 'new'])).toMatchObject({ code: 4, stderr: refusal });
  expect(disk.run(['record', 'new', '--best-effort'])).toMatchObject({ code: 0, stderr: refusal });
});
