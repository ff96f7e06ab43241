import { expect, test } from 'vitest';
import { DAY, fleet, HOUR } from '../support/fleet.js';
import { daysAgo, EMPTY_INBOX, emptySourceNote } from '../support/gate.js';
import { minutesAgo } from '../support/sandbox.js';

const digest = { agent: 'a', series: 'digest' };

/** A routine that found the inbox empty yesterday, and proves it again now. */
async function heldRoutine() {
  const box = await fleet();
  const { watcher } = box;
  box.write('inbox/old.md', 'old', minutesAgo(36 * DAY + 1));
  await watcher.record({ task_id: 'z1', ...digest, at: minutesAgo(DAY) });
  await watcher.close('z1', { status: 'zero_source', at: minutesAgo(DAY), override: 'seen by eye' });
  const findEmpty = async (task_id: string) => {
    await watcher.record({ task_id, ...digest });
    box.write('out/zero.md', EMPTY_INBOX.written['out/zero.md']);
    const note = emptySourceNote({ zero_source_pattern: '*.md' });
    const report = note.replace(/\{\{days_ago:(\d+)\}\}/g, (_, days) => daysAgo(days));
    expect(await watcher.adjudicate(task_id, { report })).toMatchObject({ close_status: 'zero_source' });
  };
  await findEmpty('z2');
  const ask = (minutes = 0) => watcher.admit({ ...digest, at: minutesAgo(-minutes) });
  const diagnoses = async () =>
    (await watcher.status({ all: true })).tasks.filter(({ diagnosis }) => diagnosis);
  return { ...box, findEmpty, ask, diagnoses };
}

test('a source that has gone empty holds its series, and becomes one to-do', async () => {
  const { watcher, ask, diagnoses, findEmpty, path, run } = await heldRoutine();
  expect((await ask()).blocks).toMatchObject([
    { rule: 'series_zero_source', task_ids: ['z1', 'z2'], diagnosis_task_id: 'diagnose-z2' },
  ]);
  expect((await watcher.admit({ agent: 'a', series: 'other' })).admitted).toBe(true);

  await watcher.adjudicate('z2');
  await watcher.close(['z1', 'z2'], { status: 'zero_source' });
  await findEmpty('z3');
  expect(await diagnoses()).toMatchObject([
    {
      agent: 'guardian',
      title: 'No data for 36 days in digest: find out why',
      series: 'diagnose-z2',
      status_detected: 'pending',
      diagnosis: {
        series: 'digest',
        last_task_id: 'z2',
        scope: [path('inbox')],
        newest_item_at: expect.stringContaining('T'),
      },
    },
  ]);
  expect((await watcher.briefing()).text).toMatch(
    /series digest: series_zero_source.*a to-do.*- diagnose-z2 \(guardian/s,
  );
  expect(run(['status', 'diagnose-z2']).stdout).toMatch(
    /to-do.*last found empty by z2.*scope: inbox, \*\.md.*36d ago/s,
  );

  await watcher.close('diagnose-z2', { status: 'cancelled' });
  await findEmpty('z4');
  expect([(await ask()).admitted, (await diagnoses()).length]).toEqual([false, 1]);
});

test('a new file in scope releases it, for a day', async () => {
  const { write, ask } = await heldRoutine();
  write('inbox/before-the-hold.md', 'x', minutesAgo(HOUR));
  write('inbox/.hidden.md', 'x', minutesAgo(-0.1));
  write('inbox/other.tmp', 'x', minutesAgo(-0.1));
  expect((await ask()).admitted).toBe(false);
  write('inbox/deep/new.md', 'x', minutesAgo(-0.1));
  expect(await ask()).toMatchObject({ admitted: true, probe: false });
  expect((await ask(DAY + 1)).admitted).toBe(false);
});

test('a diagnosis that succeeds releases it, and the next hold gets its own', async () => {
  const { watcher, ask, ended, diagnoses } = await heldRoutine();
  await watcher.run({ task_id: 'diagnose-z2', command: ['true'] });
  await watcher.close('diagnose-z2', { status: 'done' });
  expect(await ask()).toMatchObject({ admitted: true, probe: false });

  await ended('z3', 31 * DAY, 'zero_source', digest);
  await ended('z4', 32 * DAY, 'zero_source', digest);
  await watcher.close('diagnose-z2', { status: 'merged' });
  expect([(await ask(3 * DAY)).admitted, (await diagnoses()).length]).toEqual([false, 2]);
});

test('after seven days one probe is let in, and an empty one restarts the wait', async () => {
  const { watcher, ask, diagnoses } = await heldRoutine();
  expect([(await ask(7 * DAY - 1)).admitted, (await ask(7 * DAY)).probe]).toEqual([false, true]);
  const at = minutesAgo(-7 * DAY);
  await watcher.record({ task_id: 'z3', ...digest, at, if_admitted: true });
  expect((await ask(7 * DAY + 1)).blocks).toMatchObject([{ probe_task_id: 'z3' }]);
  await watcher.close('z3', { status: 'zero_source', at, override: 'seen by eye' });
  expect([(await ask(14 * DAY - 1)).admitted, (await ask(14 * DAY + 1)).probe]).toEqual([false, true]);
  expect(await diagnoses()).toHaveLength(1);
});

test.each([
  [0, 5 * HOUR, 'admitted'],
  [0, 6 * HOUR, `series_zero_source ${6 * HOUR + 7 * DAY}`],
  [11 * HOUR, 13 * HOUR, `series_zero_source ${13 * HOUR + 7 * DAY}`],
])('closes at noon + %i and + %i minutes: %s', async (first, second, expected) => {
  const { ended, answer } = await fleet();
  await ended('z1', first, 'zero_source', digest);
  await ended('z2', second, 'zero_source', digest);
  expect(await answer(second, digest)).toBe(expected);
});

test("a week's reports that are closed in one command make one diagnosis, which never stalls", async () => {
  const { record, marker, close, at, watcher } = await fleet({ diagnosis_agent: 'doctor' });
  const ids = ['z0', 'z1', 'z2', 'z3'];
  for (const [day, id] of ids.entries()) {
    await record(id, day * DAY, digest);
    marker(`${id}.result.json`, '{}', at(day * DAY + 1));
  }
  await close(ids, 4 * DAY, 'zero_source');
  expect((await watcher.status()).tasks).toMatchObject([
    { agent: 'doctor', stalled: false, group: 'not_started' },
  ]);
  const { tasks } = await watcher.record({ task_id: 'diagnose-z3' });
  expect(tasks).toMatchObject([{ attempt: 1, stalled: false, group: 'pending' }]);
});
