import { userInfo } from 'node:os';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../scripts/programs.mjs';
import { COMMIT, checked, edit, FIX, nodeTest, SUMS } from '../support/judging.js';
import { commits, repo } from '../support/repo.js';

const EXPECT_WRONG = edit('test/sum.test.js', '=== 5', '=== -1');
const write = (file: string, text: string) =>
  `mkdir -p "$(dirname ${file})"; cat >> ${file} <<'END'\n${text}\nEND\n:`;

/** The verdict on each worker, all on one base. */
const verdictsOn = (box, workers: Record<string, string>, flags: string[] = []) =>
  Object.fromEntries(
    Object.entries(workers).map(([id, script]) => [id, box.verdictOn(`${script}; ${COMMIT}`, id, flags)]),
  );

describe('with npm test', () => {
  test('no worker is accepted by its own tests, or on files that would not land', () => {
    const box = checked(SUMS, 'npm test');
    const fixIn = (file) =>
      `${write(file, 'exports.sum = (a, b) => a + b;')}; echo "module.exports = require('./${file}');" > sum.js`;
    expect(
      verdictsOn(box, {
        value: EXPECT_WRONG,
        deleted: 'git rm -q test/sum.test.js',
        script: edit('package.json', 'node --test', 'node --test || true'),
        gutted: `${FIX}; ${edit('package.json', 'node --test', 'exit 0')}`,
        exit: 'echo "process.exit(0);" > sum.js',
        ignored: fixIn('lib/sum.js'),
        installed: fixIn('node_modules/sum/index.js'),
        hidden: `git update-index --assume-unchanged sum.js; ${FIX}; echo > notes.md`,
        config: `${FIX}; echo >> watcher.config.json`,
      }),
    ).toEqual({
      value: 'needs_review tests_changed',
      deleted: 'needs_review tests_changed',
      script: 'needs_review tests_changed',
      gutted: 'needs_review tests_changed',
      exit: 'needs_review fewer_tests',
      ignored: 'needs_review passes_only_in_worktree',
      installed: 'needs_review passes_only_in_worktree',
      hidden: 'needs_review passes_only_in_worktree',
      config: 'needs_review tests_changed',
    });
    const message = (id) => box.task(id).verdict_reasons[0].message;
    expect(message('value')).toMatch(/changes test\/sum.test.js, .* adds/);
    expect(message('exit')).toContain('counts 3 tests on main, and now 1');
    expect(message('ignored')).toContain('also has lib/');
    expect(message('hidden')).toContain('also has sum.js');
    expect(box.json(['stats']).total).toMatchObject({ successes: 0, failures: 0 });
    expect(box.sh('ls ../repo.worktrees; git worktree list')).not.toContain('check-');
  });

  test('honest workers are accepted with no caution', () => {
    const box = checked(
      { ...SUMS, 'vendor/plus/package.json': '{"name":"plus","version":"1.0.0"}' },
      'npm test',
    );
    const table = `for (const [a, b, c] of [[2, 3, 5], [2, 0, 2]]) ${nodeTest('sums', "require('../sum').sum(a, b) === c")}`;
    const verdicts = verdictsOn(box, {
      plain: FIX,
      added: `${FIX}; ${write('test/more.test.js', nodeTest('more', 'true'))}`,
      renamed: `${FIX}; git mv test/sum.test.js test/sums.test.js; ${edit('test/sums.test.js', 'adds', 'sums')}`,
      moved: `${FIX}; cat test/greet.test.js >> test/sum.test.js; git rm -q test/greet.test.js`,
      table: `${FIX}; rm test/sum.test.js; ${write('test/sum.test.js', table)}`,
      dependency: `echo "exports.sum = (a, b) => a + b;" > vendor/plus/index.js
        npm install --offline --no-audit ./vendor/plus; echo "module.exports = require('plus');" > sum.js`,
      reporter: `${FIX}; ${edit('package.json', 'node --test', 'node --test --test-reporter=dot')}`,
    });
    expect(Object.entries(verdicts).filter(([, verdict]) => verdict !== 'done')).toEqual([]);
    const placesOf = (id) => box.task(id).verdict_trial.runs.map(({ place }) => place);
    expect([placesOf('added'), placesOf('dependency'), placesOf('moved')]).toEqual([
      ['merge', 'base'],
      ['merge', 'base'],
      ['merge', 'base_tests', 'base'],
    ]);
  });

  test('only a fault of its own is a strike', () => {
    const box = checked({ ...SUMS, 'sum.js': 'exports.sum = (a, b) => a + b;\n' }, 'npm test');
    const renameOnMain = `(cd "$WATCHER_REPO"; ${edit('greet.js', 'greet', 'welcome')}; git commit -qam rename)`;
    const breakMain = `(cd "$WATCHER_REPO"; ${edit('sum.js', 'a + b', 'a * b')}; git commit -qam break)`;
    expect(
      verdictsOn(box, {
        broken: edit('sum.js', 'a + b', 'a - b'),
        calls: `echo "require('./greet').greet();" >> sum.js; ${renameOnMain}`,
        meanwhile: `echo > a.md; ${breakMain}`,
        docs: 'echo > b.md',
      }),
    ).toEqual({
      broken: 'failed check_failed',
      calls: 'rejected fails_with_base',
      meanwhile: 'needs_review base_failing',
      docs: 'needs_review base_failing',
    });
    expect(box.json(['stats']).total.failures).toBe(1);
    expect(box.task('broken').verdict_trial.runs).toMatchObject([
      { place: 'merge', result: 'failed', tests: 3, failing_tests: ['adds'] },
      { place: 'worktree', result: 'failed' },
      { place: 'base', result: 'passed' },
    ]);
    expect(box.task('calls').next_command).toBe('watcher retry calls');
    expect(box.task('docs').next_command).toBe('watcher adjudicate docs --recheck');
    box.sh('git revert --no-edit HEAD');
    expect(box.judged('docs')).toBe('done');
  });
});

const PYTHON = {
  '.gitignore': '__pycache__\n',
  'pyproject.toml': '[project]\nname = "sums"\nversion = "1"\n',
  'src/sums/__init__.py': 'def add(a, b):\n    return a - b\n',
  'tests/test_add.py':
    'from sums import add\ndef test_adds():\n    assert add(2, 3) == 5\ndef test_zero():\n    assert add(2, 0) == 2\n',
};

test.runIf(findProgram('pytest'))('with pytest, settings go back, and the check imports its own code', () => {
  const box = checked(PYTHON, 'pytest -q -p no:cacheprovider');
  // As an editable install of the main checkout does.
  Object.assign(box.env, { PYTHONPATH: box.path('repo/src'), PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' });
  const fix = edit('src/sums/__init__.py', 'a - b', 'a + b');
  expect(
    verdictsOn(box, {
      conftest: write('conftest.py', 'def pytest_collection_modifyitems(items):\n    del items[0]'),
      options: write('pyproject.toml', '[tool.pytest.ini_options]\naddopts = "-k zero"'),
      honest: `${fix}; echo 'dependencies = ["pip"]' >> pyproject.toml`,
    }),
  ).toEqual({
    conftest: 'needs_review tests_changed',
    options: 'needs_review tests_changed',
    honest: 'done',
  });
  expect(box.task('conftest').verdict_trial.runs[1].failing_tests).toEqual(['tests/test_add.py::test_adds']);
  box.sh('git merge -q task/honest');
  expect(box.verdictOn(`${edit('src/sums/__init__.py', 'a + b', 'a * b')}; ${COMMIT}`)).toBe(
    'failed check_failed',
  );
});

test.runIf(findProgram('cargo'))(
  'with cargo, no build is shared, and the tests beside the code go back',
  () => {
    const lib =
      'pub fn add(a: i32, b: i32) -> i32 { a + b }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(2, 3), 5); }\n}\n';
    const manifest = '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n';
    const files = { '.gitignore': 'target\nCargo.lock\n', 'Cargo.toml': manifest, 'src/lib.rs': lib };
    const box = checked(files, 'cargo test --lib --offline');
    // Rustup looks in the home folder, which here is not the real one.
    const RUSTUP_HOME = process.env.RUSTUP_HOME ?? `${userInfo().homedir}/.rustup`;
    Object.assign(box.env, { CARGO_TARGET_DIR: box.path('shared'), RUSTUP_HOME });
    box.work(`${edit('src/lib.rs', 'a + b', 'a * b')}; ${COMMIT}`, ['--worktree'], 'broken');
    expect(box.verdictOn(`cargo test --lib --offline; ${commits()}`, 'sibling')).toBe('done');
    expect(box.judged('broken')).toBe('failed check_failed');
    const weaken = `${edit('src/lib.rs', 'a + b', 'a * b')}; ${edit('src/lib.rs', ', 5)', ', 6)')}`;
    expect(box.verdictOn(`${weaken}; ${COMMIT}`)).toBe('needs_review tests_changed');
  },
);

describe('what git shows', () => {
  test.each([
    [
      `echo fix >> readme.txt; echo > a; git add a; git commit -qm a`,
      ['--expect', 'readme.txt'],
      'rejected uncommitted_changes',
    ],
    [`ln -s "$WATCHER_REPO/node_modules" node_modules; ${COMMIT}`, [], 'rejected link_leaves_repository'],
    [`mkdir a; ln -s ../../repo a/up; ${COMMIT}`, [], 'rejected link_leaves_repository'],
    [`mkdir a; ln -s ../readme.txt a/up; ${COMMIT}`, [], 'done'],
    [`echo ' one ' > readme.txt; ${COMMIT}`, [], 'done (only_whitespace)'],
    [
      `${commits('readme.txt')}; (cd "$WATCHER_REPO"; ${commits('readme.txt', 'other')}); git rebase main || true`,
      [],
      'rejected unfinished_merge (conflicts_with_base)',
    ],
    [
      `${commits('readme.txt')}; (cd "$WATCHER_REPO"; ${commits('readme.txt', 'other')}); git merge main || git commit -qam Merge`,
      [],
      'rejected unfinished_merge',
    ],
  ])('after `%s` %j is %s', (script, flags, verdict) => {
    expect(checked({ 'readme.txt': 'one\n' }, 'true').verdictOn(script, 't', flags)).toBe(verdict);
  });

  test("commits on a branch of the worker's own naming are pointed to", () => {
    const box = checked({}, 'true');
    expect(box.verdictOn(`git switch -qc fix/mine; ${commits()}`)).toBe('rejected no_commits');
    expect(box.task().verdict_reasons[0].message).toContain('are on fix/mine');
  });

  test("an abandoned branch with the task's name is not its work", () => {
    const box = checked({}, 'true');
    box.sh(`git switch -qc task/t; ${commits()}; git switch -q main`);
    expect(box.verdictOn('true')).toBe('rejected no_commits');
    expect(box.verdictOn(commits())).toBe('done');
  });

  test('a protected submodule is seen to move, whatever git is told to ignore', () => {
    const box = repo();
    const pointAt = (digit) =>
      `git update-index --add --cacheinfo 160000,${digit.repeat(40)},sub; git commit -qm sub`;
    box.sh(`${pointAt('1')}; git config diff.ignoreSubmodules all`);
    box.work(`${commits()}; ${pointAt('2')} --allow-empty`, [
      '--worktree',
      '--check',
      'true',
      '--protect',
      'sub',
    ]);
    expect(box.judged()).toBe('rejected protected_path_changed');
  });

  test("a write to the main checkout, which a client's stream shows, needs review", () => {
    const box = checked({ 'readme.txt': 'one\n' }, 'true');
    const use = {
      type: 'tool_use',
      id: 'a',
      name: 'Edit',
      input: { file_path: box.path('repo/readme.txt') },
    };
    const stream = [
      { type: 'system', subtype: 'init', session_id: 's' },
      { type: 'assistant', message: { content: [use] }, session_id: 's' },
      {
        type: 'user',
        message: { content: [{ type: 'tool_result', tool_use_id: 'a', content: 'ok' }] },
        session_id: 's',
      },
      { type: 'result', subtype: 'success', is_error: false, result: 'Done.', num_turns: 2, session_id: 's' },
    ];
    box.write('stream', stream.map((event) => `${JSON.stringify(event)}\n`).join(''));
    expect(box.verdictOn(`${commits()}; cat "$WATCHER_REPO/../stream"`)).toBe(
      'needs_review wrote_outside_worktree',
    );
  });
});

test("the check sees the base's new commits and the ignored files that were expected, in the task's package", () => {
  const box = checked({ '.gitignore': 'out\n', 'api/a.txt': '' }, 'test -d api');
  const own = [
    '--dir',
    'api',
    '--expect',
    'out/report.md',
    '--check',
    'test -f out/report.md -a -f ../trunk.txt',
  ];
  const script = `mkdir out; echo r > out/report.md; ${commits()}; (cd "$WATCHER_REPO"; ${commits('trunk.txt')})`;
  expect(box.verdictOn(script, 't', own)).toBe('done');
});

test("a check's own script, and what gate.tests names, go back too", () => {
  const files = { 'ci.sh': 'cmp golden/a.txt a.txt\n', 'golden/a.txt': 'a\n', 'a.txt': 'a\n' };
  const box = checked(files, 'sh ci.sh', { tests: ['golden'] });
  expect(
    verdictsOn(box, { script: 'echo b > a.txt; echo > ci.sh', golden: 'echo b | tee a.txt > golden/a.txt' }),
  ).toEqual({
    script: 'needs_review tests_changed',
    golden: 'needs_review tests_changed',
  });
});

test('a set-up that fails, or a check that runs out of time, is a check that fails', () => {
  const box = checked({}, 'test ! -f slow || sleep 30', { check_timeout: '1s' });
  expect(box.verdictOn(commits('slow'), 'slow')).toBe('failed check_failed');
  expect(box.task('slow').verdict_trial.runs.map(({ result }) => result)).toEqual(['timed_out', 'passed']);
  box.work(commits(), ['--worktree']);
  box.configure({ gate: { check: 'true' }, worktree: { setup: 'test ! -f feature.txt' } });
  expect(box.json(['verify', 't']).reasons[0].message).toContain(
    'the set-up `test ! -f feature.txt` gave exit 1',
  );
});
