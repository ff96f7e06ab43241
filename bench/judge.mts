// `adjudicate` of a sound branch of this project, beside a worktree, the same install and the same check by hand.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { machine, rounded, target } from './figures.mjs';
import { inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const INSTALL = 'npm ci --ignore-scripts --prefer-offline --no-audit --no-fund';
const CHECK = 'npx vitest run --project unit test/domain/phase.test.ts';

await inTemporaryFolder((folder) => {
  const repo = join(folder, 'repo');
  const config = JSON.stringify({ gate: { check: CHECK }, worktree: { setup: INSTALL } });
  // The base moves on, so that there is a merge to make.
  const make = `git clone -q . "$1"; cd "$1"; git checkout -qB main; echo '${config}' > watcher.config.json
    git config user.name bench; git config user.email bench@example.com
    git worktree add -q -b work ../work; echo a > ../work/a.md; git -C ../work add a.md; git -C ../work commit -qm a
    git commit -q --allow-empty -m later`;
  execFileSync('sh', ['-ec', make, 'sh', repo]);
  for (let round = 0; round <= ROUNDS; round++) {
    run(watcher(repo, 'record', `t${round}`, '--branch', 'work', '--base', 'main'));
    mkdirSync(join(repo, 'ledger/events'), { recursive: true });
    writeFileSync(join(repo, `ledger/events/t${round}.done`), '');
  }
  const contenders = {
    byHand: (round: number) => ({
      program: 'sh',
      args: ['-ec', `git worktree add -q --detach ../h${round} work; cd ../h${round}; ${INSTALL}; ${CHECK}`],
      cwd: repo,
    }),
    ours: (round: number) => watcher(repo, 'adjudicate', `t${round}`),
  };
  // Once each to fill npm's cache, and to count the base's tests.
  for (const call of Object.values(contenders)) run(call(ROUNDS));
  const { byHand, ours } = medianMs(contenders, ROUNDS);
  console.log(
    `by hand ${rounded(byHand)} ms, adjudicate ${rounded(ours)} ms; medians of ${ROUNDS}; ${machine()}`,
  );
  target(
    `judging takes ${rounded(ours / byHand, 2)} times as long as by hand, within 1.3`,
    ours <= 1.3 * byHand,
  );
});
