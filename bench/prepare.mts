// `run --worktree` on this project, beside `git worktree add` and the same install by hand. It needs the registry once.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { machine, rounded, target } from './figures.mjs';
import { inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const INSTALL = 'npm ci --ignore-scripts --prefer-offline --no-audit --no-fund';

await inTemporaryFolder((folder) => {
  const repo = join(folder, 'repo');
  const config = JSON.stringify({ worktree: { setup: INSTALL } });
  const make = `git clone -q . "$1"; cd "$1"; git checkout -qB main; echo '${config}' > watcher.config.json
    echo A=1 > .env; echo .env | tee .worktreeinclude >> .git/info/exclude`;
  execFileSync('sh', ['-ec', make, 'sh', repo]);
  const contenders = {
    byHand: (round: number) => ({
      program: 'sh',
      args: ['-ec', `git worktree add -q ../h${round}; cp .env ../h${round}; cd ../h${round}; ${INSTALL}`],
      cwd: repo,
    }),
    ours: (round: number) =>
      watcher(repo, 'run', `t${round}`, '--worktree', '--', 'test', '-d', 'node_modules'),
  };
  // Once each to fill npm's cache and ours.
  for (const call of Object.values(contenders)) run(call(ROUNDS));
  const { byHand, ours } = medianMs(contenders, ROUNDS);
  console.log(
    `by hand ${rounded(byHand)} ms, run --worktree ${rounded(ours)} ms; medians of ${ROUNDS}; ${machine()}`,
  );
  target(
    `preparing takes ${rounded(ours / byHand, 2)} times as long as by hand, within 1.3`,
    ours <= 1.3 * byHand,
  );
});
