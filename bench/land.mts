// `land` of sixteen branches, beside a loop of `git merge` and the check. The check takes CHECK_SECONDS, and no processor.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { machine, percentile, rounded, target } from './figures.mjs';
import { inTemporaryFolder, run, watcher } from './processes.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const CHECK_SECONDS = Number(process.env.CHECK_SECONDS ?? 2);
const IDS = Array.from({ length: 16 }, (_, index) => `t${index}`);
/** The tenth task fails only together with the first. The checks are quick until the tasks are accepted. */
const CHECK = `if [ -e ../../slow -o -e ../slow ]; then sleep ${CHECK_SECONDS}; fi; ! [ -e t0 -a -e bad ]`;
const BY_HAND = `for id in ${IDS.join(' ')}; do
  git merge -q --no-ff -m $id task/$id; (${CHECK}) || git reset -q --hard HEAD~; done`;

function measure(
  folder: string,
  hasBad: boolean,
): { byHand: number; ours: number; runs: number; landed: number } {
  const repo = join(folder, 'repo');
  const sh = (script: string, cwd = repo): number => run({ program: 'sh', args: ['-ec', script], cwd }).ms;
  sh('git init -q -b main repo', folder);
  writeFileSync(join(repo, 'watcher.config.json'), JSON.stringify({ gate: { check: CHECK } }));
  sh(
    'git config user.name b; git config user.email b@example.com; git add -A; git commit -qm first; git tag first',
  );
  for (const id of IDS) {
    const work = `touch ${hasBad && id === 't9' ? 'bad' : id}; git add -A; git commit -qm ${id}`;
    run(watcher(repo, 'run', id, '--worktree', '--verify', '--', 'sh', '-c', work));
  }
  sh('touch ../slow');
  const byHand = sh(BY_HAND);
  sh('git reset -q --hard first');
  // It exits 1 if a task is left.
  const land = ['-c', '"$@" || [ $? = 1 ]', 'sh', process.execPath, ...watcher(repo, 'land', '--json').args];
  const { ms, stdout } = run({ program: 'sh', args: land });
  const { checks_run, landed } = JSON.parse(stdout);
  return { byHand, ours: ms, runs: checks_run, landed: landed.length };
}

console.log(`a check of ${CHECK_SECONDS} s; medians of ${ROUNDS}; ${machine()}`);
for (const [name, wanted, mostRuns] of [
  ['all sound', 16, 1],
  ['one bad', 15, 8],
] as const) {
  const rounds: ReturnType<typeof measure>[] = [];
  while (rounds.length < ROUNDS)
    await inTemporaryFolder((folder) => void rounds.push(measure(folder, wanted < 16)));
  const median = (key: keyof ReturnType<typeof measure>): number =>
    percentile(
      rounds.map((round) => round[key]),
      0.5,
    );
  const [byHand, ours] = [median('byHand'), median('ours')];
  console.log(
    `${name}: by hand ${rounded(byHand)} ms, land ${rounded(ours)} ms, a ratio of ${rounded(ours / byHand, 2)}`,
  );
  target(
    `${median('landed')} land with ${median('runs')} of at most ${mostRuns} runs of the check`,
    rounds.every(({ landed, runs }) => landed === wanted && runs <= mostRuns),
  );
}
