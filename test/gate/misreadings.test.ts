import { expect, test } from 'vitest';
import { emptySourceNote, note, SOUND, taskWith } from '../support/gate.js';

const FAILED = 'failed verification_failed';
const UNVERIFIABLE = 'rejected verification_command_unverifiable';

test.each([
  ['`npm test` still fails on two cases', FAILED],
  ['`npm test` fails', FAILED],
  ['npm test → 여전히 실패', FAILED],
  ['`npm test` fails without the fix, and passes with it', 'done'],
  ['`npm test`\n\nIf you want, I can add 2 more docs.', UNVERIFIABLE],
  ['`npm test`\nLet me know if that helps.', UNVERIFIABLE],
  ['`npm test`\n\nThe change is small and local.', UNVERIFIABLE],
  ['`npm test`\n\nAll of the tests passed.', 'done'],
  ['`npx tsc` passed. I could not run the tests here.', 'rejected unconfirmed_claim'],
  ['`npx tsc` passed. Tests were not run.', 'rejected unconfirmed_claim'],
  ['npm test → 3 failed, 12 passed, exit 0', FAILED],
  ['npm test → exit 0\n```\nTests: 3 failed, 12 passed\n```', FAILED],
  ['npm test → 0 failed, 12 passed, exit 0', 'done'],
  ['npm test → 12 passed (3 failed before the fix), exit 0', 'done'],
  ['grep failed logs/run.log → 3 failed, exit 0', 'done'],
])('the verification %j is %s', async (Verification, answer) => {
  expect(await (await taskWith()).judged(note({ Verification }))).toBe(answer);
});

test('failing totals outweigh exit 0 in JSON too', async () => {
  const verification = { command: 'npm test', exit_code: 0, output: '3 failed, 12 passed' };
  expect(await (await taskWith()).judged({ ...SOUND, verification })).toBe(FAILED);
});

test('one line reads as several do', async () => {
  const { judged } = await taskWith();
  const steps = ['search.py → exit 0', 'filter.py --domain etf 인식 실패'];
  for (const joint of [', ', '\n'])
    expect(await judged(note({ Steps: steps.join(joint) }))).toBe('rejected missing_exit_code');
  expect(await judged('결론: 만들었다. 산출물: out/report.md 검증: wc -l out/report.md → 1, exit 0')).toBe(
    'done',
  );
  expect(await judged(note().replaceAll('\n', ' '))).toBe('done');
  expect(await judged(note({ Summary: 'Renamed the Artifacts: heading.' }))).toBe('done');
});

test('a hand-off that names no task is to the child', async () => {
  const { judged, watcher } = await taskWith();
  expect(await judged('[위임] 작업 큐에 등록됨')).toContain('handoff_target_not_found');
  await watcher.record({ task_id: 't2', parent: 't1' });
  expect(await judged('[위임] 작업 큐에 등록됨')).toBe('delegated');
});

test('an expected file that is a report is read as one', async () => {
  const withFile = (text) => taskWith({ expect: ['rep.md'], written: { 'rep.md': text } });
  expect(await (await withFile(note({ Artifacts: undefined }))).judged()).toBe('done');
  expect(await (await withFile('# Summary\nSales rose.')).judged()).toBe('rejected missing_report');
});

test("an empty table is proved although the database's file is new", async () => {
  const query = 'sqlite3 app.db "select count(*) from inbox"';
  const { judged } = await taskWith({ written: { 'app.db': 'x', 'out/zero.md': query } });
  const proof = (count, zero_source_latest) =>
    emptySourceNote({
      zero_source_scope: 'app.db',
      zero_source_query: `${query} → ${count}`,
      zero_source_latest,
    });
  expect(await judged(proof(0, 'none'))).toBe('zero_source');
  expect(await judged(proof(0, 'row 41 (2025-01-01)'))).toBe('zero_source');
  expect(await judged(proof(2, 'none'))).toBe('failed zero_source_value_mismatch');
});

test('a report is left to the gate, and a close against it warns', async () => {
  const { deliver, task, watcher } = await taskWith();
  deliver({ result_note: 'Summary: Built it.\nSteps: make → exit 0' });
  expect((await task('t1')).next_action).toBe('adjudicate');
  expect((await watcher.close('t1', { status: 'done' })).warnings).toEqual([
    expect.stringContaining('missing_verification_command'),
  ]);
});

test.each([{ status: 'failed' }, { success: false }])('%j is not offered a close as done', async (result) => {
  const { deliver, task } = await taskWith();
  deliver(result);
  expect((await task('t1')).next_action).toBe('close_as_failure');
});

test('sound evidence in a result that says it failed gets a caution', async () => {
  const { deliver, watcher } = await taskWith();
  deliver({ ...SOUND, status: 'failed' });
  expect((await watcher.verify('t1')).cautions).toMatchObject([{ code: 'claims_failure' }]);
});

test('while its worker lives, a report is offered the dry run, which is not refused', async () => {
  const { deliver, task } = await taskWith({ pid: process.pid });
  deliver(SOUND);
  expect((await task('t1')).next_action).toBe('verify');
});

test('--lang ko gives the remedies in Korean', async () => {
  const { deliver, run } = await taskWith();
  deliver({ ...SOUND, summary: undefined });
  expect(run(['verify', 't1', '--lang', 'ko']).stdout).toContain('"결론:"에 한 일을 적으세요.');
});
