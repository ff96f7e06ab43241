import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acceptedInProcess, FOLDER } from '../support/cleaning.js';
import { commits } from '../support/repo.js';

const IN_MAIN = 'cd ../../repo';
const SQUASH = `${IN_MAIN}; git merge -q --squash -X theirs task/t; git commit -q --allow-empty -m squashed`;
const NOTE = 'git rev-parse HEAD >> ../../commits';
const commit = (flags = '') => `git commit -q --allow-empty ${flags} -m "$WORD"; ${NOTE}`;
const write = (path: string) =>
  `mkdir -p $(dirname ${path}); echo $WORD > ${path}; echo ${path} $WORD >> ../../files`;

/** Each runs in the worktree, with a word of its own. It notes the commits and the files that it leaves. */
const STEPS = {
  commit: `echo $WORD > work-$WORD; git add work-$WORD; ${commit()}`,
  takeBack: `git rm -q --ignore-unmatch $(ls | grep work- | tail -1) none; ${commit()}`,
  amend: `echo $WORD >> feature.txt; git add feature.txt; ${commit('--amend')}`,
  detached: `git checkout -q --detach; ${commit()}; git checkout -q task/t`,
  squash: SQUASH,
  revert: `${IN_MAIN}; git log -1 --format=%s | grep -qx squashed && git revert --no-edit HEAD || true`,
  ignored: write('.notes/$WORD'),
  nested: `git init -q ignored-$WORD; ${write('ignored-$WORD/.git/description')}`,
  assumed: `grep -q readme ../../files || { git update-index --assume-unchanged readme.txt; ${write('readme.txt')}; }`,
  skipped: `grep -q src/ ../../files || { git update-index --skip-worktree src/a.txt; ${write('src/a.txt')}; }`,
};

test('whatever a worker wrote is in the base, in its folder or saved, wherever clean is killed', async () => {
  const seen = { killed: 0, removed: 0, kept: 0 };
  const steps = fc.array(fc.constantFrom(...Object.keys(STEPS)), { minLength: 3, maxLength: 9 });
  const endings = fc.constantFrom(['squash'], ['squash'], ['squash', 'takeBack'], []);
  await fc.assert(
    fc.asyncProperty(
      steps,
      endings,
      fc.noBias(fc.integer({ min: 1, max: 14 })),
      async (names, ending, killAt) => {
        const box = await acceptedInProcess(`${commits()}; ${commits('work-0')}; ${NOTE}; touch ../../files`);
        box.sh(
          [...names, ...ending].map((name, index) => `(WORD=w${index}; ${STEPS[name]})`).join('\n'),
          FOLDER,
        );
        const tip = box.sh('git rev-parse task/t');
        const expectNothingLost = () => {
          const held = box.sh('git rev-list --all --reflog');
          expect(
            box
              .sh('cat ../commits')
              .split('\n')
              .filter((id) => !held.includes(id)),
          ).toEqual([]);
          const lost = `while read path word; do
          grep -qsx $word ../${FOLDER}/$path .git/watcher-saved/*/$path || echo $path; done < ../files`;
          expect(box.sh(lost)).toBe('');
        };

        const env = {
          NODE_OPTIONS: `--require "${resolve('test/branch/kill-at-step.cjs')}"`,
          KILL_AT_STEP: killAt,
        };
        if (box.run(['clean'], { env }).code === null) seen.killed++;
        expectNothingLost();
        const { kept } = await box.watcher.clean();
        expectNothingLost();

        seen[kept.length > 0 ? 'kept' : 'removed']++;
        if (kept.length > 0) {
          expect([kept[0].reason, existsSync(box.path(FOLDER))]).toEqual(['task/t is not merged', true]);
        } else {
          expect(box.sh(`git diff ${tip} main; git branch --list task/t; ls -A ../repo.worktrees`)).toBe('');
          expect(box.sh('git worktree list').split('\n')).toHaveLength(1);
        }
      },
    ),
    { numRuns: Number(process.env.CLEAN_RUNS ?? 10), endOnFailure: true },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(1);
}, 600_000);
