import { describe, expect, test, vi } from 'vitest';
import { Git } from '../../src/system/git/git.js';
import { Refs } from '../../src/system/git/refs.js';
import { surveyBranch } from '../../src/system/git/survey.js';
import { Surveys } from '../../src/system/git/surveys.js';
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
  const state = surveyBranch(git, question);
  expect(new Surveys(git, () => []).of(question)).toEqual(state);
  return state.work?.merged;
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

describe('many branches', () => {
  /** Each script makes a branch from `main`, which `then` moves on. */
  function surveyed(scripts: Record<string, string>, then: string) {
    const box = repo({ f: Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join('') });
    const basesAtStart = [box.sh('git rev-parse main')];
    const made = Object.entries(scripts).map(([name, script]) => `git checkout -qb ${name} main; ${script}`);
    box.sh(`${WORDS}${made.join('\n')}\non main; ${then}`);
    const git = new Git(box.path('repo'));
    const refs = new Refs(git);
    const common = { base: 'main', isBare: false, bases: refs.copiesOf('main'), basesAtStart, seen: [] };
    const questions = Object.keys(scripts).map((branch) => ({
      ...common,
      branch,
      copies: refs.copiesOf(branch),
    }));
    const run = vi.spyOn(Git.prototype, 'run');
    const surveys = new Surveys(git, () => questions);
    const together = questions.map((question) => surveys.of(question));
    const calls = run.mock.calls.length;
    run.mockRestore();
    expect(together).toEqual(questions.map((question) => surveyBranch(git, question)));
    return { calls, ...Object.fromEntries(questions.map(({ branch }, index) => [branch, together[index]])) };
  }

  test('get the answers that each gets alone', () => {
    const scripts = {
      apart: 'echo x > "a	b c"; printf "\\0" > binary; save',
      empty: ':',
      beside: 'line 2 a; line 3 b',
      clashing: 'line 18 mine',
      renaming: 'git mv f g; save',
      squashed: 'line 9 work',
      joined: 'touch joined; save',
      caught_up: 'touch own; save',
      unrelated: 'git reset -q --hard $(git commit-tree -m other HEAD^{tree})',
    };
    const then = `line 18 x; git merge -q --squash squashed; save; line 9 later; git merge -q --no-edit joined
      on caught_up; git merge -q --no-edit main; on main; line 19 y`;
    expect(surveyed(scripts, then)).toMatchObject({
      apart: { conflicts: false, work: { commits: 1, files: 2, insertions: 1, deletions: 0 } },
      empty: { work: { files: 0, merged: false } },
      beside: { conflicts: false, work: { commits: 2, files: 1, insertions: 2, deletions: 2 } },
      clashing: { conflicts: true },
      renaming: { conflicts: false, work: { files: 1, insertions: 0 } },
      squashed: { work: { merged: true } },
      joined: { work: { merged: true } },
      caught_up: { conflicts: false, work: { commits: 2, files: 1 } },
      unrelated: { exists: true },
    });
  });

  test('take fewer calls than there are branches', () => {
    const scripts = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`b${n}`, `line 2 work${n}`]));
    expect(surveyed(scripts, 'line 18 x').calls).toBeLessThan(40);
  });

  test("are not given the base's commits after a wrong clock", () => {
    const early = (n: number) => `GIT_COMMITTER_DATE="@${1e9 + n} +0000" line 18 x${n}`;
    const then = `git update-ref refs/remotes/origin/main main; line 10 a; line 11 b
      git rebase -q main own; on main; ${[1, 2, 3, 4, 5, 6, 7, 8].map(early).join(';')}`;
    expect(surveyed({ own: 'touch own; save' }, then)).toMatchObject({ own: { work: { files: 1 } } });
  });
});
