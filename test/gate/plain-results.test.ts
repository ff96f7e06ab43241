import { describe, expect, test } from 'vitest';
import { timeLeft } from '../../src/views/text.js';
import { note, SOUND, taskWith } from '../support/gate.js';
import { sandbox } from '../support/sandbox.js';

const IDS = ['t1', 't2', 't3'];

async function allLeave(result: object, fields = {}) {
  const box = sandbox();
  const watcher = await box.open();
  for (const task_id of IDS) {
    await watcher.record({ task_id, agent: 'builder', ...fields });
    box.marker(`${task_id}.result.json`, JSON.stringify(result));
    box.marker(`${task_id}.done`);
  }
  return { ...box, watcher };
}

describe('a result that says it failed', () => {
  test('is a failure to the breakers and to stats, and is still detected as done', async () => {
    const watcher = await sandbox().open();
    const command = ['sh', '-c', `echo '{"status":"failed"}' > "$WATCHER_RESULT"`];
    const run = (task_id: string) => watcher.run({ task_id, series: 'nightly', command });
    await run('t1');
    await run('t2');
    await expect(run('t3')).rejects.toMatchObject({ admission: { blocks: [{ rule: 'series_failing' }] } });
    expect((await watcher.stats()).total).toMatchObject({ attempts: 2, failures: 2 });
    expect((await watcher.status('t1')).tasks[0].status_detected).toBe('done');
  });

  test.each([{ status: 'Failed.' }, { Status: '❌ ＥＲＲＯＲ' }, { success: false }])(
    'as %j, stops counting once it is written anew or closed as done',
    async (result) => {
      const { watcher, marker, run } = await allLeave(result);
      run(['watch', '--once']);
      expect((await watcher.stats()).total.failures).toBe(3);
      marker('t1.result.json', '{"status":"ok"}');
      await watcher.close('t2', { status: 'done' });
      expect((await watcher.stats()).total.failures).toBe(1);
    },
  );
});

test.each(['blocked.', 'ｂｌｏｃｋｅｄ', '**Blocked!**', 'needs　input。'])(
  'the status %j asks a question',
  async (status) => {
    const { deliver, task } = await taskWith();
    deliver({ status, question: 'Which database?' });
    expect((await task('t1')).group).toBe('needs_answer');
  },
);

test.each([
  { summary: 'built it' },
  { summary: 'built it', risks: 'none', steps: [], artifacts: [] },
  { result_note: 'Summary: built it' },
])('%j, with no evidence asked for, is only listed, and offered a close', async (result) => {
  const { watcher } = await allLeave(result);
  expect(await watcher.adjudicate([], { all: true })).toMatchObject({
    results: [],
    skipped: IDS.map((task_id) => ({ task_id, reason: 'no_evidence_asked' })),
  });
  const { tasks, holds } = await watcher.status();
  expect(tasks.map(({ next_action }) => next_action)).toEqual(IDS.map(() => 'close_as_done'));
  expect(holds).toEqual([]);
});

test('a file that is claimed unasked, and is not there, still fails', async () => {
  const { watcher } = await allLeave({ summary: 'built it', artifacts: ['out/gone.md'] });
  const { results } = await watcher.adjudicate([], { all: true });
  expect(results.map(({ verdict }) => verdict)).toEqual(IDS.map(() => 'failed'));
});

test.each([
  [note({ Summary: 'Login now blocks unverified users.' }), 'unconfirmed_claim'],
  [{ ...SOUND, next_action: 'none' }, 'missing_next_action_section'],
  [{ ...SOUND, steps: [{ command: 'npm run build' }] }, 'missing_exit_code'],
])('wording never overrules a passed check: %j', async (report, code) => {
  expect(await (await taskWith()).judged(report)).toBe(`rejected ${code}`);
  expect(await (await taskWith({ check: 'true' })).judged(report)).toBe('done');
});

test('a fault counts once in stats, however often its delivery is judged', async () => {
  const watcher = await sandbox().open();
  await watcher.run({ task_id: 't1', check: 'false', verify: true, command: ['true'] });
  await watcher.adjudicate('t1');
  expect((await watcher.stats()).total.rejection_reasons).toEqual({ check_failed: 1 });
});

test.each([
  [0.5, '30s'],
  [0.99, '1m'],
  [59.5, '1h'],
  [63.2, '1h 4m'],
  [7 * 1440 - 1, '6d 23h 59m'],
])('a hold with %d minutes left has %s more', (minutes, text) => {
  expect(timeLeft(minutes * 60_000)).toBe(text);
});
