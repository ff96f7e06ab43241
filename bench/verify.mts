// `watcher verify` on a long note and a very long one.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { machine, rounded, target } from './figures.mjs';
import { type Contender, emptyProcess, inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = 40;

/** It grows in every part that takes work to read: prose, commands, fences and tables. */
function noteOf(bytes: number): string {
  let note =
    '## 작업 요약\n\n집계를 고쳤다.\n\n## Artifacts\n\n| File | What |\n|---|---|\n| `report.md` | the totals |\n';
  for (let part = 0; Buffer.byteLength(note) < bytes; part++) {
    note += `
## Steps

The totals for region ${part} were off, because the filter dropped the last day of each week. 필터가 마지막 날을 빠뜨려서 합계가 달랐다.

- \`python filter.py --region ${part}\` → exit 0

## Verification

\`\`\`bash
npm test -- region-${part}
\`\`\`

Result: 12 passed, and the totals now agree with those that the finance team sent last month.
`;
  }
  return note;
}

const fenced = (...texts: string[]): string =>
  `Summary: Built it.\nArtifacts: report.md\n## Verification\n${texts.map((text) => `\`\`\`\n${text}\n\`\`\`\n`).join('')}`;
const lines = (bytes: number, line: (n: number) => string): string =>
  Array.from({ length: bytes / 40 }, (_, n) => line(n)).join('\n');

/** Shapes in which one part could be read again for each of many others. */
const AWKWARD: Record<string, (bytes: number) => string> = {
  'many commands, one output': (bytes) =>
    fenced(
      lines(bytes, (n) => `npm test -- a${n}`),
      lines(bytes, (n) => `ok ${n} as expected`),
    ),
  'one command, many #': (bytes) => fenced(`npm test${' # b'.repeat(bytes / 4)} "`, 'ok'),
};

await inTemporaryFolder((workspace) => {
  run(watcher(workspace, 'record', 't1'));
  writeFileSync(join(workspace, 'report.md'), 'totals\n');
  let files = 0;
  const verifying = (bytes: number, write = noteOf): Contender => {
    const file = `${++files}.md`;
    writeFileSync(join(workspace, file), write(bytes));
    return () => watcher(workspace, 'verify', 't1', '--report', file);
  };
  const { empty, short, long } = medianMs(
    { empty: emptyProcess, short: verifying(20_000), long: verifying(200_000) },
    ROUNDS,
  );

  console.log(`verify, medians of ${ROUNDS} rounds; ${machine()}`);
  console.table({
    'empty Node process': { ms: rounded(empty), ratio: 1 },
    'a note of 20 KB': { ms: rounded(short), ratio: rounded(short / empty) },
    'a note of 200 KB': { ms: rounded(long), ratio: rounded(long / empty) },
  });
  target('20 KB within 3 times the empty process', short <= 3 * empty);
  target('200 KB within 10 times 20 KB', long <= 10 * short);

  for (const [shape, write] of Object.entries(AWKWARD)) {
    const ms = medianMs({ short: verifying(20_000, write), long: verifying(200_000, write) }, ROUNDS / 4);
    target(
      `${shape}: 200 KB takes ${rounded(ms.long / ms.short)} times 20 KB, within 10`,
      ms.long <= 10 * ms.short,
    );
  }
});
