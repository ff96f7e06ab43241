import { describe, expect, test } from 'vitest';
import { note, taskWith, WORK } from '../support/gate.js';

// The notes here are invented and model-labelled.

const fence = (text: string, language = 'bash') => `\`\`\`${language}\n${text}\n\`\`\``;
const FAILED_STEP = 'rejected missing_failure_impact step_failed';
const UNVERIFIABLE = 'rejected verification_command_unverifiable';

const FILES = {
  before: { 'docs/spec.md': 9, 'logs/old.log': 9, 'site/old.html': 9, 'archive/old.html': 9 },
  written: {
    ...WORK,
    'out/my report (final).md': 'x',
    ['out/보고서.md'.normalize('NFD')]: 'x',
    'out/empty.md': '',
    'site/a/new.html': 'x',
    Makefile: 'x',
  },
};

function partReadsAs(label: string, rows: [string, string][]) {
  describe(label, () => {
    test.each(rows)('%j: %s', async (value, answer) => {
      expect(await (await taskWith(FILES)).judged(note({ [label]: value }))).toBe(answer);
    });
  });
}

test.each([
  (label, value) => `**${label}:** ${value}`,
  (label, value) => `- **${label}**: ${value}`,
  (label, value) => `[${label}] ${value}`,
  (label, value) => `[${label}]: ${value}\n`,
  (label, value) => `【${label}】\n${value}`,
  (label, value) => `### 2. ${label}\n\n${value}\n\n---\n`,
  (label, value) => `## ✅ ${label} (details)\n- ${value}`,
  (label, value) => `${label}\n=======\n${value}\n`,
  (label, value) => `1. ${label}\n   - ${value}`,
  (label, value) => `**1) ${label}**\n\n    ${value}\n`,
  (label, value) => `> ${label}: ${value}`,
  (label, value, first) => `${first ? '| Part | Text |\n|---|---|\n' : ''}| ${label} | ${value} |`,
])('labels in the form %#', async (form) => {
  const { judged } = await taskWith();
  for (const labels of [
    ['Conclusion', 'EVIDENCE', 'Deliverables', 'Verification results'],
    ['작업 요약', '실행', '산출물', '검증 결과'],
  ]) {
    const written = (code) =>
      ['Built it.', `python a.py → exit ${code}`, 'out/report.md', 'wc -l out/report.md → 2']
        .map((value, at) => form(labels[at], value, at === 0))
        .join('\n');
    expect([await judged(written(0)), await judged(written(2))], written(0)).toEqual(['done', FAILED_STEP]);
  }
});

partReadsAs('Steps', [
  ...[
    'python a.py -> rc=1',
    'python a.py → 종료코드 2',
    '`python a.py` (exit code: 3)',
    'python a.py → exited with status -9',
    'Ran `python a.py`, which exited with code 1.',
  ].map((step) => [step, FAILED_STEP]),
  ['python a.py → exit 0; python b.py → exit 1', FAILED_STEP],
  ['python a.py → should have been exit 0, exit 1', FAILED_STEP],
  ['python a.py → exit 0 (it was exit 1 before the fix)', 'done'],
  ['the enrichment script → exit 1', FAILED_STEP],
  ['sh -c "echo a -> b; exit 1" → exit 0', 'done'],
  ['- npm test → exit 1\n- I fixed the import.\n- `npm  test` → exit 0', 'done'],
  ['- npm test → exit 0\n- npm test → exit 1', FAILED_STEP],
  ['- `python a.py`\n  - exit 1', FAILED_STEP],
  ['`python a.py` → exit 127\n\nOnce installed, `python a.py` should give exit 0.', FAILED_STEP],
  ['- `npm test` → exit 1\n- After the fix, `npm test` → exit 0', 'done'],
  ['`npm run build` → exit 1, fixed the import and re-ran → exit 0', 'done'],
  ['The failure showed when `npm test` failed on Monday.', 'done'],
  [`${fence('$ python a.py\n5\n$ echo $?\n0')}\n`, 'done'],
  [
    '| Command | Exit code |\n|---|---|\n| `python a.py` | 0 ✅ |\n| `python b.py` | ❌ 1 (flaky) |',
    FAILED_STEP,
  ],
  ['python a.py', 'rejected missing_exit_code'],
  ['python a.py → worked', 'rejected missing_exit_code'],
  [
    '- Read the spec in `docs/spec.md`\n- Make sure that `parse()` is used\n- 명세를 읽고 집계를 고쳤다',
    'done',
  ],
  ['### First\npython a.py → exit 0\n### Second\npython b.py → exit 1', FAILED_STEP],
  ['| Command | Exit |\n|---|---|\n| `ls | wc -l` | 0 |\n| `python b.py` | 1 |', FAILED_STEP],
  ['| # | 명령 | 결과 |\n|---|---|---|\n| 1 | python a.py | 종료 코드 0 |', 'done'],
  [
    `${fence('python a.py \\\n  --all\npython b.py')}\n\nBoth exit 0.\n\nAn earlier version gave exit 1 here.`,
    'done',
  ],
  [fence('$ python a.py\nnode 20 found\nexit 0\n$ python b.py\nTraceback\nexit 1', 'console'), FAILED_STEP],
  [
    `${fence('python a.py')}\n\nOutput:\n\n${fence('could not verify the certificate\nexit code 0', '')}`,
    'done',
  ],
  [fence('# build it\npython a.py  # exit 2'), FAILED_STEP],
  [`${fence("python - <<'EOF'\nexit 1\nmake it\nEOF")}\n→ exit 0`, 'done'],
  [`${fence('python a.py')}\nIt wrote five rows.`, 'rejected missing_exit_code'],
  [`python a.py → exit 0\n\n${fence('import os\nfind = 1', 'python')}`, 'done'],
  ...[
    'grep -rn "a|b" src',
    'cd out && cat a | rg x',
    'git diff --quiet',
    'test -f x',
    'LC_ALL=C /usr/bin/cmp a b',
  ].map((step) => [`${step} → exit 1`, 'done']),
  ...[
    'grep x f → exit 2',
    'python a.py | grep x → exit 1',
    'grep x f && python a.py → exit 1',
    'test -n "$(python a.py)" → exit 1',
    'npm test → exit 1 (expected)',
  ].map((step) => [step, FAILED_STEP]),
]);

partReadsAs('Verification', [
  ...[
    'npm test → 12 passed',
    '`npm test`: 12 passed',
    'mytool check → exit 0',
    '`mytool check` → OK',
    'grep -c 보고서 out/report.md → 1',
    'grep TODO out/report.md → exit 1',
  ].map((line) => [line, 'done']),
  ['- 실행: `npm test`\n- 결과: 12개 통과, 실패 0건', 'done'],
  [
    `I ran the tests:\n\n${fence('npm test')}\n\n${fence('Tests: 0 failed, 12 passed', 'text')}\n\nBefore the fix 3 failed.`,
    'done',
  ],
  ['| Check | Command | Result |\n|---|---|---|\n| lines | `wc -l out/report.md` | 2 |', 'done'],
  ...[
    'I read the file and it looks fine',
    'checked by eye → exit 0',
    'make sure the tests pass',
    'pytest 실행해서 모두 통과',
    '눈으로 확인 → 정상',
    'npm test',
    'npm test → not run',
  ].map((line) => [line, UNVERIFIABLE]),
  [`${fence('npm test')}\n`, UNVERIFIABLE],
  ...[
    'Ran `npm test`; all 41 tests pass.',
    '`pytest -q` 실행 결과 12개 모두 통과했습니다.',
    `${fence('npm test  # 41 passed')}\n`,
    '- `npm test` → 41 passed\n\nThe new test checks that it returns exit code 2.',
  ].map((line) => [line, 'done']),
  ...[
    `${fence('npm test')}\n\nIt should pass.`,
    `${fence('pytest')}\n\n배포 후 실행 예정입니다.`,
    'I think `npm test` would pass.',
  ].map((line) => [line, UNVERIFIABLE]),
  ...[
    '`npm test` → exit 1\n\nOn main, `npm test` → exit 0, so this is flaky.',
    '`pytest` → 종료코드 1\n\nDB를 띄우면 `pytest` → 종료코드 0이 될 것입니다.',
    `${fence('$ npm test; echo $?\nsome output\n1')}\n`,
    `${fence('$ pytest\nbash: pytest: command not found')}\n`,
  ].map((line) => [line, 'failed verification_failed']),
  ['none', 'rejected missing_verification_command'],
  ...[
    'npm test → exit 1',
    'diff a b → exit 1',
    'npm test → 2 failed, 10 passed',
    `${fence('npm test')}\n\n결과:\n\n- FAIL: 집계`,
  ].map((line) => [line, 'failed verification_failed']),
  ['npm test → exit 0\n\nI could not verify the PDF.', 'rejected unconfirmed_claim'],
]);

partReadsAs('Artifacts', [
  ...[
    '`out/report.md`, `logs/run.log`',
    './out/report.md (5 rows, from docs/spec.md), logs/run.log',
    '{{workspace}}/out/report.md — the totals, as docs/spec.md asks',
    'out/report.md에 저장했다',
    'out/my report (final).md',
    '"out/my report (final).md"',
    'out/보고서.md',
    '[the report](out/report.md)',
    'Makefile',
    'site/',
    '- Renamed `out/old.md` to `out/report.md`\n- `logs/old.txt` → `logs/run.log` (renamed)',
    '- `out/`\n  - `report.md` — the totals',
    'out/*.md',
    'out/report.md, out/empty.md, https://example.com/a.md',
    '- Report: `out/report.md`\n  - it follows `docs/spec.md`\n- Branch: `task/t1`\n- PR: https://example.com/pull/1',
    '- Created out/report.md\n- out/gone.md (deleted)\n- 삭제: `out/gone2.md`\n\nThe format is the one that `docs/spec.md` describes.',
    '- `out/report.md` - deleted the duplicate rows\n',
    '| Change | File |\n|---|---|\n| new | out/report.md |\n| 삭제됨 | out/gone.md |',
    'I have put the weekly totals in `out/report.md` for you.\n',
    `${fence('M out/report.md\nD out/gone.md', '')}\n`,
  ].map((value) => [value, 'done']),
  ...[
    'out/report.md, out/gone.md',
    'out/report.md · out/gone.md',
    '- out/report.md\n- none.txt',
    '`out/report.md` — the totals; `out/gone.png` — the chart',
    '- out/report.md\n- `out/no such file.md`',
    'out/report.md and Dockerfile.dev',
    'out/report.md, out/*.pdf',
  ].map((value) => [value, 'failed artifact_missing']),
  ...['out/report.md, docs/spec.md', 'out/report.md, archive', 'out/report.md, logs/run.log (deleted)'].map(
    (value) => [value.replace('archive', 'archive/'), 'failed artifact_stale'],
  ),
  ...[
    'none',
    '없음',
    'out/empty.md',
    'https://example.com/report.md',
    'out/gone.md (deleted)',
    'ledger/delegations.jsonl',
  ].map((value) => [value, 'rejected no_checkable_evidence']),
  ['out/report.md, /etc/passwd, ../no/such/file.md', 'rejected evidence_outside_roots'],
]);

partReadsAs('Evidence file', [
  ...[
    'logs/run.log',
    '`logs/run.log:2` “Passed: 5”',
    'logs/run.log "passed:  5"',
    'logs/run.log#L1',
    'docs/spec.md:1 "an old line"',
  ].map((value) => [value, 'done']),
  ...['logs/run.log:1 "Passed: 5"', 'logs/run.log:3', 'logs/run.log "Passed: 50"', 'logs/ "start"'].map(
    (value) => [value, 'rejected source_log_quote_mismatch'],
  ),
  ...['docs/spec.md', 'logs/old.log:1 "an old line"'].map((value) => [value, 'rejected source_log_stale']),
  ['logs/nowhere.log', 'rejected source_log_not_found'],
  ['/etc/passwd:1 "root"', 'rejected evidence_outside_roots'],
]);

partReadsAs('Summary', [
  ...[
    'Saved, but this is unconfirmed.',
    "I couldn't verify the upload.",
    'The total has not been verified.',
    '저장 여부는 확인이 안 됨',
    '검증하지 못했습니다',
  ].map((value) => [value, 'rejected unconfirmed_claim']),
  ...[
    'Fixed the "could not verify" error.',
    'Renamed `unconfirmed` in src/unconfirmed.ts.',
    '미확인 항목 0건',
    'No unconfirmed rows remain.',
    'Done.\n\n> 미확인 상태',
    '실패하던 집계를 고쳤다',
  ].map((value) => [value, 'done']),
  ['', 'rejected missing_summary'],
]);

partReadsAs('Next action', [
  ...[
    'No further action.',
    '추가 조치 없음',
    'Check the PDF, which is unconfirmed',
    '- Verification: could not verify on Windows\n',
  ].map((value) => [value, 'done']),
  ...['', 'None.', '없음', '- N/A\n'].map((value) => [value, 'rejected missing_next_action_section']),
]);

partReadsAs('Delegated', [
  ['none', 'done'],
  ['t9', 'rejected handoff_target_not_found'],
]);

partReadsAs('What else I did', [
  ['python b.py → exit 1\n', FAILED_STEP],
  ['python filter.py → exit 1\n', 'done'],
  ['On Windows, which is unconfirmed, `npm test` → exit 1 may happen.\n', 'done'],
]);
