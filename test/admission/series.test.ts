import { expect, test } from 'vitest';
import { keyOfTitle } from '../../src/domain/tasks/series.js';
import { fleet } from '../support/fleet.js';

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
