// What the ledger's copy in .git costs `record` and `status`.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { workspaceWith } from './everyday.mjs';
import { machine, rounded, target } from './figures.mjs';
import { inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = 150;
const SHAPE = { events: 100_000, open: 100 };

await inTemporaryFolder((folder) => {
  const [plain = '', copied = ''] = ['plain', 'copied'].map((name) =>
    workspaceWith(join(folder, name), SHAPE),
  );
  execFileSync('git', ['init', '-q', copied]);
  for (const workspace of [plain, copied]) run(watcher(workspace, 'record', 'first'));

  console.log(`${SHAPE.events} events, medians of ${ROUNDS} rounds; ${machine()}`);
  for (const command of ['status', 'record']) {
    const inside = (workspace: string) => (round: number) =>
      watcher(workspace, command, ...(command === 'record' ? [`new${round}`] : []));
    const ms = medianMs({ plain: inside(plain), copied: inside(copied) }, ROUNDS);
    const ratio = rounded(ms.copied / ms.plain, 3);
    target(`${command} takes ${ratio} times as long in a git repository, within 1.03`, ratio <= 1.03);
  }
});
