import { existsSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/domain/limits.js';
import { acceptedInProcess, FOLDER, SQUASH } from '../support/cleaning.js';
import { commits, repo } from '../support/repo.js';
import { background, LAUNCHER, minutesAgo } from '../support/sandbox.js';

const GONE = ['worktree', 'branch'];

/** The accepted task is squashed, and then the script runs in its worktree. */
async function squashed(script = 'true', options = {}) {
  const box = await acceptedInProcess(commits(), options);
  box.sh(SQUASH);
  box.sh(script, FOLDER);
  return box;
}

const outcome = ({ removed, kept }) => [
  ...removed.map(({ kind }) => kind),
  ...kept.map(({ reason }) => reason),
];
const cleaned = async (box) => outcome(await box.watcher.clean());

test('work that was turned down is kept, with a command that drops it', async () => {
  const box = await acceptedInProcess(commits());
  await box.watcher.reopen('t');
  await box.watcher.close('t', { status: 'failure' });
  const [reason] = await cleaned(box);
  box.sh(reason.split('task/t is not merged; to drop it: ')[1]);
  expect([await cleaned(box), existsSync(box.path(FOLDER)), box.sh('git branch')]).toEqual([
    [],
    false,
    '* main',
  ]);
});

describe('a branch stays unmerged, and is kept', () => {
  test.each([
    [
      'after a commit that takes a squashed line out',
      '',
      `${SQUASH}; cd ../${FOLDER}; git rm -q debug.txt; git commit -qm out`,
    ],
    [
      'if a merge would drop its work',
      "git config merge.ours.driver true; echo '* merge=ours' > .git/info/attributes",
      'for f in readme.txt debug.txt; do echo other > $f; git add $f; done; git commit -qm other',
    ],
  ])('%s', async (_, before, script) => {
    const box = await acceptedInProcess(`${commits('readme.txt')}; ${commits('debug.txt')}`, { before });
    box.sh(script);
    expect(await cleaned(box)).toEqual(['task/t is not merged']);
    expect((await box.watcher.status()).unmerged).toMatchObject([{ task_id: 't' }]);
    expect((await box.watcher.close('t', { status: 'merged' })).warnings).toEqual([
      expect.stringContaining('not in main'),
    ]);
  });
});

describe('what is only in a worktree', () => {
  test('is named by a dry run, saved for its owner alone, and got back by the offered commands', async () => {
    const box = await squashed(`
      mkdir -p .notes/target node_modules/a target; echo plan > .notes/handoff.md
      touch .notes/target/list node_modules/a/index.js target/app
      git checkout -q --detach; ${commits('detached.txt')}; git checkout -q task/t
      git init -q ignored-repo; git -C ignored-repo commit -q --allow-empty -m inner; git init -q src
      git update-index --assume-unchanged readme.txt; echo hidden > readme.txt
      git update-index --skip-worktree feature.txt .gitignore; echo skipped > feature.txt`);
    const names = [
      '.notes/handoff.md',
      '.notes/target/list',
      'feature.txt',
      'ignored-repo/.git',
      'readme.txt',
      'src/.git',
    ];
    expect(box.run(['clean', '--dry-run']).stdout).toContain(
      `t: would save ${names.join(', ')} for 30 days; get it back with: cp`,
    );
    expect(box.sh('git for-each-ref refs/watcher; ls .git | grep saved || true')).toBe('');

    const report = await box.watcher.clean();
    expect(outcome(report)).toEqual(GONE);
    expect(report.saved).toMatchObject([{ kind: 'commit' }, { kind: 'files', names }]);
    expect(box.sh('find .git/watcher-saved -perm -g=r -o -perm -o=r')).toBe('');
    box.sh(
      `git reflog expire --expire=now --all; git gc -q --prune=now; ${report.saved.map(({ restore }) => restore).join('; ')}`,
    );
    expect(box.sh('git show $(git branch --list "saved/*"):detached.txt')).toBe('work');
    expect(
      box.sh(
        'cat .notes/handoff.md readme.txt feature.txt; git -C ignored-repo log --format=%s',
        `${FOLDER}.saved`,
      ),
    ).toBe('plan\nhidden\nskipped\ninner');
  });

  test('is saved if a filter hides it', async () => {
    const before =
      "git config filter.strip.clean 'grep -v output'; echo 'readme.txt filter=strip' > .git/info/attributes";
    const box = await squashed('echo output >> readme.txt; git add readme.txt', { before });
    expect((await box.watcher.clean()).saved).toContainEqual(
      expect.objectContaining({ names: ['readme.txt'] }),
    );
  });

  test('is a link and not its target, and no unchanged copy', async () => {
    const before =
      "echo 'ignored*' > .worktreeinclude; echo a > ignored-same; echo a > ignored-changed; mkdir ../out; touch ../out/file";
    const box = await squashed(
      'test -f ignored-same; echo b > ignored-changed; ln -s ../../out node_modules',
      { before },
    );
    const { place, names } = (await box.watcher.clean()).saved[1];
    expect(names).toEqual(['ignored-changed', 'node_modules']);
    expect(box.sh(`readlink "${place}/node_modules"; ls ../out; ls ../repo.worktrees`)).toBe(
      '../../out\nfile',
    );
  });

  test('keeps its folder if it is too large, with nothing changed', async () => {
    const box = await squashed('touch ignored-data');
    truncateSync(box.path(`${FOLDER}/ignored-data`), LIMITS.savedBytes + 1);
    const report = await box.watcher.clean();
    expect([outcome(report), report.saved]).toEqual([[expect.stringMatching(/too large.*ignored-data/)], []]);
  });

  test('is removed after 30 days', () => {
    const box = repo();
    const [old, recent] = [32, 30].map(
      (days) =>
        `${minutesAgo(days * 24 * 60)
          .toISOString()
          .slice(0, 10)}-t`,
    );
    box.sh(
      `for name in ${old} ${recent} other; do mkdir -p .git/watcher-saved/$name; git update-ref refs/watcher/saved/$name HEAD; done`,
    );
    expect(box.json(['clean']).expired).toEqual([
      box.path(`repo/.git/watcher-saved/${old}`),
      `refs/watcher/saved/${old}`,
    ]);
    const left = box.sh(
      "ls .git/watcher-saved; git for-each-ref --format='%(refname:lstrip=3)' refs/watcher",
    );
    expect(left.split('\n')).toEqual([recent, 'other', recent, 'other']);
  });
});

test('a worktree that was moved is left alone, and named', async () => {
  const box = await squashed('echo staged > staged.txt; git add staged.txt; mv ../t ../../moved');
  expect(await cleaned(box)).toEqual([expect.stringContaining('git worktree repair')]);
  expect(box.sh('git status --short; git worktree repair', 'moved')).toBe('A  staged.txt');
  expect(await cleaned(box)).toEqual([`task/t is checked out in ${box.path('moved')}`]);
  box.sh('rm -rf ../moved; git worktree prune');
  expect(await cleaned(box)).toEqual(['branch']);
});

test.each([
  ['it is locked', 'git worktree lock .'],
  ['it is no longer the worktree that was made there', 'cd ..; mv t ../moved; ln -s ../moved t'],
])('a folder stays if %s', async (reason, script) => {
  expect(await cleaned(await squashed(script))).toEqual([reason]);
});

describe('a worktree with a submodule', () => {
  // The main checkout pins a commit that it has not pushed.
  const before = `git init -q ../lib; (cd ../lib; ${commits()}); git -c protocol.file.allow=always submodule -q add ../lib sub
    (cd sub; git checkout -q --detach; ${commits()}); git add sub; git commit -qm sub`;

  test('is removed, and what is ignored in the submodule is saved', async () => {
    const box = await squashed(
      'cd sub; touch mine; echo mine >> "$(git rev-parse --git-path info/exclude)"',
      { before },
    );
    const report = await box.watcher.clean();
    expect([outcome(report), report.saved[1]?.names]).toEqual([GONE, ['sub/mine']]);
  });

  test('stays while that has a commit of its own', async () => {
    const box = await squashed(`cd sub; ${commits()}; git checkout -q HEAD~`, { before });
    expect(await cleaned(box)).toEqual(['its submodule sub has commits that were not pushed']);
  });
});

test('a process that runs in the folder keeps it, and is named', async () => {
  const box = await squashed();
  const server = background('sleep', ['60'], { cwd: box.path(`${FOLDER}/src`) });
  expect(await cleaned(box)).toEqual([expect.stringContaining(`(process ${server.child.pid})`)]);
  await server.stop();
  expect(await cleaned(box)).toEqual(GONE);
});

test.runIf(process.platform === 'linux')(
  'so does one that has left the folder, and has a file of it open',
  async () => {
    const box = await squashed();
    const server = background('sh', ['-c', 'cd /; exec sleep 60 3>"$0"', box.path(`${FOLDER}/ignored.db`)]);
    await expect.poll(() => existsSync(box.path(`${FOLDER}/ignored.db`))).toBe(true);
    expect(await cleaned(box)).toEqual([expect.stringContaining(`(process ${server.child.pid})`)]);
  },
);

test('the teardown runs first, its failure keeps the folder, and what it writes is saved', async () => {
  const teardown = 'test -e "$WATCHER_REPO/allowed" && echo bye > last.log';
  const box = await squashed('true', { config: { worktree: { teardown } } });
  expect(outcome(await box.watcher.clean({ dry_run: true }))).toEqual(GONE);
  expect(await cleaned(box)).toEqual([expect.stringMatching(/^the teardown .* gave exit 1/)]);
  box.write('repo/allowed');
  const report = await box.watcher.clean();
  expect([outcome(report), report.saved[1].names]).toEqual([GONE, ['last.log']]);
});

test('a folder whose checkout was cut short is kept while it is being prepared, and then removed', async () => {
  const box = repo({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  box.sh(
    `git config filter.slow.smudge 'touch "${box.path('begun')}"; sleep 60'; echo 'b.txt filter=slow' > .git/info/attributes`,
  );
  const run = background(process.execPath, [LAUNCHER, 'run', 't', '--worktree', '--', 'true'], {
    cwd: box.path('repo'),
    env: box.env,
  });
  await expect.poll(() => existsSync(box.path('begun'))).toBe(true);
  expect(outcome(box.json(['clean']))).toEqual(['it is being prepared']);
  await run.stop('SIGKILL');
  box.run(['close', 't', '--status', 'cancelled']);
  expect(outcome(box.json(['clean']))).toEqual(GONE);
  expect(box.sh('ls -A ../repo.worktrees; find .git/watcher-worktrees -name "*.json"; git branch')).toBe(
    '* main',
  );
});
