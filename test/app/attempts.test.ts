import { existsSync, renameSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLOSE_STATUSES } from '../../src/domain/ledger/vocabulary.js';
import { collect, minutesAgo, sandbox } from '../support/sandbox.js';

async function withTask(fields = {}) {
  const box = sandbox();
  const watcher = await box.open();
  await watcher.record({ task_id: 't1', agent: 'codex', ...fields });
  return { ...box, watcher };
}

describe('record', () => {
  test('a marker from a worker that was faster than its dispatcher counts', async () => {
    const box = sandbox();
    box.marker('t1.done', '', minutesAgo(60));
    const { tasks } = await (await box.open()).record({ task_id: 't1' });
    expect(tasks[0]).toMatchObject({ attempt: 1, status_detected: 'done', stale_paths: [] });
  });

  test('record, close, record: attempt 2, which the old .done does not finish until it is touched', async () => {
    const { watcher, marker, task, path } = await withTask({ title: 'Build', pid: 2 ** 22 + 1 });
    marker('t1.done');
    await watcher.close('t1', { status: 'done' });
    await watcher.record({ task_id: 't1' });
    expect(await task('t1')).toMatchObject({
      attempt: 2,
      open: true,
      status_detected: 'pending',
      crash: false,
      close_status: null,
      agent: 'codex',
      title: 'Build',
      stale_paths: [path('ledger/events/t1.done')],
    });
    marker('t1.done');
    expect(await task('t1')).toMatchObject({ status_detected: 'done', stale_paths: [] });
  });

  test.each([
    ['pending', [], 1],
    ['ready', ['t1.result.json'], 1],
    ['crashed with a deliverable', ['t1.result.json', 't1.supervisor-crash-marker.json'], 1],
    ['done', ['t1.done'], 2],
    ['failed', ['t1.failure-envelope.json'], 2],
    ['crashed with nothing', ['t1.supervisor-crash-marker.json'], 2],
  ])('of an open task that is %s', async (_name, markers, attempt) => {
    const { watcher, marker, path } = await withTask({ team: 'dev' });
    for (const name of markers) marker(name, '{}');
    const { events, tasks } = await watcher.record({ task_id: 't1', agent: 'claude' });
    expect(events).toHaveLength(1);
    expect(tasks[0]).toMatchObject({ attempt, agent: 'claude', team: 'dev' });
    expect(tasks[0].stale_paths).toHaveLength(attempt === 2 ? markers.length : 0);
    expect(markers.every((name) => existsSync(path(`ledger/events/${name}`)))).toBe(true);
  });

  test('of a stalled task starts the next attempt, with a fresh deadline', async () => {
    const { watcher } = await withTask({ at: minutesAgo(30), deadline: '20m' });
    const { events, tasks } = await watcher.record({ task_id: 't1' });
    expect(events[0].previous_outcome).toMatchObject({ stalled: true });
    expect(tasks[0]).toMatchObject({ attempt: 2, stalled: false });
    expect(Date.parse(tasks[0].deadline_at) - Date.parse(tasks[0].dispatched_at)).toBe(20 * 60_000);
  });

  test("a file modified after `at` is the new worker's, and no part of the old outcome", async () => {
    const { watcher, marker, path } = await withTask();
    marker('t1.supervisor-crash-marker.json', '', minutesAgo(2));
    marker('t1.result.json', '{}');
    const { events, tasks } = await watcher.record({ task_id: 't1', at: minutesAgo(1) });
    expect(events[0].previous_outcome).toMatchObject({ status_detected: 'pending', crash: true });
    expect(tasks[0]).toMatchObject({
      attempt: 2,
      status_detected: 'ready_for_adjudication',
      crash: false,
      stale_paths: [path('ledger/events/t1.supervisor-crash-marker.json')],
    });
  });

  test.each(['in the first record', 'by a later record'])(
    'an old artifact expected %s is a left-over',
    async (when) => {
      const box = sandbox();
      const watcher = await box.open();
      box.write('out.md', 'yesterday', minutesAgo(60));
      if (when === 'by a later record') await watcher.record({ task_id: 't1' });
      await watcher.record({ task_id: 't1', expect: ['out.md'] });
      expect(await box.task('t1')).toMatchObject({
        status_detected: 'pending',
        stale_paths: [box.path('out.md')],
      });
      utimesSync(box.path('out.md'), new Date(), new Date());
      expect(await box.task('t1')).toMatchObject({ status_detected: 'ready_for_adjudication' });
    },
  );

  test('what a watcher saw of the new worker is no part of the old outcome either', async () => {
    const { watcher, marker } = await withTask();
    marker('t1.supervisor-crash-marker.json', '', minutesAgo(2));
    marker('t1.result.json', '{}');
    for await (const notice of watcher.watch()) if (notice.type === 'changed') break;
    const { tasks } = await watcher.record({ task_id: 't1', at: minutesAgo(1) });
    expect(tasks[0]).toMatchObject({ attempt: 2, crash: false, deliverable_ok: true });
  });

  test('an envelope that the retry has overwritten still ends the attempt as a failure', async () => {
    const { watcher, marker } = await withTask();
    marker('t1.failure-envelope.json');
    const { events } = await watcher.record({ task_id: 't1', at: minutesAgo(1) });
    expect(events[0]).toMatchObject({ attempt: 2, previous_outcome: { status_detected: 'failure' } });
  });

  test.each([
    ['before', 'pending'],
    ['after', 'done'],
  ])('a file dated a moment before `at`, written %s the close, leaves the task %s', async (when, status) => {
    const { watcher, marker } = await withTask();
    const at = minutesAgo(1);
    if (when === 'after') await watcher.close('t1', { status: 'failure' });
    marker('t1.done', '', new Date(at.getTime() - 3));
    await watcher.close('t1', { status: 'failure' });
    expect((await watcher.record({ task_id: 't1', at })).tasks[0].status_detected).toBe(status);
  });

  test('a left-over stays one when an archive rounds its time down', async () => {
    const { watcher, marker, task } = await withTask();
    marker('t1.done', '', new Date('2026-01-05T09:00:01.750Z'));
    await watcher.reopen('t1');
    marker('t1.done', '', new Date('2026-01-05T09:00:00.000Z'));
    expect((await task('t1')).status_detected).toBe('pending');
  });

  test('a marker that cannot be checked neither crashes its task nor finishes the next attempt', async () => {
    const { watcher, marker, task, path, write, remove } = await withTask({ pid: 2 ** 22 + 1 });
    marker('t1.done', '', minutesAgo(1));
    renameSync(path('ledger/events'), path('aside'));
    write('ledger/events');
    expect((await task('t1')).crash).toBe(false);
    await watcher.reopen('t1');
    remove('ledger/events');
    renameSync(path('aside'), path('ledger/events'));
    expect(await task('t1')).toMatchObject({
      status_detected: 'pending',
      stale_paths: [path('ledger/events/t1.done')],
    });
  });

  test('a result that a watcher saw outlasts a change of the expected artifacts', async () => {
    const { watcher, marker, remove } = await withTask();
    marker('t1.result.json', '{}');
    for await (const notice of watcher.watch()) if (notice.type === 'changed') break;
    remove('ledger/events/t1.result.json');
    const { tasks } = await watcher.record({ task_id: 't1', expect: ['out.md'] });
    expect(tasks[0].status_detected).toBe('ready_for_adjudication');
  });

  test('a repeated key writes nothing, even after the close', async () => {
    const { watcher } = await withTask({ key: 'k' });
    await watcher.close('t1', { status: 'done' });
    expect(await watcher.record({ task_id: 't1', key: 'k' })).toMatchObject({
      events: [],
      tasks: [{ open: false }],
      warnings: [],
    });
    const other = await watcher.record({ task_id: 't2', key: 'k' });
    expect(other).toMatchObject({ events: [], warnings: [expect.stringContaining('"t2" was not recorded')] });
  });

  test.each([
    [{}, { task_id: 'T1' }],
    [{}, { task_id: 't2', expect: ['ledger/events/T1.done'] }],
    [{ expect: ['ledger/events/t2.pr'] }, { task_id: 't2' }],
    [{ expect: ['out/result.json'] }, { task_id: 't2', expect: ['./OUT/../out/result.json'] }],
  ])('two open tasks cannot share a marker: %j, %j', async (first, second) => {
    const { watcher } = await withTask(first);
    await expect(watcher.record(second)).rejects.toMatchObject({ code: 'marker_conflict' });
    await watcher.close('t1', { status: 'cancelled' });
    await watcher.record(second);
    await expect(watcher.reopen('t1')).rejects.toMatchObject({ code: 'marker_conflict' });
  });

  test('two open tasks may expect one artifact', async () => {
    const { watcher } = await withTask({ expect: ['out.md'] });
    expect((await watcher.record({ task_id: 't2', expect: ['out.md'] })).events).toHaveLength(1);
  });

  test('a misspelt option is refused, or with best_effort is a warning', async () => {
    const watcher = await sandbox().open();
    await expect(watcher.record({ task_id: 't1', agnt: 'x' })).rejects.toThrow('unknown option "agnt"');
    expect(await watcher.record({ task_id: '../x', best_effort: true })).toEqual({
      events: [],
      tasks: [],
      warnings: [expect.stringMatching(/^not recorded: task_id: /)],
    });
  });
});

test('reopen of an open task keeps what was detected as the outcome', async () => {
  const { watcher, marker } = await withTask();
  marker('t1.result.json', '{}');
  const { events, tasks } = await watcher.reopen('t1', { note: 'not good enough' });
  expect(events[0]).toMatchObject({
    type: 'reopen',
    previous_outcome: { status_detected: 'ready_for_adjudication' },
  });
  expect(tasks[0]).toMatchObject({ attempt: 2, status_detected: 'pending' });
});

describe('close', () => {
  test('only the documented amendments are allowed', async () => {
    const watcher = await sandbox().open();
    const allowed = [];
    for (const first of CLOSE_STATUSES) {
      for (const second of CLOSE_STATUSES) {
        const task_id = `${first}-${second}`;
        await watcher.record({ task_id });
        await watcher.close(task_id, { status: first, override: 'the gate has tests of its own' });
        const outcome = await watcher.close(task_id, { status: second, note: 'why' }).catch((error) => error);
        if (first === second) expect(outcome.events).toEqual([]);
        else if (outcome.code !== 'already_closed') allowed.push(`${first} ${outcome.tasks[0].close_status}`);
      }
    }
    expect(allowed).toEqual([
      'done merged',
      'failure essence_pass',
      'failure merged',
      'essence_pass merged',
      'partial merged',
    ]);
  });

  test('a failure is amended only with a note', async () => {
    const { watcher } = await withTask();
    await watcher.close('t1', { status: 'failure' });
    await expect(watcher.close('t1', { status: 'merged' })).rejects.toThrow('--note');
  });

  test('several tasks are closed together or not at all', async () => {
    const { watcher } = await withTask();
    await expect(watcher.close(['t1', 'nobody'], { status: 'done' })).rejects.toMatchObject({
      code: 'unknown_task',
    });
    expect(await collect(watcher.log())).toHaveLength(1);
    expect((await watcher.close(['t1', 't1'], { status: 'done' })).events).toHaveLength(1);
  });

  test('a result after the close changes nothing, and is pointed out', async () => {
    const { watcher, marker, task } = await withTask();
    marker('t1.supervisor-crash-marker.json');
    await watcher.close('t1', { status: 'failure' });
    expect((await task('t1')).warnings).toEqual([]);
    marker('t1.result.json', '{}');
    expect(await task('t1')).toMatchObject({
      open: false,
      close_status: 'failure',
      status_detected: 'pending',
      needs_adjudication: false,
      warnings: [expect.stringContaining('t1.result.json arrived after the task was closed')],
    });
    expect((await watcher.briefing()).text).toBe('');
  });
});

test('a delivery that the next worker may have written over is not taken for a crash', async () => {
  const { watcher, marker } = await withTask({ pid: 2 ** 22 + 1, at: minutesAgo(3) });
  marker('t1.done');
  const { events } = await watcher.record({ task_id: 't1', at: minutesAgo(1) });
  expect(events).toMatchObject([{ attempt: 2, previous_outcome: { crash: false, deliverable_ok: false } }]);
});
