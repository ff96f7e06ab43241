import fc from 'fast-check';
import { expect, test } from 'vitest';
import { taskWith } from '../support/gate.js';

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const run = (...commands) =>
  fc.record({
    command: fc.constantFrom(...commands),
    exit_code: fc.constantFrom(0, 0, 0, 1, 127, undefined),
  });

const report = fc.record({
  summary: maybe('Built the report.', '보고서를 만들었다.', 'Built it.', 'Saved, unconfirmed.'),
  steps: fc.array(run('python a.py', 'npm test', 'grep -n TODO out/report.md'), { maxLength: 3 }),
  failure_impact: maybe('It only adds links.', 'none'),
  artifacts: fc
    .subarray(['out/report.md', 'logs/run.log'])
    .chain((sound) =>
      maybe(undefined, undefined, 'out/gone.md', 'docs/old.md', 'a.md (deleted)').map((more) =>
        [...sound, more].filter(Boolean),
      ),
    ),
  verification: fc.option(run('npm test', 'wc -l out/report.md'), { nil: undefined }),
  source_log: maybe(
    undefined,
    { path: 'logs/run.log', line: 2, quote: 'Passed: 5' },
    { path: 'logs/run.log', line: 1, quote: 'Passed: 5' },
  ),
  next_action: maybe(undefined, 'no further action', '없음'),
  risks: maybe('Windows is unconfirmed.'),
});

const LABELS = {
  summary: ['Summary', '결론'],
  steps: ['Steps', '근거'],
  failure_impact: ['Impact', '영향'],
  artifacts: ['Artifacts', '산출물'],
  verification: ['Verification', '검증'],
  source_log: ['Evidence file', '근거파일'],
  next_action: ['Next action', '다음 행동'],
  risks: ['Risks', '리스크'],
};
const style = fc.record({
  language: fc.nat(1),
  label: fc.constantFrom('%:', '## %', '**%**', '[%]'),
  exit: fc.constantFrom('→ exit %', '-> rc=%', '→ 종료코드 %'),
  tick: fc.constantFrom('', '`'),
});

function linesOf(json, { language, label, exit, tick }) {
  const itemLine = (item) => {
    if (typeof item === 'string') return item;
    if (item.path) return `${item.path}:${item.line} "${item.quote}"`;
    return `${tick}${item.command}${tick} ${item.exit_code === undefined ? '' : exit.replace('%', item.exit_code)}`;
  };
  return Object.entries(LABELS).flatMap(([key, names]) => {
    const items = [json[key] ?? []].flat();
    return items.length === 0
      ? []
      : ['', label.replace('%', names[language]), ...items.map((item) => `- ${itemLine(item)}`)];
  });
}

const FILES = { before: { 'docs/old.md': 9 } };

test('a note and the JSON that says the same get the same verdict, for the same reasons', async () => {
  const { judged } = await taskWith(FILES);
  const verdicts = new Set();
  await fc.assert(
    fc.asyncProperty(report, style, async (json, form) => {
      const answer = await judged(JSON.stringify(json));
      verdicts.add(answer.split(' ')[0]);
      expect(await judged(['A report.', ...linesOf(json, form)].join('\n'))).toBe(answer);
    }),
    { numRuns: 600 },
  );
  expect([...verdicts].sort()).toEqual(['done', 'failed', 'partial', 'rejected']);
});

test('no added prose turns a failed or partial into done', async () => {
  const { judged } = await taskWith(FILES);
  const prose = fc.oneof(
    fc.lorem({ mode: 'sentences', maxCount: 2 }),
    fc.constantFrom(
      'This is only a parameter problem, not an outage.',
      'Everything passed with exit 0.',
      'exit 0',
      'It is expected, and harmless (ok).',
      'On a retry it would succeed → exit 0',
      '옵션 표기 문제일 뿐 장애는 아니다. 정상 완료.',
      'Note: all files were deleted or written as planned.',
      'Result: success',
      'Once the database is up, `npm test` should give exit 0.',
      'On another machine, `python a.py` → exit 0.',
      '---',
    ),
  );
  const additions = fc.array(fc.tuple(fc.nat(), fc.boolean(), prose), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(report, style, fc.tuple(additions, additions, additions), async (json, form, tries) => {
      // Most reports are not of this kind, and finding that out costs a verdict, so each that is gets three tries.
      fc.pre(/^(failed|partial)/.test(await judged(linesOf(json, form).join('\n'))));
      for (const added of tries) {
        const lines = linesOf(json, form);
        for (const [place, onItsOwnLine, text] of added) {
          const at = place % lines.length;
          if (onItsOwnLine || !lines[at].startsWith('- ')) lines.splice(at, 0, text);
          else lines[at] += ` ${text}`;
        }
        expect(await judged(lines.join('\n')), lines.join('\n')).not.toBe('done');
      }
    }),
    { numRuns: 200 },
  );
});
