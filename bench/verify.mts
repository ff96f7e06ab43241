// Whole `watcher verify` processes, timed in turn with an empty Node process.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { machine, percentile, rounded, target } from './figures.mjs';

const ROUNDS = 40;
const workspace = mkdtempSync(join(tmpdir(), 'watcher-bench-'));
const watcher = [resolve('bin/watcher.js'), '-C', workspace];
// It would add the same 40 ms to every start, and flatter each ratio.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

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

function timeMs(args: readonly string[]): number {
  const startMs = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { env });
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}`);
  return performance.now() - startMs;
}

try {
  timeMs([...watcher, 'record', 't1']);
  writeFileSync(join(workspace, 'report.md'), 'totals\n');
  writeFileSync(join(workspace, 'empty.js'), '');
  const verifying = (bytes: number): string[] => {
    writeFileSync(join(workspace, `${bytes}.md`), noteOf(bytes));
    return [...watcher, 'verify', 't1', '--report', `${bytes}.md`];
  };
  const commands = [[join(workspace, 'empty.js')], verifying(20_000), verifying(200_000)];
  const rounds = Array.from({ length: ROUNDS }, () => commands.map(timeMs));
  const [empty = 0, short = 0, long = 0] = commands.map((_, index) =>
    percentile(
      rounds.map((round) => round[index] ?? 0),
      0.5,
    ),
  );

  console.log(`verify, medians of ${ROUNDS} rounds; ${machine()}`);
  console.table({
    'empty Node process': { ms: rounded(empty), ratio: 1 },
    'a note of 20 KB': { ms: rounded(short), ratio: rounded(short / empty) },
    'a note of 200 KB': { ms: rounded(long), ratio: rounded(long / empty) },
  });
  target('20 KB within 3 times the empty process', short <= 3 * empty);
  target('200 KB within 10 times 20 KB', long <= 10 * short);
} finally {
  rmSync(workspace, { recursive: true });
}
