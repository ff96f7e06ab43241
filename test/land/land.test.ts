import { expect, test } from 'vitest';
import { openContext } from '../../src/open-context.js';
import { resultOf } from '../../src/views/wording.js';
import { landingBox } from '../support/landing.js';

test('sound branches land on one run of the check, are recorded and cleaned, and the landing can be undone', async () => {
  const box = await landingBox();
  await box.accept('a', 'touch a uv.lock', { title: 'Add a' });
  await box.deliver('b', 'touch b', { verify: true });
  await box.deliver('unjudged', 'touch c');
  const before = box.main();
  expect(box.run(['status']).stdout).toMatch(/^CAN LAND.*\nb .*\na .*\n.*: watcher land$/m);
  expect(box.run(['land'], { env: { WATCHER_TASK_ID: 'b' } }).code).toBe(3);

  const ledger = box.read('repo/ledger/delegations.jsonl');
  expect(await box.land([], { dry_run: true })).toEqual({ a: 'landed', b: 'landed' });
  expect([box.main(), box.read('repo/ledger/delegations.jsonl')]).toEqual([before, ledger]);

  box.write('runs');
  const { code, stdout } = box.run(['land', '--json']);
  const report = JSON.parse(stdout);
  const [a, b] = box.sh('git rev-parse main~1 main').split('\n');
  expect([code, box.read('runs')]).toEqual([0, '\n']);
  expect(report).toMatchObject({
    ok: true,
    landed: [
      { task_id: 'a', commit: a },
      { task_id: 'b', commit: b },
    ],
    left: [],
    checks_run: 1,
    warnings: [expect.stringContaining('uv.lock has changed, so run `uv sync --frozen`')],
  });
  expect(box.sh('tail -1 ../passed')).toBe(b);
  expect(box.sh('git log --first-parent -2 --format="%an: %s"; git status --short')).toBe(
    'Owner: Merge task b: Work of b\nOwner: Merge task a: Add a',
  );
  expect(await box.statusOf('b')).toMatchObject({
    close_status: 'merged',
    verified: true,
    landing: { commit: b },
  });
  expect(await box.land(['a', 'unjudged'])).toEqual({ unjudged: 'not_accepted' });

  box.sh(report.bases[0].undo_command);
  expect(box.main()).toBe(before);
  expect((await box.watcher.clean()).removed).toEqual([]);
  expect(await box.land(['a'])).toEqual({ a: 'landed' });
  expect((await box.watcher.clean()).removed).toMatchObject([{ task_id: 'a' }, { name: 'task/a' }]);
});

test('what conflicts or fails with the others goes back with a plain retry, and lands once it is judged again', async () => {
  const box = await landingBox();
  await box.accept('first', 'touch left; echo first > readme.txt');
  await box.accept('clash', 'echo clash > readme.txt', { mend: 'git merge main || echo both > readme.txt' });
  await box.accept('pair', 'touch right', { mend: 'git merge -q main; git mv right middle' });
  await box.accept('last');

  const { code, stdout } = box.run(['land'], { env: { HOME: process.env.HOME } });
  expect(code).toBe(1);
  expect(stdout).toMatch(/clash {2}left, for conflict: .*first, in readme.txt\n {2}watcher retry clash\n/);
  expect(stdout).toMatch(
    /pair {2}left, for fails_with_base: .*merge of first: .*the sides meet\n {2}watcher retry pair\n/,
  );
  const { unmerged } = await box.watcher.status();
  expect(unmerged).toMatchObject([
    {
      changes: { conflicts: true },
      landing: { reason: 'conflict', files: ['readme.txt'] },
      next_action: 'retry',
    },
    {
      changes: { conflicts: false },
      landing: { reason: 'fails_with_base', after: ['first'] },
      next_action: 'retry',
    },
  ]);
  expect(resultOf({ ...unmerged[1], failing_tests: [] })).toMatch(
    /^it fails together with main after .* first: /,
  );

  expect(box.run(['status'], { env: { HOME: process.env.HOME } }).stdout).toMatch(
    /^pair +left .*^ +run +watcher retry \w+ # then (clash|pair)\n/ms,
  );
  await box.watcher.retry('clash');
  expect(box.read('told')).toMatch(/readme\.txt.*git merge main/s);
  await box.watcher.retry('pair');
  expect(box.read('told')).toMatch(/git merge main.*not ok 1 - the sides meet/s);
  expect(await box.land(['clash', 'pair'])).toEqual({ clash: 'not_accepted', pair: 'not_accepted' });
  await box.watcher.adjudicate([], { all: true });
  expect(await box.land()).toEqual({ clash: 'landed', pair: 'landed' });
  expect(box.run(['status', '--since', '1h']).stdout).toMatch(/^ENDED.*(\n(clash|pair) +left .*){2}/m);
  expect((await box.watcher.stats()).total.failures).toBe(0);
});

test.each([false, true])(
  'a stack lands from the bottom, in the base of its first task (squash: %s)',
  async (squash) => {
    const box = await landingBox();
    box.sh('git branch release');
    await box.accept('a', 'echo a > readme.txt', { base: 'release', branch: 'feature' });
    await box.accept('b', 'echo b > readme.txt', { base: 'feature' });
    await box.accept('c', 'echo c > readme.txt', { base: 'task/b' });
    await box.accept('d', 'git merge -q feature; touch d', { base: 'release' });
    const before = box.main();
    expect((await box.watcher.land(['b', 'd'], { squash })).left).toMatchObject([
      { reason: 'parent_not_landed', next_command: 'watcher land b a' },
      { reason: 'parent_not_landed' },
    ]);
    expect(Object.keys(await box.land(['d', 'b', 'a'], { squash }))).toEqual(['a', 'd', 'b']);
    await box.watcher.clean();
    expect(await box.land([], { squash })).toEqual({ c: 'landed' });

    expect([box.main(), box.sh('git show release:readme.txt')]).toEqual([before, 'c']);
    expect(box.sh('git rev-list --count main..release')).toBe(squash ? '4' : '8');
    expect((await box.watcher.clean()).kept).toEqual([]);
    expect(box.sh('git branch --format="%(refname:short)"')).toBe('main\nrelease');
  },
);

test("the owner's files keep out only the tasks that would overwrite them", async () => {
  const box = await landingBox();
  await box.accept('edited', 'echo theirs > readme.txt');
  await box.accept('deleted', 'echo theirs > notes.txt');
  await box.accept('ignored', 'echo theirs > ignored-folder; git add -f ignored-folder');
  await box.accept('untracked', 'mkdir draft; touch draft/file');
  await box.accept('beside', 'mkdir ignored-too; touch ignored-too/new; git add -f ignored-too');
  box.sh(`git config merge.autoStash true; git config branch.main.mergeOptions "--no-ff --squash"
    echo mine > readme.txt; rm notes.txt; mkdir ignored-folder ignored-too; touch ignored-folder/mine ignored-too/mine
    echo mine > draft; echo mine > staged; git add staged`);
  const owners = () => box.sh('git status --short; cat readme.txt draft; ls ignored-*/mine; git stash list');
  const before = owners();
  const busy = { edited: 'base_busy', deleted: 'base_busy', ignored: 'base_busy', untracked: 'base_busy' };
  expect(await box.land([], { dry_run: true })).toEqual({ ...busy, beside: 'landed' });
  expect(await box.land()).toEqual({ ...busy, beside: 'landed' });
  expect([owners(), box.main()]).toEqual([before, box.sh('tail -1 ../passed')]);
});

test('a base that is busy stays where it is, and one that is not checked out moves alone', async () => {
  const box = await landingBox();
  await box.accept('t', 'echo theirs > readme.txt; touch ignored-new; git add -f ignored-new');
  const expectBusy = async (why: RegExp, undo: string) => {
    const before = box.main();
    const { left } = await box.watcher.land();
    expect(left).toMatchObject([
      { reason: 'base_busy', message: expect.stringMatching(why), next_command: 'watcher land t' },
    ]);
    expect(box.main()).toBe(before);
    box.sh(undo);
  };
  box.sh('git update-index --assume-unchanged readme.txt; echo mine > readme.txt');
  await expectBusy(
    /readme\.txt/,
    'grep mine readme.txt; git update-index --no-assume-unchanged readme.txt; git checkout .',
  );
  box.meanwhile('echo mine > ignored-new');
  await expectBusy(/ignored-new/, 'grep mine ignored-new; rm ignored-new ../meanwhile');
  box.sh('git rebase --root --exec false || true');
  await expectBusy(/a rebase is under way/, 'git rebase --abort');
  box.sh(`git remote add up nowhere; git update-ref refs/remotes/up/master $(git commit-tree -p main -m ahead main^{tree})
    git branch -u up/master`);
  await expectBusy(/main is 1 commit behind up\/master/, 'git branch --unset-upstream');

  box.sh('git switch -qc other; echo mine > readme.txt');
  expect(await box.land()).toEqual({ t: 'landed' });
  expect(box.sh('git branch --show-current; cat readme.txt; git show main:readme.txt')).toBe(
    'other\nmine\ntheirs',
  );
});

test('nothing unchecked goes in when the base or a branch moves meanwhile, and a red base blames nobody', async () => {
  const box = await landingBox();
  await box.accept('a');
  await box.accept('b');
  box.meanwhile('git commit -q --allow-empty -m again');
  expect(await box.land()).toEqual({ a: 'base_busy', b: 'base_busy' });
  box.meanwhile('rm ../meanwhile; touch bad; git add bad; git commit -qm bad');
  expect(await box.land()).toEqual({ a: 'base_failing', b: 'base_failing' });
  box.sh('git reset -q --hard HEAD~');
  box.meanwhile('rm ../meanwhile; cd ../repo.worktrees/b; touch late; git add late; git commit -qm late');
  expect(await box.land()).toEqual({ a: 'landed', b: 'not_accepted' });
  expect(await box.statusOf('b')).toMatchObject({ next_command: 'watcher adjudicate b' });
});

test("merges are signed as the owner's commits are, and nothing lands if they cannot be", async () => {
  const box = await landingBox();
  await box.accept('t');
  box.sh(
    'git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey "$PWD/../key"',
  );
  expect(box.run(['land'])).toMatchObject({ code: 4, stderr: expect.stringContaining('key') });
  box.sh('ssh-keygen -q -t ed25519 -N "" -f ../key');
  expect(await box.land()).toEqual({ t: 'landed' });
  expect(box.sh('git cat-file commit main')).toContain('BEGIN SSH SIGNATURE');
});

test('a pull request and an overridden close land only by name, and a remote base never', async () => {
  const box = await landingBox();
  await box.accept(
    'pr',
    'touch pr; echo https://example.com/a/b/pull/1 > "$WATCHER_WORKSPACE/ledger/events/pr.pr"',
  );
  await box.deliver('forced', 'touch forced');
  await box.watcher.close('forced', { status: 'done', override: 'It is urgent.' });
  box.sh('git update-ref refs/remotes/origin/next main');
  await box.accept('remote', 'touch remote', { base: 'origin/next' });
  expect((await box.watcher.status()).unmerged.map((task) => task.next_action)).toEqual([
    'review',
    'review',
    'review',
  ]);
  expect(await box.land()).toEqual({ remote: 'base_busy' });
  expect(await box.land(['pr', 'forced'])).toEqual({ pr: 'landed', forced: 'landed' });
  expect(await box.statusOf('forced')).toMatchObject({ close_status: 'merged', verified: false });
});

test("without gate.check, each task's own check runs in its folder, and a task with none is left", async () => {
  const box = await landingBox({});
  box.sh('mkdir pkg; touch pkg/here; git add pkg; git commit -qm pkg');
  await box.accept('inner', 'touch inner', { dir: 'pkg', check: 'test -e inner' });
  await box.accept('outer', 'touch outer; echo 1 > ignored.txt', {
    check: 'test -s ignored.txt',
    expect: ['ignored.txt'],
  });
  await box.deliver('none', 'touch none');
  await box.watcher.close('none', { status: 'done' });
  expect(await box.watcher.land(['inner', 'outer', 'none'])).toMatchObject({
    landed: [{ task_id: 'inner' }, { task_id: 'outer' }],
    left: [{ reason: 'no_check', next_command: 'watcher init' }],
    checks_run: 2,
  });
});

test('a base that was rewritten or deleted gets none of its old commits back', async () => {
  const box = await landingBox();
  box.sh('touch kept; git add kept; git commit -qm kept');
  await box.accept('reworded');
  box.sh('touch dropped; git add dropped; git commit -qm dropped; git branch gone');
  await box.accept('above');
  await box.accept('orphan', 'touch orphan', { base: 'gone' });
  box.sh('git reset -q --hard HEAD~; git commit -q --amend -m reworded; git branch -D gone');
  expect(await box.land()).toEqual({
    reworded: 'landed',
    above: 'parent_not_landed',
    orphan: 'parent_not_landed',
  });
});

test('a conflict that git finds in no one file is a conflict', async () => {
  const box = await landingBox();
  box.sh('mkdir old; seq 9 > old/a; seq 20 29 > old/b; git add old; git commit -qm old');
  await box.accept('split', 'mkdir x y; git mv old/a x; git mv old/b y');
  await box.accept('adds', 'touch old/c');
  expect(await box.land()).toEqual({ split: 'landed', adds: 'conflict' });
});

test('two at once take turns', async () => {
  const box = await landingBox();
  await box.accept('t');
  box.write('runs');
  const both = await Promise.all([box.land(), box.land()]);
  expect(both).toEqual(expect.arrayContaining([{ t: 'landed' }, {}]));
  expect(box.read('runs')).toBe('\n');
});

test('the checkout is put back if a hook refuses the move, and a kill at that point is made good', async () => {
  const box = await landingBox();
  await box.accept('t', 'echo theirs > readme.txt; touch new');
  const atTheMove = (script: string, state = 'prepared') => {
    const hook = '.git/hooks/reference-transaction';
    box.write(
      `repo/${hook}`,
      `#!/bin/sh\nif [ $1 = ${state} ] && grep -q refs/heads/main; then rm "$0"; ${script}; fi`,
    );
    box.sh(`chmod +x ${hook}`);
  };
  const KILL_LAND = 'kill -9 $(ps -o ppid= -p $PPID)';
  const land = () => box.launch(['land'], { cwd: box.path('repo') }).code;

  atTheMove('exit 1');
  expect([await box.land(), box.sh('git status --short')]).toEqual([{ t: 'base_busy' }, '']);
  atTheMove(`${KILL_LAND}; exit 1`);
  expect([land(), (await box.statusOf('t')).close_status]).toEqual([null, 'done']);
  atTheMove(KILL_LAND, 'committed');
  expect(land()).toBe(null);
  expect(box.task('t')).toMatchObject({
    close_status: 'merged',
    verified: true,
    landing: { commit: box.main() },
  });
  expect(box.sh('git status --short')).toBe('');
});

test('work that needs review lands once the owner has accepted it, and stays their decision', async () => {
  const box = await landingBox({ gate: { check: 'sh test.sh' } });
  box.sh('echo "grep -q one readme.txt" > test.sh; git add test.sh; git commit -qm Test');
  await box.deliver('a', 'sed -i.old s/one/two/ readme.txt test.sh; rm *.old', { verify: true });
  expect([await box.land(), await box.land(['a'])]).toEqual([{}, { a: 'not_accepted' }]);
  await box.watcher.close('a', { status: 'done' });
  expect(await box.land()).toEqual({ a: 'landed' });
  expect(await box.statusOf('a')).toMatchObject({
    close_status: 'merged',
    verified: false,
    rests_on: "its owner's decision",
  });
});

test('a verdict with no trial, as earlier releases stored, is renewed first, but not by a dry run or for a failure', async () => {
  const box = await landingBox();
  const LEDGER = 'repo/ledger/delegations.jsonl';
  const { ledger } = await openContext({ workspace: box.path('repo') });
  const tasks = { sound: ['touch a', 'done'], unsound: ['touch bad', 'done'], lost: ['touch b', 'failure'] };
  for (const [task_id, [script, status]] of Object.entries(tasks)) {
    await box.deliver(task_id, script);
    const now = { task_id, attempt: 1, at: new Date().toISOString() };
    const verdict = status === 'done' ? 'done' : 'failed';
    await ledger.update(() => [
      { type: 'verdict', ...now, verdict, basis: 'check', reasons: [], cautions: [], artifacts: [] },
      { type: 'close', ...now, status, verified: true },
    ]);
  }
  const stored = box.read(LEDGER);
  const expected = { sound: 'landed', unsound: 'not_accepted' };
  expect(await box.land([], { dry_run: true })).toEqual(expected);
  expect(await box.land(['lost'])).toEqual({ lost: 'not_accepted' });
  expect(box.read(LEDGER)).toBe(stored);
  expect(await box.land()).toEqual(expected);
  expect(await box.statusOf('unsound')).toMatchObject({ verdict: 'failed', next_action: 'retry' });
});
