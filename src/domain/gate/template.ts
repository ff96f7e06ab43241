import { LABELS, type Part } from '../report/labels.js';

export const LANGUAGES = ['en', 'ko'] as const;
export type Language = (typeof LANGUAGES)[number];

/** What a dispatcher puts in a worker's prompt. It takes its labels from the reader's own table. */
export function reportTemplate(language: Language = 'en'): string {
  const label = (part: Part): string => LABELS[part][language === 'ko' ? 1 : 0] ?? LABELS[part][0];
  return language === 'ko' ? korean(label) : english(label);
}

function english(label: (part: Part) => string): string {
  return `End with a report in this form, as your final message or as {"result_note": "..."} in the file $WATCHER_RESULT:

\`\`\`text
${label('summary')}: Built the sales report.
${label('steps')}: python build.py → exit 0
${label('artifacts')}: out/report.md
${label('verification')}: wc -l out/report.md → 2, exit 0
${label('nextAction')}: no further action
\`\`\`

- List only the commands that the result depends on, each with its real exit code, and only the files that you wrote.
- If a step failed, list it, and say under "${label('impact')}:" why the artifacts are sound all the same.
- Put whatever you could not confirm under "${label('risks')}:".
- If you handed the work on, write just "${label('handoff')}: TASK_ID".
- If there was nothing to work on, write your query to a file, cite it under "${label('log')}:", and add these lines:
  "zero_source_scope: FOLDER", "zero_source_query: COMMAND → 0", "zero_source_window: FROM~TO" (from 7 days ago to
  today, as YYYY-MM-DD) and "zero_source_latest: NEWEST_FILE (ITS_DATE)".
- \`watcher verify --report -\` checks a report before you send it.
`;
}

function korean(label: (part: Part) => string): string {
  return `작업을 마치면 아래 형식의 보고를 마지막 메시지로 쓰거나, $WATCHER_RESULT 파일에 {"result_note": "..."}로 저장하세요.

\`\`\`text
${label('summary')}: 매출 보고서를 만들었다.
${label('steps')}: python build.py → exit 0
${label('artifacts')}: out/report.md
${label('verification')}: wc -l out/report.md → 2, exit 0
${label('nextAction')}: 추가 조치 없음
\`\`\`

- 결과에 필요한 명령만 실제 종료 코드와 함께 적고, 이번에 직접 쓴 파일만 적으세요.
- 실패한 단계도 적고, 그래도 산출물이 온전한 이유를 "${label('impact')}:"에 쓰세요.
- 확인하지 못한 것은 "${label('risks')}:"에 쓰세요.
- 다른 작업에 넘겼다면 "${label('handoff')}: 작업_ID"만 쓰세요.
- 처리할 원문이 없었다면 조회 명령을 파일에 적어 "${label('log')}:"에 밝히고, 다음 줄을 덧붙이세요.
  "zero_source_scope: 폴더", "zero_source_query: 명령 → 0", "zero_source_window: 시작~끝"(7일 전부터 오늘까지,
  YYYY-MM-DD), "zero_source_latest: 가장_최근_파일 (그_날짜)".
- 보내기 전에 \`watcher verify --report -\`로 보고를 점검할 수 있습니다.
`;
}
