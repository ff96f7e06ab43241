import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { landingBox } from '../support/landing.js';

const WORK = {
  sound: 'true',
  left: 'touch left',
  right: 'touch right',
  sameLine: 'echo $WATCHER_TASK_ID > readme.txt',
  onEdit: 'echo $WATCHER_TASK_ID >> notes.txt',
  onIgnored: 'echo theirs > ignored; git add -f ignored',
};
const commitOn = (file: string) =>
  `echo owner > ${file}; git add ${file}; git commit -qm owner ${file}; git rev-parse HEAD >> ../owners`;
/** What happens during one run of the check. */
const MISHAPS = {
  none: 'true',
  flake: 'exit 1',
  baseMoves: commitOn('owner'),
  baseConflicts: commitOn('readme.txt'),
  baseTakesSides: commitOn('left'),
};

test('the base moves only to what has passed, each task has its answer, and the owner loses nothing', async () => {
  const seen = new Set<string>();
  const world = fc.record({
    work: fc.array(fc.constantFrom(...Object.keys(WORK), 'left', 'right', 'sameLine'), {
      minLength: 3,
      maxLength: 4,
    }),
    mishaps: fc.array(fc.constantFrom(...Object.keys(MISHAPS), 'flake'), { minLength: 1, maxLength: 3 }),
    killAt: fc.integer({ min: 1, max: 20 }),
    squash: fc.boolean(),
    isElsewhere: fc.constantFrom(false, false, true),
  });
  const property = fc.asyncProperty(
    fc.noBias(world),
    async ({ work, mishaps, killAt, squash, isElsewhere }) => {
      const box = await landingBox();
      const ids = work.map((_, index) => `t${index}`);
      for (const [index, id] of ids.entries()) await box.accept(id, `touch ${id}; ${WORK[work[index]]}`);
      box.sh(`git rev-parse main > ../owners; : > ../runs; : > ../passed; ${isElsewhere ? 'git switch -qc other' : ''}
      echo mine >> notes.txt; echo mine > ignored; echo mine > staged; git add staged`);
      const ownersFiles = () => box.sh('cat notes.txt ignored; git show :staged; git status --short');
      const before = ownersFiles();
      const cases = mishaps.map((name, index) => `${index + 1}) ${MISHAPS[name]};;`);
      box.meanwhile(`case $(($(wc -l < ../runs))) in ${cases.join(' ')} esac`);

      const expectSafe = async () => {
        const allowed = box.sh('cat ../owners ../passed').split('\n');
        expect(allowed).toEqual(expect.arrayContaining(box.sh('git reflog --format=%H main').split('\n')));
        expect(ownersFiles()).toBe(before);
        const inBase = ids.filter((id) => box.sh(`git ls-tree --name-only main ${id}`) === id);
        const { tasks } = await box.watcher.status({ all: true });
        const recorded = tasks.filter(
          (task) => task.close_status === 'merged' && task.verified && task.landing?.commit,
        );
        expect(recorded.map(({ task_id }) => task_id).sort()).toEqual(inBase);
        return inBase;
      };

      const env = {
        NODE_OPTIONS: `--require "${resolve('test/land/kill-at-step.cjs')}"`,
        KILL_AT_STEP: killAt,
      };
      if (box.run(['land', ...(squash ? ['--squash'] : [])], { env }).code === null) seen.add('killed');
      const early = await expectSafe();
      const answers = await box.land([], { squash });
      const inBase = await expectSafe();
      expect([...early, ...Object.keys(answers)].sort()).toEqual(ids);
      expect(ids.filter((id) => (answers[id] ?? 'landed') === 'landed')).toEqual(inBase);
      expect(box.sh('ls ../repo.worktrees').split('\n')).toEqual(ids);
      for (const answer of Object.values(answers)) seen.add(answer);
    },
  );
  await fc.assert(property, { numRuns: Number(process.env.LAND_RUNS ?? 8), endOnFailure: true });
  expect([...seen]).toEqual(
    expect.arrayContaining(['killed', 'landed', 'conflict', 'fails_with_base', 'base_busy']),
  );
}, 900_000);
