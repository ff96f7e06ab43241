// `status` with many branch tasks, just after their base has moved, when git has to be asked about each.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { StatusReport } from '../src/index.js';
import { machine, percentile, rounded, target } from './figures.mjs';
import { inTemporaryFolder, run, watcher } from './processes.mjs';

const TASKS = 200;
const ROUNDS = 3;
const MOST_MS = 2000;
const COMMIT = 'git add -A && git -c user.name=bench -c user.email=bench@example.com commit -qm work';

/** Each task has changed a line of its own in `shared`. */
const MOVES = {
  'another file': { script: 'echo more >> readme', conflicts: false },
  'a file that all have changed': { script: 'echo more >> shared', conflicts: false },
  'a line of each': { script: "sed 's/$/./' shared > new; mv new shared", conflicts: true },
};

await inTemporaryFolder((folder) => {
  const repo = join(folder, 'repo');
  const sh = (script: string): unknown => execFileSync('sh', ['-ec', script], { cwd: repo });
  execFileSync('git', ['init', '-q', '-b', 'main', repo]);
  sh(`seq ${5 * TASKS + 5} > shared; ${COMMIT}`);
  for (let task = 1; task <= TASKS; task++) {
    const work = `sed '${5 * task}s/.*/work/' shared > new; mv new shared; echo work > t${task}; ${COMMIT}`;
    run(watcher(repo, 'run', `t${task}`, '--worktree', '--', 'sh', '-c', work));
    // So that they leave the base at different commits.
    if (task % 10 === 0) sh(`echo more >> readme; ${COMMIT}`);
  }

  const rows = Object.entries(MOVES).map(([move, { script, conflicts }]) => {
    const rounds = Array.from({ length: ROUNDS }, () => {
      sh(`${script}; ${COMMIT}`);
      const { ms, stdout } = run(watcher(repo, 'status', '--json'));
      const { tasks }: StatusReport = JSON.parse(stdout);
      const known = tasks.filter(
        ({ changes, warnings }) => changes?.conflicts === conflicts && warnings.length === 0,
      );
      return { ms, known: known.length };
    });
    const times = rounds.map(({ ms }) => ms);
    const known = Math.min(...rounds.map((round) => round.known));
    return { 'the base changed': move, ms: rounded(percentile(times, 0.5)), 'known, at least': known };
  });
  console.log(`${TASKS} branch tasks, medians of ${ROUNDS} rounds; ${machine()}`);
  console.table(rows);
  target(
    `status knows all ${TASKS} within ${MOST_MS} ms`,
    rows.every((row) => row['known, at least'] === TASKS && row.ms <= MOST_MS),
  );
});
