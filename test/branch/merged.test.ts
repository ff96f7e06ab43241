import { expect, test } from 'vitest';
import { Git } from '../../src/system/git/git.js';
import { Refs } from '../../src/system/git/refs.js';
import { surveyBranch } from '../../src/system/git/survey.js';
import { repo } from '../support/repo.js';

const WORDS = `
  save() { git add -A; git commit -qm change "$@"; }
  line() { sed "$1s/.*/$2/" f > f.new; mv f.new f; save; }
  on() { git checkout -q $1; }
  squash() { on main; git merge -q --squash b; git commit -qm squashed; }
  ours() { git config merge.ours.driver true; echo 'f merge=ours' > .git/info/attributes; }
  git checkout -qb b
`;

/** Whether `b` is merged after the script, which starts on it. Line N of the file `f` is N. */
function isMergedAfter(script: string) {
  const box = repo({ f: Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join('') });
  box.sh(`${WORDS}${script}`);
  const git = new Git(box.path('repo'));
  const refs = new Refs(git);
  const [copies, bases] = [refs.copiesOf('b'), refs.copiesOf('main')];
  const question = { branch: 'b', base: 'main', isBare: false, copies, bases, basesAtStart: [], seen: [] };
  return surveyBranch(git, question).work?.merged;
}

test.each(
  Object.entries({
    'a squashed line is taken out': 'line 2 work; line 9 debug; squash; on b; line 9 9',
    'and the base has changed the file since': 'line 2 work; line 9 debug; squash; line 18 x; on b; line 9 9',
    'and the base has changed the next line': 'line 2 work; line 9 debug; squash; line 10 x; on b; line 9 9',
    'and the rest is squashed again':
      'line 2 work; line 9 debug; squash; on b; line 9 9; line 15 more; squash',
    'a rebased line is taken out':
      'line 2 work; line 9 debug; on main; line 18 x; git cherry-pick ..b; on b; line 9 9',
    'a squashed file is taken out': 'touch debug; line 2 work; squash; on b; rm debug; save',
    'a squashed file is amended away': 'touch debug; line 2 work; squash; on b; rm debug; save --amend',
    'a squashed deletion is undone': 'touch g; rm f; save; squash; on b; git checkout main~ f; save',
    'a squashed mode is undone': 'line 2 work; chmod +x f; save; squash; on b; chmod -x f; save',
    'all of a squash is taken back': 'line 2 work; squash; on b; line 2 2',
    'a squash is reverted': 'line 2 work; squash; git revert --no-edit HEAD',
    'a driver would drop the work': 'ours; line 2 work; on main; line 18 x',
    'a driver has dropped a part of the squash': 'ours; touch g; line 2 work; on main; line 18 x; squash',
  }),
)('unmerged: %s', (_, script) => {
  expect(isMergedAfter(script)).toBe(false);
});

test.each(
  Object.entries({
    'a squash into a file that the base has changed': 'line 2 a; line 2 b; on main; line 18 x; squash',
    'a rebase into such a file': 'line 2 a; line 9 b; line 9 9; on main; line 18 x; git cherry-pick ..b',
    'a squash after a line was taken out': 'line 2 work; line 9 debug; line 9 9; on main; line 9 x; squash',
    'a squash with an addition': 'line 2 work; on main; git merge -q --squash b; touch g; line 18 x',
    'a squash whose lines have changed since': 'line 2 a; line 2 b; on main; line 18 x; squash; line 2 c',
    'a squash into a file that the base has renamed': 'line 2 a; line 2 b; on main; git mv f g; save; squash',
    'a squash of a branch that merged its base':
      'line 2 a; on main; line 18 x; on b; git merge -q --no-edit main; line 2 b; on main; line 18 y; squash',
    'a squash of a branch that was rebased':
      'line 2 a; on main; line 18 x; on b; git rebase -q main; on main; line 18 y; squash',
    'a squash that the branch has merged back': 'line 2 a; squash; on b; git merge -q --no-edit main',
    'a line that was taken out on both sides':
      'line 2 work; line 9 debug; squash; line 9 9; line 18 x; on b; line 9 9',
    'a squash of a file that has a driver': 'ours; line 2 work; squash; line 18 x',
  }),
)('merged: %s', (_, script) => {
  expect(isMergedAfter(script)).toBe(true);
});
