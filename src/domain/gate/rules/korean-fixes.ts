import type { Reason } from '../judge.js';
import type { ReasonCode } from './rules.js';

const FIXES: Record<ReasonCode, string> = {
  question_unanswered: '작업자가 작업을 마칠 수 있도록 질문에 답하세요.',
  worker_failed: '원인을 고친 뒤 작업을 다시 맡기세요.',
  artifact_missing:
    '파일을 쓰거나, 작업 폴더에 있는 그대로 경로를 적으세요. 지운 파일에는 "(삭제)"를 붙이세요.',
  artifact_empty: '내용을 쓰세요. 처리할 원문이 없었다면 그것을 증명하세요.',
  artifact_stale:
    '이번 시도에서 쓰거나 지운 파일만 적으세요. 이전 파일은 인용문과 함께 "근거파일"에 적으세요.',
  check_failed: '작업을 맡긴 쪽의 검사가 통과할 때까지 고치세요.',
  pr_closed: '풀 리퀘스트를 다시 열거나 새로 여세요.',
  pr_checks_failed: '풀 리퀘스트의 검사가 통과할 때까지 고쳐서 푸시하세요.',
  verification_failed: '고친 뒤 같은 명령을 다시 실행하세요. 마지막 실행만 인정됩니다.',
  zero_source_value_mismatch:
    '원문이 있으니 그 항목을 처리하세요. 원문이 아닌 파일이라면 zero_source_pattern을 적으세요.',
  step_failed: '그 단계를 고친 뒤 같은 명령을 다시 실행하세요. 마지막 실행만 인정됩니다.',
  uncommitted_changes: '변경을 작업 브랜치에 커밋하거나 되돌리세요.',
  no_commits: '작업을 작업 브랜치에 커밋하세요.',
  unfinished_merge: '충돌을 해결하고 `--continue`로 이어 가거나 `--abort`로 그만두세요.',
  link_leaves_repository: '`git rm --cached`로 링크를 브랜치에서 빼고 지우세요.',
  fails_with_base: '기준 브랜치를 작업 브랜치에 병합하고, 거기서 검사가 통과할 때까지 고치세요.',
  tests_changed:
    '그 파일을 기준 브랜치대로 되돌리고 코드를 고치세요. 바꿔야 한다면 이유를 적으세요. 소유자가 결정합니다.',
  fewer_tests:
    '기준 브랜치의 테스트가 모두 실행되게 하세요. 없애야 한다면 이유를 적으세요. 소유자가 결정합니다.',
  base_failing: '기준 브랜치나 검사에 필요한 것을 고친 뒤 `watcher adjudicate --recheck`를 실행하세요.',
  flaky_check: '결과가 달라지는 이유를 찾으세요. `watcher adjudicate --recheck`가 검사를 다시 실행합니다.',
  passes_only_in_worktree:
    '작업에 필요한 것은 모두 커밋하세요. 검사에 필요한 것은 .worktreeinclude나 worktree.setup에 넣으세요.',
  wrote_outside_worktree: '워크트리 안의 파일만 바꾸세요. 메인 체크아웃의 파일은 소유자가 확인해야 합니다.',
  no_check: '`watcher init`으로 gate.check를 정하고 다시 판정하세요. 아니면 변경을 읽고 결정하세요.',
  protected_path_changed: '그 경로를 기준 브랜치대로 되돌리고, 건드리지 않고 작업하세요.',
  outside_allowed_paths: '그 경로를 기준 브랜치대로 되돌리고, 허용된 경로만 바꾸세요.',
  last_test_failed: '고친 뒤 테스트를 다시 실행하세요. 마지막 실행만 인정됩니다.',
  pr_checks_pending: '검사가 끝난 뒤 다시 판정하세요.',
  missing_report:
    'JSON이나 항목이 있는 글로 보고하세요. `watcher verify --template --lang ko`가 형식을 보여 줍니다.',
  missing_summary: '"결론:"에 한 일을 적으세요.',
  missing_exit_code: '각 단계를 "명령 → exit N"으로 적거나 `watcher step`으로 실행하세요.',
  missing_verification_command: '결과물에 실행한 명령을 "검증: 명령 → 출력, exit N"으로 적으세요.',
  verification_command_unverifiable:
    '다른 사람이 다시 실행할 수 있는 명령과 그 결과를 "명령 → 출력, exit N"으로 적으세요.',
  no_checkable_evidence:
    '쓴 파일을 "산출물"에, 또는 로그를 "근거파일"에 적거나, 명령을 `watcher step`으로 실행하세요.',
  check_not_run: '판정할 호스트와 워크스페이스에서 --check와 함께 작업을 다시 기록하세요.',
  source_log_not_found: '로그의 경로를 작업 폴더에 있는 그대로 적으세요.',
  source_log_stale: '이번 시도의 로그를 적으세요. 이전 파일은 인용문과 함께 출처로만 적을 수 있습니다.',
  source_log_quote_mismatch: '인용문을 줄 번호와 함께 파일에서 그대로 옮기세요.',
  missing_failure_impact: '단계가 실패했는데도 산출물이 온전한 이유를 "영향:"에 적거나, 그 단계를 고치세요.',
  missing_next_action_section: '다음에 할 일이나 "추가 조치 없음"을 적거나, 그 항목을 빼세요.',
  unconfirmed_claim: '확인하거나 "리스크"로 옮기세요. 거기에는 적어도 됩니다.',
  evidence_outside_roots: '파일을 작업 폴더에 두거나, 그 폴더를 gate.roots에 넣어 달라고 하세요.',
  handoff_target_not_found: '넘겨받을 작업을 기록하고 그 ID를 "위임"에 적으세요.',
  missing_zero_source_scope: '"zero_source_scope: 폴더"를 덧붙이세요.',
  zero_source_scope_not_found: '범위의 철자를 확인하세요. 없는 폴더는 언제나 비어 있습니다.',
  missing_zero_source_query: '"zero_source_query: 명령 → 0"을 덧붙이세요.',
  missing_zero_source_window: '"zero_source_window: YYYY-MM-DD~YYYY-MM-DD"를 덧붙이세요.',
  zero_source_window_too_short: '작업을 받기 7일 전부터 오늘까지 조회하고 그 날짜를 적으세요.',
  missing_zero_source_latest:
    '"zero_source_latest: 경로 (YYYY-MM-DD)"를 덧붙이세요. 항목이 전혀 없다면 "없음"이라고 적으세요.',
  zero_source_latest_not_found: '범위에서 가장 최근 파일의 경로를 적으세요.',
  zero_source_report_mismatch:
    '조회 명령을 파일에 적어 "근거파일"에 밝히세요. 최근 항목의 날짜는 마지막으로 바뀐 날입니다.',
};

export function withKoreanFix(reason: Reason): Reason {
  return { ...reason, fix: FIXES[reason.code] };
}
