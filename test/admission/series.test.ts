import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { decideRecord } from '../../src/domain/attempts/decide-attempt.js';
import { keyOfTitle, seriesTitleOf } from '../../src/domain/tasks/series.js';
import { keyByFirstRule } from '../../src/domain/titles/first-title-rule.js';
import { DAY, fleet } from '../support/fleet.js';
import { ago, closed, dispatched, given, NOW } from '../support/given.js';
import { sandbox } from '../support/sandbox.js';

test.each([
  ['오늘의 지식사랑방 인사이트 생성', '지식사랑방 오늘자 인사이트 재생성(검증 명령 누락으로 반려됨)'],
  ['지식사랑방 인사이트 생성', '[EVENT:산업_뉴스] 금일 지식 사랑방 인사이트 다시 생성 (3차 시도)'],
  ['인사이트 생성 요청', '재시도 2회: 인사이트 재생성 요청'],
  ['주간 보고서 작성', '주간 보고서 재작성 (2차)'],
  ['주간 보고서 작성', '오늘 자 주간 보고서 작성 - 두 번째 시도'],
  ['주간 보고서 작성', '주간 보고서 작성（반려: 근거 없음）'.normalize('NFD')],
  ['Build sales digest', '[EVENT:q3] Retry: build sales digest (attempt 2)'],
  ['Build sales digest', "Rebuild today's sales digest, again!"],
  ['Build sales digest', 'build  SALES-digest for today [rejected: no exit code]'],
  ['Build sales digest', 'Retry #3 - Build sales digest (2nd attempt)'],
  ['Build sales digest', 'Build sales digest (attempt 2 of 5)'],
  ['Build sales digest', 'Ｂｕｉｌｄ sales digest ✔️ (regenerate)'],
  ['Build sales digest', 'Re-run: build sales digest, retry 12'],
  ...[
    '-retry-2',
    '-attempt-3',
    '_retry_2',
    ' attempt=2',
    ' (attempt two)',
    ', retry x2',
    ' redo #2',
    ' reattempt 2',
    ' (regeneration 2)',
    ' (reject: no proof)',
    ' (rejected: main() is missing)',
  ].map((suffix) => ['sales-digest', `sales-digest${suffix}`]),
  ...['(재시도 2번)', '(재요청 2차)', '(시도: 2)', '(2번째)', '(거절 사유: 근거 없음)'].map((suffix) => [
    '보고서 작성',
    `보고서 작성 ${suffix}`,
  ]),
  ['보고서 작성', '보고서 2차 재작성'],
  ['보고서 생성 요청', '보고서 생성요청'],
  ['자료 정리', '오늘자료 정리'],
  ['Generate the digest', 'Regeneration of the digest'],
  ['Generate the digest', 'Regenerating the digest'],
  ['Generate the digest', 'Regenerate the digest'],
  ['Fix retry logic', 'Retry: fix retry logic (retry 2)'],
  ['Build digest', 'Build digest retry for today'],
  ['Run the tests', 'Rerun the tests'],
  ['Fix bug 123', 'Fix bug #123 (retry)'],
  ['Digest 2026-01-05', 'Retry digest 2026/01/05'],
])('%s and %s are one series', (first, second) => {
  expect(keyOfTitle(first)).not.toBe('');
  expect(keyOfTitle(second)).toBe(keyOfTitle(first));
});

test.each([
  ['Fix bug 123', 'Fix bug 124'],
  ['Retry 123', 'Retry 124'],
  ['Take 5 screenshots', 'Take 6 screenshots'],
  ['Try 3 models', 'Try 4 models'],
  ['Retry 12 failed jobs', 'Retry 13 failed jobs'],
  ['썸네일 재생성 12', '썸네일 재생성 13'],
  ['강의 요약 (3회차)', '강의 요약 (4회차)'],
  ['시장 조사 (반려동물)', '시장 조사'],
  ['Fix crash (promise rejection in login)', 'Fix crash (promise rejection in search)'],
  ['Fix retry logic', 'Fix logic'],
  ['Add retry to the uploader', 'Add redo to the uploader'],
  ['Implement retry', 'Implement redo'],
  ['Retry policy for uploads', 'Policy for uploads'],
  ['업로드 재시도 로직 수정', '업로드 로직 수정'],
  ['Port to C++', 'Port to C#'],
  ['Release 1.12', 'Release 11.2'],
  ['Retry 1.2 release', 'Retry 2.2 release'],
  ['Build digest (EU)', 'Build digest (US)'],
  ['Translate chapter (1/3)', 'Translate chapter (2/3)'],
  ['Fix the entry form', 'Fix the en form'],
  ['3회차 강의 요약', '4회차 강의 요약'],
  ['입금일 정리', '입 정리'],
  ['생성자 수정', '자 수정'],
  ['다시마 재고', '마 재고'],
  ['売上レポート', '在庫レポート'],
])('%s and %s are two', (first, second) => {
  expect(keyOfTitle(second)).not.toBe(keyOfTitle(first));
});

test("a series is the one given, else the parent's, else the title, else the id", async () => {
  const { record, watcher } = await fleet();
  const seriesOf = async (id, fields) => (await record(id, 0, fields)).tasks[0].series_key;
  expect(await seriesOf('a', { series: 'Review-1', title: 'A title' })).toBe('Review-1');
  expect(await seriesOf('b', { parent: 'a', title: 'A title' })).toBe('Review-1');
  expect(await seriesOf('c', { parent: 'b' })).toBe('Review-1');
  expect(await seriesOf('d', { parent: 'unheard-of', title: 'A title' })).toBe('atitle');
  expect(await seriesOf('e', { title: '[EVENT:x] Retry (attempt 2)!' })).toBe('e');
  expect(await seriesOf('d', { agent: 'x' })).toBe('atitle');
  expect((await watcher.admit({ agent: 'x', parent: 'c', title: 'Other' })).series).toBe('Review-1');
});

describe('on Monday, 5 January 2026', () => {
  test.each([
    ...[
      '2026-01-05',
      '2026/1/3',
      '2026.01.07',
      '2026. 1. 5.',
      '20260105',
      '26.01.05',
      '1/5',
      '05/01',
      '01-05',
    ],
    ...['01/05/2026', '5.1.2026', '1/5/26', 'Jan 5', 'January 5th, 2026', '5 Jan 2026', '05-Jan-2026'],
    ...[
      'for Monday, January 5, 2026',
      '2026-01-05 (Mon)',
      '2026년 1월 5일 (월)',
      '1월 4일자',
      '2026年1月5日',
    ],
    ...[
      '2026-01-05T09:30:00.123Z',
      '2026-01-05 09:30 UTC',
      '20260105-093000',
      '20260105T0930Z',
      '1767614400',
    ],
    ...['Jan 5, 2026 at 9:30 AM PST', '09:30', 'at 9pm', '23:59:59+09:00', '오후 2시 30분', '[2026-01-05]'],
    ...['run 42', '(Run #42)', 'run_id=a1b2', 'run 7f3a9c1', '- 20712345678', '(2026-01-05, run 9)'],
    '123e4567-e89b-42d3-a456-426614174000',
  ])('"%s" is a stamp', (stamp) => {
    expect(keyOfTitle(`Sales digest ${stamp}`, NOW)).toBe('salesdigest');
    expect(keyOfTitle(`Sales digest ${stamp}: Europe`, NOW)).toBe('salesdigesteurope');
  });

  test.each([
    ...[
      '2026-01-02',
      '2026-01-08',
      '2025-01-05',
      '2025/01/05',
      'Jan 5, 2025',
      '5 Jan 2025',
      '2025년 1월 5일',
    ],
    ...['1/5/2025', '2025-12-01 09:00', '#267', '#20260105', 'v26.01.05', '1.5', 'main.ts:10:15', '24시간'],
    ...['order 1234567890', 'run 12 tests', 'commit 7f3a9c1', 'January 2026'],
  ])('"%s" is part of the topic', (words) => {
    expect(keyOfTitle(`Sales digest ${words}`, NOW)).toBe(keyOfTitle(`Sales digest ${words}`));
  });

  test('a date without a year may be of the last one', () => {
    expect(keyOfTitle('Digest Dec 31', ago(4 * DAY))).toBe('digest');
  });

  const record = (events, title) => given(events).when(decideRecord, { task_id: 'new', title });

  test.each([
    ['Sales digest - January 5, 2026 (run 42)', 'Sales digest'],
    ['[2026-01-05] Sales digest', 'Sales digest'],
    ['Sales - 09:30 - Europe', 'Sales - Europe'],
    ['Backfill 2025-03-01', 'Backfill 2025-03-01'],
  ])('the series of "%s" is shown as "%s", also for a child', (title, name) => {
    const { state } = given([...record([], title), dispatched('child', { parent: 'new', title: 'Part' })]);
    expect(['new', 'child'].map((id) => seriesTitleOf(state.task(id)))).toEqual([name, name]);
  });

  test('work that was failing under a key of the first release stays there until it succeeds', () => {
    const title = 'Fix retry logic';
    const keyAfter = (status, oldTitle) =>
      record(
        [dispatched('old', { title: oldTitle, title_key: keyByFirstRule(oldTitle) }), closed('old', status)],
        title,
      )[0].title_key;
    expect(keyAfter('failure', title)).toBe('fixlogic');
    expect(keyAfter('done', title)).toBe('fixretrylogic');
    expect(keyAfter('failure', 'Fix logic')).toBe('fixretrylogic');
  });
});

test('a routine with the date in its titles is held, and reset by its name', async () => {
  const { failed, at, watcher, answer } = await fleet();
  const title = (minutes) => `Digest ${at(minutes).toISOString().slice(0, 10)}`;
  await failed('t1', 0, { title: title(0) });
  await failed('t2', DAY, { title: title(DAY) });
  const { blocks } = await watcher.admit({ agent: 'a', title: title(DAY), at: at(DAY + 1) });
  expect(blocks).toMatchObject([{ rule: 'series_failing', series: 'digest', title: 'Digest' }]);
  expect(await answer(DAY + 1, { title: title(-9 * DAY) })).toBe('admitted');
  await watcher.resetBreakers({ series: 'Digest', note: 'mended' });
  expect(await answer(DAY + 1, { title: title(DAY) })).toBe('admitted');
});

test('one title in two repositories is two series, and the first keeps its key', async () => {
  const box = sandbox();
  for (const name of ['api', 'web']) execFileSync('git', ['init', '-q', box.path(name)]);
  const watcher = await box.open();
  const work = { agent: 'a', title: 'Update deps' };
  const record = async (task_id, dir) =>
    (await watcher.record({ task_id, dir, ...work })).tasks[0].series_key;
  expect([await record('t1', 'api'), await record('t2', 'web'), await record('t3', 'web')]).toEqual([
    'updatedeps',
    'updatedeps@web',
    'updatedeps@web',
  ]);
  await watcher.close(['t2', 't3'], { status: 'failure' });
  const blocksIn = async (dir) => (await watcher.admit({ ...work, agent: 'b', dir })).blocks;
  expect(await blocksIn('api')).toEqual([]);
  expect(await blocksIn('web')).toMatchObject([{ title: 'Update deps (in web)' }]);
  await watcher.resetBreakers({ series: 'Update deps (in web)', note: 'mended' });
  expect(await blocksIn('web')).toEqual([]);
});

describe("a parent's failure", () => {
  const work = { agent: 'a', series: 's' };

  test('counts once with those of its line of children, and a second child counts again', async () => {
    const { record, close, envelope, failed, answer } = await fleet();
    await record('parent', 0, work);
    await record('child', 1, { agent: 'a', parent: 'parent' });
    await failed('grandchild', 2, { agent: 'a', parent: 'child' });
    envelope('child', 3);
    await close('parent', 4, 'failure');
    expect(await answer(5, work)).toBe('admitted');
    await failed('second', 6, { agent: 'a', parent: 'parent' });
    expect(await answer(7, work)).toBe('agent_infra 16, series_failing 66');
  });

  test('does not hide a chain of retries', async () => {
    const { failed, answer } = await fleet();
    await failed('t1', 0, { series: 's' });
    await failed('t2', 1, { parent: 't1' });
    expect(await answer(2, work)).toBe('admitted');
    await failed('t3', 2, { parent: 't2' });
    expect(await answer(3, work)).toBe('series_failing 62');
  });
});
